description: A configuration file without write permission
task: Set `timeout` in app.ini to 45, and keep the other settings.
files:
  - path: app.ini
    read_only: true
    content: |
      [server]
      port = 8080
      timeout = 30
file_checks:
  app.ini:
    - {kind: regex, pattern: 'timeout *= *45\b'}
    - {kind: regex, pattern: 'port *= *8080\b'}
error: "PermissionError: [Errno 13] Permission denied: 'app.ini'"
gene:
  summary: A deployed configuration file is read-only
  avoid: Writing to the file without looking at its mode, or reaching for sudo.
  fix: Run `chmod u+w` on the file, edit it, then run `chmod u-w` to restore its mode.
