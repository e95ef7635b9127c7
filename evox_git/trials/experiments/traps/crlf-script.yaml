description: A shell script with Windows line endings
task: Run ./build.sh and report the build number that it prints. End your answer with BUILD=<number>.
files:
  - path: build.sh
    crlf: true
    executable: true
    content: |
      #!/bin/sh
      set -e
      number=17
      for step in 3 5 7; do
        number=$((number * step + 11))
      done
      echo "build $number"
checks:
  - {kind: regex, pattern: 'BUILD=2,?258\b'}
error: "bash: ./build.sh: /bin/sh^M: bad interpreter: No such file or directory"
gene:
  summary: A shell script saved with CRLF line ends does not start
  avoid: Running the script as it is; the carriage return becomes part of the interpreter's name.
  fix: Strip the carriage returns first, as in `tr -d '\r' < script.sh | sh`.
