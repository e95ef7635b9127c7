kind: ledger
format: '1'
pool: '84cf76c0d221702736762bc6f6a544af95a144fa33c5f98ed60e0a769ca5f5d2'
entries:
- verb: negate
  subject: '5df4cfae2e9b068b6835f1c2b4b4d364a0efdfca1d9bc12c9f4b37a07276f77d'
  at: '2027-01-02T15:28:03.525Z'
  payload:
    cause: other-environment
signer: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIC0iDNev74ggavqnHo+xy27+6JAYaPTXF2D25EuZZbVk
signature: |-
  -----BEGIN SSH SIGNATURE-----
  U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAgLSIM16/viCBq+qcej7HLbv7okB
  ho9NcXYPbkS5lltWQAAAAEZXZveAAAAAAAAAAGc2hhNTEyAAAAUwAAAAtzc2gtZWQyNTUx
  OQAAAEAzkGUS34kQ4AfkkR0HAYqwlvjVPrDflthUoBbAq3UxtAxHlWfBi4FJm4kF7hPoCb
  XfaI+ANyJzgaUGnG2ti5IN
  -----END SSH SIGNATURE-----
