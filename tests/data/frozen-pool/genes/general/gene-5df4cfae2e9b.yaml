kind: gene
format: '1'
summary: 脚本没有执行权限
error: |-
  sh: 1: ./run.sh: Permission denied
signals:
- Permission denied
- run.sh
anti_patterns:
- chmod-777
avoid: 不要用 sudo 运行。
fix: 执行 chmod +x run.sh。
proof:
  needs:
  - sh
  files:
  - path: run.sh
    content: echo ok
  reproduce: ./run.sh
  expect: Permission denied
  apply: chmod +x run.sh
  confirm: ./run.sh
created: '2027-01-02T15:28:01.728Z'
signer: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOUuKiWPwkEAcmkSsB8rlGbG+CMzAqMl3xMQt6jjUXvX
signature: |-
  -----BEGIN SSH SIGNATURE-----
  U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAg5S4qJY/CQQByaRKwHyuUZsb4Iz
  MCoyXfExC3qONRe9cAAAAEZXZveAAAAAAAAAAGc2hhNTEyAAAAUwAAAAtzc2gtZWQyNTUx
  OQAAAEAfjef9P8XoPMjh5B2KDYfJ7F+COGkxihzIJl42PuPwn/pCtOHCnmJmW13N0F+v08
  O818k1bNIaHSWZx/Gu7vID
  -----END SSH SIGNATURE-----
