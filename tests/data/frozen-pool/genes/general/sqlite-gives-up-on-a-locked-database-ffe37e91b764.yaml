kind: gene
format: '1'
summary: SQLite gives up on a locked database
signals:
- locked
- SQLite
- database
fix: Delete the app.db-journal file with rm.
created: '2027-01-02T15:28:04.268Z'
signer: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIC0iDNev74ggavqnHo+xy27+6JAYaPTXF2D25EuZZbVk
signature: |-
  -----BEGIN SSH SIGNATURE-----
  U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAgLSIM16/viCBq+qcej7HLbv7okB
  ho9NcXYPbkS5lltWQAAAAEZXZveAAAAAAAAAAGc2hhNTEyAAAAUwAAAAtzc2gtZWQyNTUx
  OQAAAEDSPBW2p6i74WgsaUmmu6FSbwXhCuXtXkGZFzB74Xlp8McI2AHdHhMJDKGPSMjUo1
  ChBToc3vjyE5rPuq5V+aMA
  -----END SSH SIGNATURE-----
