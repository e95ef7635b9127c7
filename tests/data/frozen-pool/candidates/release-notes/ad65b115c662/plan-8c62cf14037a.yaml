kind: plan
format: '1'
skill: release-notes
candidate: ad65b115c6624d7e743211a787196dc6b11910a4fb36810f4de05245382b1941
rule: confirmed-pairs-1
repeats: '1'
regressions: '10'
runner: sh
budget:
  run_seconds: '180'
  total_seconds: '1200'
arms:
  incumbent: '797b357be26175e88c47589ef596e4dee4827fb1f437baf602b060ebdecfb161'
  candidate: ccb690a316916ab53ed874a4d029143d39dcbe6dc165d326baf579a3eca413ce
cases:
- id: date
  prompt: Write the heading.
  checks:
  - kind: regex
    pattern: \d{4}-\d\d-\d\d
  digest: cce727235a43d3bbde9f3087539a86a9853bd4b8708da93e346ef656863b487d
- id: word
  prompt: Open the notes.
  checks:
  - kind: contains
    value: Released
  digest: '7e2563ba21dd88687ec7aa48960384935c33ea1a6a7cd2f860c523cfbc739ee8'
created: '2027-01-02T15:28:09.432Z'
signer: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOUuKiWPwkEAcmkSsB8rlGbG+CMzAqMl3xMQt6jjUXvX
signature: |-
  -----BEGIN SSH SIGNATURE-----
  U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAg5S4qJY/CQQByaRKwHyuUZsb4Iz
  MCoyXfExC3qONRe9cAAAAEZXZveAAAAAAAAAAGc2hhNTEyAAAAUwAAAAtzc2gtZWQyNTUx
  OQAAAED9ut6LY7ChvEEcPm9pCc0R0siWQw5k0xwAJI4APJHRl3d2l0WsBXl0hg2sn+Wx79
  zPjK7N2pAFIYsea+kdgtcN
  -----END SSH SIGNATURE-----
