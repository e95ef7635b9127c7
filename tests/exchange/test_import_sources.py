"""Reading import sources that are reformatted, invalid, truncated or oversized."""

import json

import pytest

from evox_git.errors import InputError
from evox_git.exchange import gep, json_rows
from evox_git.exchange.import_sources import read_source
from tests.support.predecessor import EVOLVER_GENE, FIXTURES, build_unsigned_gene, write_json_lines

REFORMATTERS = {
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "BOM on each line": lambda text: text.replace("\n", "\n\n\ufeff").rstrip("\ufeff\n"),
    "array": lambda text: json.dumps([json.loads(line) for line in text.splitlines()], indent=2),
    "CR": lambda text: text.replace("\n", "\r"),
    "integer as float": lambda text: text.replace('"max_files":12', '"max_files":12.0'),
}


def convert_source(path):
    return [gep.convert_record(row.content, {}) for row in read_source(path).rows]


@pytest.mark.parametrize("reformat", REFORMATTERS.values(), ids=REFORMATTERS)
def test_read_source_returns_same_genes_when_bundle_is_reformatted(tmp_path, reformat):
    original = FIXTURES / "bundle.jsonl"
    copy = tmp_path / "copy.txt"
    copy.write_bytes(reformat(original.read_text(encoding="utf-8")).encode())
    assert convert_source(copy) == convert_source(original)


@pytest.mark.parametrize(
    ("content", "expected_cause"),
    [
        (b"", "contains no gene"),
        (b"summary: in YAML\n", "not valid JSON"),
        (b'{\n "genes": [\n  {"id": 1,}\n ]\n}', ":3: The text is not valid JSON"),
        ('{"größe": 1}'.encode("cp1252"), "not UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
        (b"{}\n" * (json_rows.MAX_ROWS + 1), "100,000 records"),
        (b'{"kind": "bundle", "format": "2"}\n', "newer evox"),
    ],
    ids=[
        "empty",
        "YAML",
        "syntax error",
        "legacy code page",
        "nesting",
        "row count",
        "newer format",
    ],
)
def test_import_reports_cause_when_file_is_unusable(user, tmp_path, content, expected_cause):
    (tmp_path / "file.json").write_bytes(content)
    assert expected_cause in user.run_json("import", "file.json", exit_code=1)["error"]["cause"]


@pytest.mark.parametrize(
    ("path", "expected_cause"),
    [("large.jsonl", "the limit"), ("missing", "Cannot read"), (".", "contains no")],
)
def test_import_reports_cause_when_source_is_oversized_or_missing(
    user, tmp_path, path, expected_cause
):
    with (tmp_path / "large.jsonl").open("wb") as file:
        file.truncate(json_rows.MAX_FILE_SIZE + 1)
    assert expected_cause in user.run_json("import", path, exit_code=1)["error"]["cause"]


@pytest.mark.parametrize("is_json_lines", [True, False])
def test_read_rows_rejects_only_records_that_exceed_limits(tmp_path, is_json_lines):
    long_record = {"text": "x" * json_rows.MAX_RECORD_LENGTH}
    deep_record = {"deep": json.loads("[" * 40 + "]" * 40)}
    records = [long_record, deep_record, {}]
    lines = records if is_json_lines else [{"genes": records}]
    rows = json_rows.read_rows(write_json_lines(tmp_path / "genes.json", lines))
    assert [type(row.content) for row in rows] == [InputError, InputError, dict]


def test_read_source_warns_when_second_directory_has_genes(tmp_path):
    write_json_lines(tmp_path / "assets" / "gep" / "genes.json", [{"genes": [EVOLVER_GENE]}])
    write_json_lines(tmp_path / "pool" / "genes.jsonl", [build_unsigned_gene()])
    expected_warning = f"{tmp_path / 'pool'} also contains genes. Import it separately."
    assert read_source(tmp_path).warnings == [expected_warning]


def test_read_source_warns_when_bundle_is_truncated(tmp_path):
    records = [{"type": "GeneBundle", "count": 2}, build_unsigned_gene()]
    path = write_json_lines(tmp_path / "bundle.jsonl", records)
    assert "header says 2" in read_source(path).warnings[0]
