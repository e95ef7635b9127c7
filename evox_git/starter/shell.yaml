- summary: source is not a command in POSIX sh
  tool: sh
  signals:
    - 'source: not found'
    - dash
    - /bin/sh
  context: Activating a virtual environment or loading variables in a Dockerfile RUN line, a Makefile or a sh script
  error: 'dash: 1: source: not found'
  avoid: >-
    Using `source` where the shell is /bin/sh. On Debian and Ubuntu that is dash, which lacks it.
  fix: >-
    Use the portable dot command, with a slash in the path: `. ./settings.sh`.
  proof:
    needs: [dash]
    files:
      - path: settings.sh
        content: MODE=test
    reproduce: dash -c 'source settings.sh'
    expect: 'source: not found'
    confirm: dash -c '. ./settings.sh'

- summary: A bash script fails when it is run by sh
  tool: sh
  signals:
    - Bad substitution
    - bashism
    - dash
    - shebang
  context: Writing a shell script that uses arrays, [[ ]] or string replacement
  error: 'script.sh: 3: Bad substitution'
  avoid: >-
    Running a script with bash syntax as `sh script.sh`, which ignores its shebang, or giving it
    the shebang #!/bin/sh.
  fix: >-
    Start it with `#!/usr/bin/env bash` and run it as `./script.sh` or `bash script.sh`.
  proof:
    needs: [dash, bash]
    files:
      - path: script.sh
        content: |-
          #!/usr/bin/env bash
          name=a-b
          echo "${name//-/_}"
    reproduce: dash script.sh
    expect: Bad substitution
    confirm: bash script.sh

- summary: A here-document never ends because its closing word is indented
  tool: bash
  signals:
    - delimited by end-of-file
    - here-document
    - heredoc
  context: Writing a file with a here-document inside a function, an if block or a CI step
  error: |-
    write.sh: line 5: warning: here-document at line 2 delimited by end-of-file (wanted `EOF')
    write.sh: line 6: syntax error: unexpected end of file
  avoid: >-
    Indenting the closing EOF with spaces, or putting anything after it. The rest of the script
    then becomes the document's text.
  fix: >-
    Put the closing word alone on its line, in the first column. `<<-EOF` allows indentation, but
    only with tabs.
  proof:
    needs: [bash]
    files:
      - path: write.sh
        content: |-
          if true; then
            cat <<EOF
          text
            EOF
          fi
    reproduce: bash write.sh
    expect: delimited by end-of-file
    fixed_files:
      - path: write.sh
        content: |-
          if true; then
            cat <<EOF
          text
          EOF
          fi

- summary: A glob or a long list overflows the command line
  tool: sh
  signals:
    - Argument list too long
    - xargs
    - find -exec
    - ARG_MAX
  context: Copying, searching or deleting many thousands of files with one shell command
  error: 'sh: 1: env: Argument list too long'
  avoid: >-
    Expanding a huge glob or `$(...)` into the arguments of one command. The kernel limits their
    total size.
  fix: >-
    Pass the names in batches: `find . -maxdepth 1 -name '*.log' -exec COMMAND {} +`. Without
    -maxdepth, find also reaches subfolders, which the glob did not. For a list, end each name
    with a NUL and use `xargs -0`; plain xargs splits names at spaces.
  proof:
    needs: [awk, xargs]
    setup: awk 'BEGIN { for (n = 0; n < 40000; n++) printf "%0200d\n", n }' > names.txt
    reproduce: env true $(cat names.txt)
    expect: Argument list too long
    confirm: tr '\n' '\0' < names.txt | xargs -0 true

- summary: A test on an empty, unquoted variable is a syntax error
  tool: bash
  signals:
    - unary operator expected
    - unquoted variable
    - test
  context: Comparing variables in a shell script's if statement
  error: 'check.sh: line 2: [: !=: unary operator expected'
  avoid: >-
    Writing `[ $MODE = fast ]`. An empty variable vanishes, so the test is left with one operand.
  fix: >-
    Quote the variable: `[ "$MODE" = fast ]`. Under `set -u`, write `"${MODE:-}"`.
  proof:
    needs: [bash]
    files:
      - path: check.sh
        content: |-
          MODE=
          [ $MODE != fast ]
    reproduce: bash check.sh
    expect: unary operator expected
    fixed_files:
      - path: check.sh
        content: |-
          MODE=
          [ "$MODE" != fast ]

- summary: grep takes a pattern that starts with a dash for an option
  tool: grep
  signals:
    - 'grep: unrecognized option'
    - pattern starts with dash
    - grep -e
  context: Searching a code base for a command-line flag
  error: "grep: unrecognized option '--dry-run'"
  avoid: >-
    Writing `grep "--dry-run" FILE`. The shell removes the quotes, and grep still sees an option.
  fix: >-
    Put `-e` before the pattern, or end the options with `--`: `grep -e --dry-run FILE`.
  proof:
    needs: [grep]
    files:
      - path: usage.txt
        content: deploy --dry-run
    reproduce: grep "--dry-run" usage.txt
    expect: 'grep: unrecognized option'
    confirm: grep -e --dry-run usage.txt
