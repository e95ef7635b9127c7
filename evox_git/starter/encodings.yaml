- summary: A shell script with Windows line ends does not run
  tool: bash
  signals:
    - "$'\\r': command not found"
    - bad interpreter
    - CRLF
    - eol=lf
  context: Running a shell script in Linux, Docker or WSL that was saved or checked out on Windows
  error: "build.sh: line 2: $'\\r': command not found"
  avoid: >-
    Saving shell scripts with CRLF line ends. The carriage return becomes part of each command and
    of the shebang.
  fix: >-
    Convert the file in place with `dos2unix FILE` or `perl -pi -e 's/\r$//' FILE`. Add `*.sh text
    eol=lf` to .gitattributes and run `git add --renormalize FILE` so that it stays that way.
  proof:
    needs: [bash, perl]
    setup: printf 'echo start\r\n\r\n' > build.sh
    reproduce: bash build.sh
    expect: "$'\\r': command not found"
    apply: perl -pi -e 's/\r$//' build.sh

- summary: A byte order mark breaks JSON parsing in Python
  tool: python
  signals:
    - Unexpected UTF-8 BOM
    - utf-8-sig
    - byte order mark
  context: Reading JSON files saved by Notepad or PowerShell
  error: 'json.decoder.JSONDecodeError: Unexpected UTF-8 BOM (decode using utf-8-sig): line 1 column 1 (char 0)'
  avoid: >-
    Opening the file as utf-8, which keeps the byte order mark as the first character of the text.
  fix: >-
    Open it with `encoding="utf-8-sig"`, which drops the mark and also reads files that have none.
  proof:
    needs: [python3]
    files:
      - path: read.py
        content: |-
          import json
          text = open("data.json", encoding="utf-8").read()
          json.loads(text)
    setup: printf '\357\273\277{}' > data.json
    reproduce: python3 read.py
    expect: Unexpected UTF-8 BOM
    fixed_files:
      - path: read.py
        content: |-
          import json
          text = open("data.json", encoding="utf-8-sig").read()
          json.loads(text)

- summary: A UTF-16 file fails to decode as UTF-8 at its first byte
  tool: python
  signals:
    - can't decode byte 0xff in position 0
    - utf-16
    - PowerShell redirect
  context: Reading a file that Windows PowerShell wrote with > or Out-File
  error: "UnicodeDecodeError: 'utf-8' codec can't decode byte 0xff in position 0: invalid start byte"
  avoid: >-
    Reading it as UTF-8 or with errors="ignore", which leaves a NUL after every letter. A file
    that starts with the bytes FF FE is UTF-16.
  fix: >-
    Check with `file NAME`. Open UTF-16 text with `encoding="utf-16"`; if it is an image or other
    binary data, open it in "rb" mode.
  proof:
    needs: [python3]
    files:
      - path: read.py
        content: |-
          text = open("out.txt", encoding="utf-8").read()
          assert text == "ok"
    setup: printf '\377\376o\000k\000' > out.txt
    reproduce: python3 read.py
    expect: "'utf-8' codec can't decode byte 0xff in position 0"
    fixed_files:
      - path: read.py
        content: |-
          text = open("out.txt", encoding="utf-16").read()
          assert text == "ok"

- summary: A file in a legacy code page fails to decode as UTF-8
  tool: python
  signals:
    - UnicodeDecodeError
    - invalid continuation byte
    - invalid start byte
    - cp1252
    - gb18030
  context: Reading CSV exports or logs from Excel or older Windows systems
  error: "UnicodeDecodeError: 'utf-8' codec can't decode byte 0xe9 in position 3: invalid continuation byte"
  avoid: >-
    Assuming UTF-8, or hiding the failure with errors="ignore", which silently drops letters.
  fix: >-
    Open the file with the encoding of the system that wrote it, such as `encoding="cp1252"` for
    Western European Windows or `encoding="gb18030"` for Chinese, and check a few non-ASCII words
    in the result.
  proof:
    needs: [python3]
    files:
      - path: read.py
        content: |-
          text = open("export.csv", encoding="utf-8").read()
          assert text == "café,1"
    setup: printf 'caf\351,1' > export.csv
    reproduce: python3 read.py
    expect: invalid continuation byte
    fixed_files:
      - path: read.py
        content: |-
          text = open("export.csv", encoding="cp1252").read()
          assert text == "café,1"

- summary: Python cannot print or write non-ASCII text under a Windows code page
  tool: python
  signals:
    - UnicodeEncodeError
    - "'charmap' codec can't encode"
    - PYTHONUTF8
    - PYTHONIOENCODING
  context: Printing symbols or emoji from Python on Windows, into a pipe, a file or a CI log
  error: "UnicodeEncodeError: 'charmap' codec can't encode character '\\u2713' in position 0: character maps to <undefined>"
  avoid: >-
    Relying on the locale's encoding for output. On Windows it is a legacy code page that lacks
    most characters.
  fix: >-
    Pass `encoding="utf-8"` to open(), and call `sys.stdout.reconfigure(encoding="utf-8")` before
    printing. For a program you cannot edit, set PYTHONUTF8=1.
  proof:
    needs: [python3]
    files:
      - path: report.py
        content: print("✓ done")
    reproduce: PYTHONIOENCODING=cp1252 python3 report.py
    expect: "UnicodeEncodeError: 'charmap' codec can't encode character"
    fixed_files:
      - path: report.py
        content: |-
          import sys
          sys.stdout.reconfigure(encoding="utf-8")
          print("✓ done")
