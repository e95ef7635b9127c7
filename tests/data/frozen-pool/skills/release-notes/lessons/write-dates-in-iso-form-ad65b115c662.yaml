kind: lesson
format: '1'
skill: release-notes
title: Write dates in ISO form.
text: Write dates in ISO form.
origin: person
base: '797b357be26175e88c47589ef596e4dee4827fb1f437baf602b060ebdecfb161'
created: '2027-01-02T15:28:09.237Z'
signer: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOUuKiWPwkEAcmkSsB8rlGbG+CMzAqMl3xMQt6jjUXvX
signature: |-
  -----BEGIN SSH SIGNATURE-----
  U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAg5S4qJY/CQQByaRKwHyuUZsb4Iz
  MCoyXfExC3qONRe9cAAAAEZXZveAAAAAAAAAAGc2hhNTEyAAAAUwAAAAtzc2gtZWQyNTUx
  OQAAAEAlUV9IAF6hw1nZq7bSjFLTRTYsGexdvJ3NvQL34hK/93C43wG0vUrNMbF86C21sm
  YlpPdyqw/WFY2d1pJF7foG
  -----END SSH SIGNATURE-----
