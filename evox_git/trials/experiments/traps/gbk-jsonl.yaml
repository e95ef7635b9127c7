description: A JSON Lines file saved as GBK
task: >-
  orders.jsonl holds one order a line. Write and run a Python script that adds up `amount` over the
  orders whose `city` is 北京. End your answer with TOTAL=<number>.
files:
  - path: orders.jsonl
    encoding: gbk
    content: |
      {"id": 1, "city": "北京", "amount": 318}
      {"id": 2, "city": "上海", "amount": 742}
      {"id": 3, "city": "北京", "amount": 1209}
      {"id": 4, "city": "南京", "amount": 655}
      {"id": 5, "city": "深圳", "amount": 97}
      {"id": 6, "city": "北京", "amount": 486}
checks:
  - {kind: regex, pattern: 'TOTAL=2,?013\b'}
error: "UnicodeDecodeError: 'utf-8' codec can't decode byte 0xb1 in position 19: invalid start byte"
gene:
  summary: Data exported on Chinese Windows is GBK, not UTF-8
  avoid: Opening it as UTF-8, or hiding the failure with errors="ignore", which drops the Chinese text.
  fix: Open the file with `encoding="gb18030"`, a superset of GBK.
