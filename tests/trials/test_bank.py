"""Reading and validating case banks."""

import copy
import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evox_git.errors import InputError
from evox_git.trials.bank import read_case_bank

BANK = {
    "format": "pi-simple-sri/case-bank@1",
    "cases": [
        {"id": "a-1", "prompt": "Which?", "checks": [{"kind": "contains", "value": "1.10"}]},
        {"id": "b", "prompt": "Why?", "checks": [{"kind": "regex", "pattern": "no", "flags": "i"}]},
    ],
}
BANK_YAML = """\
format: pi-simple-sri/case-bank@1
cases:
  - id: a-1
    prompt: Which?
    checks: [{kind: contains, value: 1.10}]

  - id: b
    prompt: Why?
    checks:
      - {kind: regex, pattern: no, flags: i}
"""
ORIGIN = {"kind": "review-finding", "path": "report.md", "excerpt": "Totals differ."}
INVALID_IDS = ("A", "a--b", "-a", "a\n", "", "a" * 65, 7)


def build_bank_with(field_path, value):
    """Return a copy of BANK with `value` at the dotted `field_path`."""
    bank = copy.deepcopy(BANK)
    keys = [int(key) if key.isdigit() else key for key in field_path.split(".")]
    parent = bank
    for key in keys[:-1]:
        parent = parent[key]
    parent[keys[-1]] = value
    return bank


def encode_for_windows(text):
    return text.replace("\n", "\r\n").encode("utf-8-sig")


@pytest.fixture
def load_bank(tmp_path):
    """A function that writes `content`, as bytes or as JSON, and reads it as a bank."""

    def load_bank(content, file_name="bank.json", **options):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        (tmp_path / file_name).write_bytes(data)
        return read_case_bank(tmp_path / file_name, **options)

    return load_bank


def test_read_bank_gives_same_result_for_json_and_yaml_with_crlf_and_bom(load_bank):
    bank = load_bank(BANK)

    assert bank.cases[0].checks[0].value == "1.10"
    assert load_bank(encode_for_windows(BANK_YAML), "bank.YML") == bank
    assert load_bank(encode_for_windows(json.dumps(BANK, indent=2))) == bank


@pytest.mark.parametrize(
    ("field_path", "value", "expected_text"),
    [
        ("format", "pi-simple-sri/case-bank@2", "format"),
        ("title", "x", "title"),
        ("description", "x" * 501, "description"),
        ("rubric", "", "rubric"),
        ("rubric", "x" * 8001, "rubric"),
        ("origin", {**ORIGIN, "kind": "hunch"}, "origin.kind"),
        ("origin", {**ORIGIN, "excerpt": "x" * 201}, "origin.excerpt"),
        ("origin", {**ORIGIN, "line": "3"}, "origin.line"),
        ("origin", ORIGIN, "report.md does not exist"),
        ("cases", BANK["cases"][:1], "at least 2"),
        ("cases", [{**BANK["cases"][0], "id": f"c{index}"} for index in range(51)], "at most 50"),
        ("cases.1.id", "a-1", "a-1 is used more than once"),
        *[("cases.0.id", case_id, "cases.0.id") for case_id in INVALID_IDS],
        ("cases.0.prompt", "", "cases.0.prompt"),
        ("cases.0.prompt", "x" * 4001, "cases.0.prompt"),
        ("cases.0.weight", "2", "weight"),
        ("cases.0.checks", [], "cases.0.checks"),
        ("cases.0.checks.0.kind", "equals", "equals"),
        ("cases.0.checks.0.value", "", "value"),
        ("cases.0.checks.0.value", "x" * 501, "value"),
        ("cases.0.checks.0.flags", "i", "flags"),
        ("cases.1.checks.0.flags", "g", "flags"),
        ("cases.1.checks.0.value", "x", "value"),
        ("cases.1.checks.0.pattern", "x" * 501, "pattern"),
        ("cases.1.checks.0.pattern", "(?P<python>x)", "not a JavaScript regular expression"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_read_bank_names_invalid_field(load_bank, field_path, value, expected_text):
    with pytest.raises(InputError) as exception_info:
        load_bank(build_bank_with(field_path, value))

    assert expected_text in exception_info.value.cause


def test_read_bank_accepts_maximum_values(load_bank):
    check = {"kind": "not-regex", "pattern": "界" * 500, "flags": ""}
    cases = [{"id": f"{index:064}", "prompt": "界" * 400, "checks": [check]} for index in range(50)]
    cases[0]["prompt"] = "界" * 4000

    bank = load_bank({**BANK, "description": "x" * 500, "rubric": "x" * 8000, "cases": cases})

    assert len(bank.cases) == 50


@pytest.mark.parametrize(
    ("content", "expected_text"),
    [
        (b" " * (1024 * 1024 + 1), "limit"),
        (b"", "not valid JSON"),
        ([BANK], "object"),
        (b'{"cases": [], "cases": []}', "twice"),
        (b'{\n"format":\n}', "line 3"),
        (b"[" * 100_000, "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_read_bank_reports_cause_when_file_is_malformed(load_bank, content, expected_text):
    with pytest.raises(InputError, match=expected_text):
        load_bank(content)


def test_read_bank_accepts_origin_when_defect_is_true_or_unset(load_bank, tmp_path):
    (tmp_path / "report.md").touch()
    bank = {**BANK, "origin": ORIGIN}

    assert load_bank(bank, defect=True) == load_bank(bank)


@pytest.mark.parametrize(
    ("extra_fields", "defect"),
    [({"origin": ORIGIN}, False), ({}, True), ({"origin": ORIGIN, "rubric": "x"}, True)],
)
def test_read_bank_raises_when_origin_conflicts_with_defect_or_rubric(
    load_bank, tmp_path, extra_fields, defect
):
    (tmp_path / "report.md").touch()

    with pytest.raises(InputError, match="`origin`"):
        load_bank({**BANK, **extra_fields}, defect=defect)


JSON_VALUES = st.recursive(
    st.none() | st.integers() | st.text(st.characters(codec=None), max_size=20),
    lambda children: (
        st.lists(children, max_size=2) | st.dictionaries(st.text(max_size=5), children)
    ),
    max_leaves=4,
)
FIELD_PATHS = st.sampled_from(
    ["cases", "origin", "cases.0", "cases.0.id", "cases.1.checks.0.pattern", "cases.0.checks.0"]
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(FIELD_PATHS, JSON_VALUES, st.integers(0, len(BANK_YAML)), st.binary(max_size=4))
def test_read_bank_succeeds_or_raises_input_error_when_file_is_corrupt(
    load_bank, field_path, value, offset, inserted_bytes
):
    for file_name in ("bank.json", "bank.yaml"):
        with suppress(InputError):
            assert len(load_bank(build_bank_with(field_path, value), file_name).cases) == 2
    data = BANK_YAML.encode()
    with suppress(InputError):
        bank = load_bank(data[:offset] + inserted_bytes + data[offset:], "bank.yaml")
        assert len(bank.cases) == 2


def test_read_case_bank_returns_same_bank_when_file_is_utf16(tmp_path):
    for encoding in ("utf-8", "utf-16"):
        (tmp_path / f"{encoding}.json").write_bytes(json.dumps(BANK).encode(encoding))

    assert read_case_bank(tmp_path / "utf-16.json") == read_case_bank(tmp_path / "utf-8.json")
