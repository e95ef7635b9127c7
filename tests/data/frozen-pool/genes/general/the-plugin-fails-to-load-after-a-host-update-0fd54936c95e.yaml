kind: gene
format: '1'
summary: The plugin fails to load after a host update
signals:
- plugin
- host
- fails
- load
- update
fix: Use the 10.4.1.7 runtime with --compat.
created: '2027-01-02T15:28:06.989Z'
signer: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOUuKiWPwkEAcmkSsB8rlGbG+CMzAqMl3xMQt6jjUXvX
signature: |-
  -----BEGIN SSH SIGNATURE-----
  U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAg5S4qJY/CQQByaRKwHyuUZsb4Iz
  MCoyXfExC3qONRe9cAAAAEZXZveAAAAAAAAAAGc2hhNTEyAAAAUwAAAAtzc2gtZWQyNTUx
  OQAAAEDAFGPJJaGTHUUqHSahHkXxn2j6OOCh7+vnIdFm50TZ5Evc4llhHqT6Cj0zFzO2vP
  vEsEr10FoCCeQByU5+A2QA
  -----END SSH SIGNATURE-----
