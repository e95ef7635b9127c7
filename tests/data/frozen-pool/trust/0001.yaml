kind: link
format: '1'
nonce: fe3604eeb3e3531e63ce9bfa1b541c56
at: '2027-01-02T15:27:59.079Z'
add:
  member: maintainer
  role: maintainer
  key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOUuKiWPwkEAcmkSsB8rlGbG+CMzAqMl3xMQt6jjUXvX
policy:
  contribute: members
  approve: member
signer: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOUuKiWPwkEAcmkSsB8rlGbG+CMzAqMl3xMQt6jjUXvX
signature: |-
  -----BEGIN SSH SIGNATURE-----
  U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAg5S4qJY/CQQByaRKwHyuUZsb4Iz
  MCoyXfExC3qONRe9cAAAAEZXZveAAAAAAAAAAGc2hhNTEyAAAAUwAAAAtzc2gtZWQyNTUx
  OQAAAEBEFh5hpvmDPRpa4sLBkg3sE6f61OG+PhvENU7EJazG/A63OeY8mauaVFJqk0WCkX
  RYdgbVMSv1Q1mYAKGq+/sD
  -----END SSH SIGNATURE-----
