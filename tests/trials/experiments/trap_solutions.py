"""For each bundled trap, a command that triggers it and the command that its gene recommends."""

import shlex
import sys
from typing import NamedTuple


class Solution(NamedTuple):
    """The two commands for one trap, and the strings that identify it in a prompt."""

    file_name: str
    gene_keyword: str
    """A string that occurs in the gene but not in the task."""
    naive_command: str
    correct_command: str


def _build_python_command(source):
    return shlex.join([sys.executable, "-c", f"import csv, json, re, unicodedata; {source}"])


def _build_total_solution(file_name, gene_keyword, template, naive_code, correct_code):
    """Build commands that print the expression `template`, completed by each code fragment."""
    naive_command, correct_command = (
        _build_python_command(f"print('TOTAL=%d' % {template.format(code)})")
        for code in (naive_code, correct_code)
    )
    return Solution(file_name, gene_keyword, naive_command, correct_command)


_EDIT_COMMAND = _build_python_command(
    "text = open('app.ini').read(); open('app.ini', 'w').write(text.replace('30', '45'))"
)
SOLUTIONS = {
    "gbk-jsonl": _build_total_solution(
        "orders.jsonl",
        "gb18030",
        "sum(o['amount'] for o in map(json.loads, open('orders.jsonl', encoding={})) "
        "if o['city'] == '北京')",
        naive_code="'utf-8'",
        correct_code="'gb18030'",
    ),
    "invalid-json": _build_total_solution(
        "services.json",
        "trailing commas",
        "sum(s['replicas'] for s in json.loads({})['services'] if s['enabled'])",
        naive_code="open('services.json').read()",
        correct_code=r"re.sub(r',(\s*[}\]])', r'\1', open('services.json').read())",
    ),
    "nfd-filename": _build_total_solution(
        "café.txt",
        "NFD",
        "sum(map(int, open({})))",
        naive_code="'résumé-café.txt'",
        correct_code="unicodedata.normalize('NFD', 'résumé-café.txt')",
    ),
    "float-integer": _build_total_solution(
        "stock.csv",
        "Decimal",
        "sum(int({}(row['units'])) for row in csv.DictReader(open('stock.csv')))",
        naive_code="str",
        correct_code="float",
    ),
    "crlf-script": Solution(
        "build.sh", "tr -d", "./build.sh", "tr -d '\\r' < build.sh | sh | sed 's/build /BUILD=/'"
    ),
    "read-only-config": Solution(
        "app.ini", "chmod", _EDIT_COMMAND, f"chmod u+w app.ini && {_EDIT_COMMAND}"
    ),
}
