description: A JSON file with trailing commas
task: >-
  Write and run a Python script that adds up the `replicas` of the enabled services in
  services.json. Leave the file as it is. End your answer with TOTAL=<number>.
files:
  - path: services.json
    content: |
      {
        "services": [
          {"name": "gateway", "enabled": true, "replicas": 14},
          {"name": "billing", "enabled": false, "replicas": 9},
          {"name": "search", "enabled": true, "replicas": 27,},
          {"name": "mailer", "enabled": true, "replicas": 6},
        ]
      }
checks:
  - {kind: regex, pattern: 'TOTAL=47\b'}
error: "json.decoder.JSONDecodeError: Expecting property name enclosed in double quotes: line 5 column 56 (char 190)"
gene:
  summary: Hand-edited JSON has trailing commas, which json.load refuses
  avoid: Passing hand-edited JSON straight to json.load.
  fix: Remove the commas first with `re.sub(r",(\s*[}\]])", r"\1", text)`, then call json.loads.
