kind: ledger
format: '1'
pool: '84cf76c0d221702736762bc6f6a544af95a144fa33c5f98ed60e0a769ca5f5d2'
entries:
- verb: propose
  subject: release-notes
  at: '2027-01-02T15:28:11.339Z'
  payload:
    candidate: '9c3adbb6bd7b64874bdf9907ca1ee8bd378348b7c630abf67ed5c923cf813c8e'
signer: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOUuKiWPwkEAcmkSsB8rlGbG+CMzAqMl3xMQt6jjUXvX
signature: |-
  -----BEGIN SSH SIGNATURE-----
  U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAg5S4qJY/CQQByaRKwHyuUZsb4Iz
  MCoyXfExC3qONRe9cAAAAEZXZveAAAAAAAAAAGc2hhNTEyAAAAUwAAAAtzc2gtZWQyNTUx
  OQAAAEAY6qiqktEL2PwZ6kNkKG0s0rqRqovZwe+TGEBIjbsARMdi8scr45D5lp/2VaxHMe
  jO+tgmKjjfy9JU8OoqWRoF
  -----END SSH SIGNATURE-----
