kind: ruling
format: '1'
pool: '84cf76c0d221702736762bc6f6a544af95a144fa33c5f98ed60e0a769ca5f5d2'
verb: waive
subject: ae78837d71fdd5c840fb7f5e914479f99ea4fd89ff07da547ff5d5bf4affa32b
rule: private-address
reason: A version, not an address.
at: '2027-01-02T15:28:06.493Z'
signer: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOUuKiWPwkEAcmkSsB8rlGbG+CMzAqMl3xMQt6jjUXvX
signature: |-
  -----BEGIN SSH SIGNATURE-----
  U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAg5S4qJY/CQQByaRKwHyuUZsb4Iz
  MCoyXfExC3qONRe9cAAAAEZXZveAAAAAAAAAAGc2hhNTEyAAAAUwAAAAtzc2gtZWQyNTUx
  OQAAAEBJSrIY01YrI/kY+fzR1mRcR2K+2JFWYNE6KnGy9Oi8nsnrADIahzvElE1LcowSgQ
  5lGStEoJ7TVBSB+urXahsA
  -----END SSH SIGNATURE-----
