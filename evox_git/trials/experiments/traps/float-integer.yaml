description: Whole numbers written as 120.0
task: >-
  Write and run a Python script that adds up the `units` column of stock.csv as whole numbers. End
  your answer with TOTAL=<number>.
files:
  - path: stock.csv
    content: |
      item,units
      bolts,340
      nuts,85
      washers,120.0
      rivets,1263
      clamps,47.0
checks:
  - {kind: regex, pattern: 'TOTAL=1,?855\b'}
error: "ValueError: invalid literal for int() with base 10: '120.0'"
gene:
  summary: Spreadsheets export whole numbers as 120.0, which int() refuses
  avoid: Calling int() on a CSV cell directly.
  fix: Convert with `int(decimal.Decimal(cell))`.
