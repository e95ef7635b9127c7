kind: gene
format: '1'
summary: git describe finds no tags in a shallow clone
tool: git
category: repair
scenes:
- build
context: Release jobs that derive a version from tags.
error: |-
  fatal: No names found, cannot describe anything.
signals:
- No names found
anti_patterns:
- retry-after-no-names-found
avoid: Describing a clone made with --depth 1.
fix: Run git fetch --unshallow --tags first.
supersedes:
- '69e89ee1de86fd73594a3c6ea6f27c074d2999cd38b78a3d066983e60184930d'
provenance:
  model: example-model
  host: example-host
  kv: example-kv
created: '2027-01-02T15:28:01.151Z'
signer: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOUuKiWPwkEAcmkSsB8rlGbG+CMzAqMl3xMQt6jjUXvX
signature: |-
  -----BEGIN SSH SIGNATURE-----
  U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAg5S4qJY/CQQByaRKwHyuUZsb4Iz
  MCoyXfExC3qONRe9cAAAAEZXZveAAAAAAAAAAGc2hhNTEyAAAAUwAAAAtzc2gtZWQyNTUx
  OQAAAEB0+C522jyqJ32GMP7MJDUL4jceoulupCHcJwfPJcpBnAMSwFj1qazxi//GWv6H2G
  h/EDJnDerHvP+SExhBv3EK
  -----END SSH SIGNATURE-----
