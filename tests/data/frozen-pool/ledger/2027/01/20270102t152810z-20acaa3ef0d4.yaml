kind: ledger
format: '1'
pool: '84cf76c0d221702736762bc6f6a544af95a144fa33c5f98ed60e0a769ca5f5d2'
entries:
- verb: promote
  subject: release-notes
  at: '2027-01-02T15:28:10.729Z'
  payload:
    candidate: ad65b115c6624d7e743211a787196dc6b11910a4fb36810f4de05245382b1941
    result: '43149c195b05d2cfbc29118a114bb4b644ebb2ab1a271aa6bb34feeada3ad52a'
signer: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOUuKiWPwkEAcmkSsB8rlGbG+CMzAqMl3xMQt6jjUXvX
signature: |-
  -----BEGIN SSH SIGNATURE-----
  U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAg5S4qJY/CQQByaRKwHyuUZsb4Iz
  MCoyXfExC3qONRe9cAAAAEZXZveAAAAAAAAAAGc2hhNTEyAAAAUwAAAAtzc2gtZWQyNTUx
  OQAAAEBtr1RG6wYZacFUaavySaArPpoK6Btb+LdFFiQifTFWj3aDIx88hB3hmxS+p7lFaz
  v/kqv1V/2CcxZk0pZOdZoA
  -----END SSH SIGNATURE-----
