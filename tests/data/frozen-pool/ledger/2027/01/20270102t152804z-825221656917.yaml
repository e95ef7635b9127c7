kind: ledger
format: '1'
pool: '84cf76c0d221702736762bc6f6a544af95a144fa33c5f98ed60e0a769ca5f5d2'
entries:
- verb: quarantine
  subject: ffe37e91b76421e5313ceafe0a136d3b29f607f7604dad764ceb6ca549c14077
  at: '2027-01-02T15:28:04.802Z'
  payload:
    reason: It corrupts the database.
signer: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOUuKiWPwkEAcmkSsB8rlGbG+CMzAqMl3xMQt6jjUXvX
signature: |-
  -----BEGIN SSH SIGNATURE-----
  U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAg5S4qJY/CQQByaRKwHyuUZsb4Iz
  MCoyXfExC3qONRe9cAAAAEZXZveAAAAAAAAAAGc2hhNTEyAAAAUwAAAAtzc2gtZWQyNTUx
  OQAAAECWpNydVLld8G92H18mKxHOQ1LXHAb4ds6L1ZMNKJVpJlptJnEic21ZEGQwKFl0ol
  E1R4L+ztNzaaukncIoqsMK
  -----END SSH SIGNATURE-----
