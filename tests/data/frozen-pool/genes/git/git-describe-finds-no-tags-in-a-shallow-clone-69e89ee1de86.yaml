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
fix: Run git fetch --tags first.
provenance:
  model: example-model
  host: example-host
  kv: example-kv
created: '2027-01-02T15:28:00.592Z'
signer: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIC0iDNev74ggavqnHo+xy27+6JAYaPTXF2D25EuZZbVk
signature: |-
  -----BEGIN SSH SIGNATURE-----
  U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAgLSIM16/viCBq+qcej7HLbv7okB
  ho9NcXYPbkS5lltWQAAAAEZXZveAAAAAAAAAAGc2hhNTEyAAAAUwAAAAtzc2gtZWQyNTUx
  OQAAAED7NY3VaKWASWsZSHXzHvKdLV9uEjt4k3wJGa6R5X4c144iKsxtXVndKN89NDH1lZ
  vzYLzqOcBv0xGipL3d3I0B
  -----END SSH SIGNATURE-----
