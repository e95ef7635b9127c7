# The hooks read git's index. `always_run` also runs them for a commit that only deletes files.
# pre-commit runs pip in its clone of this repository, so the constraint is this revision's lock.
- id: evox-deposition
  name: evox deposition gates
  description: Reject fixes that are placeholders or contain prompt injections.
  entry: evox pre-commit deposition --
  language: python
  additional_dependencies: [--constraint=evox_git/requirements.txt]
  always_run: true
  require_serial: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: evox-redaction
  name: evox redaction gate
  description: Reject secrets and private data in a pool's files, comments and file names.
  entry: evox pre-commit redaction --
  language: python
  additional_dependencies: [--constraint=evox_git/requirements.txt]
  always_run: true
  require_serial: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: evox-signatures
  name: evox signatures
  description: Reject records that are unsigned, edited, deleted or signed without permission.
  entry: evox pre-commit signatures --
  language: python
  additional_dependencies: [--constraint=evox_git/requirements.txt]
  always_run: true
  require_serial: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: evox-message
  name: evox redaction gate on the message
  description: Reject secrets and private data in the message of a commit to a pool.
  entry: evox pre-commit message --
  language: python
  additional_dependencies: [--constraint=evox_git/requirements.txt]
  always_run: true
  stages: [commit-msg]
  minimum_pre_commit_version: "3.2.0"
