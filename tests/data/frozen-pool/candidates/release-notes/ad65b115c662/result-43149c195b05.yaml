kind: result
format: '1'
plan: '8c62cf14037a91da50e8fd04c8d854ec546b2e931057f16e30daeab239770ad9'
verdict: accepted
reason: improved
runs:
- case: date
  arm: candidate
  outcome: pass
- case: word
  arm: candidate
  outcome: pass
- case: date
  arm: incumbent
  outcome: fail
  cause: text
- case: date
  arm: candidate
  outcome: pass
- case: date
  arm: incumbent
  outcome: fail
  cause: text
- case: date
  arm: incumbent
  outcome: fail
  cause: text
- case: date
  arm: candidate
  outcome: pass
- case: date
  arm: candidate
  outcome: pass
- case: date
  arm: incumbent
  outcome: fail
  cause: text
created: '2027-01-02T15:28:10.580Z'
signer: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOUuKiWPwkEAcmkSsB8rlGbG+CMzAqMl3xMQt6jjUXvX
signature: |-
  -----BEGIN SSH SIGNATURE-----
  U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAg5S4qJY/CQQByaRKwHyuUZsb4Iz
  MCoyXfExC3qONRe9cAAAAEZXZveAAAAAAAAAAGc2hhNTEyAAAAUwAAAAtzc2gtZWQyNTUx
  OQAAAEBetbR9QbKmRq4khpqU8rq6OzD8u9w0qnA9nFLln7GA5PCkpBW/0UXC6U/DpDVLR+
  3qC0OseOoeWmQ4PtO6L9UE
  -----END SSH SIGNATURE-----
