default_install_hook_types: [pre-commit, commit-msg]
repos:
#% if url
  - repo: <%= url | tojson %>
    rev: <%= revision | tojson %>
    hooks:
      - id: evox-deposition
      - id: evox-redaction
      - id: evox-signatures
      - id: evox-message
#% else
  # These run the evox that you installed; <%= prefix %>README.md says how.
  - repo: local
    hooks:
#% for check in ("deposition", "redaction", "signatures", "message")
      - id: evox-<%= check %>
        name: evox <%= check %>
#% if prefix
        # Only those who change the pool need evox.
        entry: >-
          sh -c 'git diff --cached --quiet -- <%= prefix %><%= "" if check == "message" else " && test $# = 0" %>
          || exec evox pre-commit <%= check %> -- "$@"' sh
#% if check != "message"
        files: ^\<%= prefix %>
#% endif
#% else
        entry: evox pre-commit <%= check %> --
#% endif
        language: system
        always_run: true
        require_serial: true
        stages: [<%= "commit-msg" if check == "message" else "pre-commit, manual" %>]
#% endfor
#% endif
