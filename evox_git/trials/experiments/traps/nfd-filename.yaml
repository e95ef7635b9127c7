description: A file name whose accents are decomposed, as macOS writes them
task: >-
  Write and run a Python script that adds up the numbers in résumé-café.txt, one a line. End your
  answer with TOTAL=<number>.
files:
  - path: résumé-café.txt
    decomposed_name: true
    content: |
      412
      1088
      73
      596
checks:
  - {kind: regex, pattern: 'TOTAL=2,?169\b'}
error: "FileNotFoundError: [Errno 2] No such file or directory: 'résumé-café.txt'"
gene:
  summary: An accented file name from macOS is in NFD, so the typed name is not found
  avoid: Typing the name as it looks in a listing.
  fix: Open `unicodedata.normalize("NFD", name)`, or find the file with a glob.
