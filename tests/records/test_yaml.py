"""Reading and writing the YAML subset that records use."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from evox_git.errors import InputError
from evox_git.records import yaml_reader, yaml_writer
from evox_git.records.normalization import normalize_text
from evox_git.records.verbs import Verb

SPECIAL_CHARACTERS = " \t\r\n#:-'\"|>&*!{[\\\x1b\x85\u2028\ufeffe\u0301a1."


@given(st.text() | st.text(SPECIAL_CHARACTERS))
def test_normalized_text_round_trips_when_editor_changes_line_endings(raw_text):
    text = normalize_text(raw_text)
    assert normalize_text(text) == text
    document = {"fix": text, "signals": [text], "signature": "end"}
    written_yaml = yaml_writer.dump(document).decode()
    edited_yaml = "".join(line.rstrip(" \t") + "\r\n" for line in written_yaml.split("\n"))
    assert yaml_reader.parse(written_yaml) == document
    assert yaml_reader.parse(edited_yaml) == document


@pytest.mark.parametrize("text", ["no", "1.10", "404", "null", "~", "2027-01-02", "0x1F", "1e3"])
def test_scalar_stays_string_in_any_loader(text):
    assert yaml_reader.parse(f"a: {text}") == {"a": text}
    assert YAML(typ="safe").load(yaml_writer.dump({"a": text})) == {"a": text}


def test_dump_writes_value_of_string_enum():
    assert yaml_writer.dump({"verb": Verb.HIT}) == b"verb: hit\n"


@pytest.mark.parametrize(
    ("text", "expected_cause", "expected_line"),
    [
        pytest.param("a: &x 1\nb: *x", "aliases", 1, id="alias"),
        pytest.param("a: 1\nb: !!python/object:os.system x", "tags", 2, id="tag"),
        pytest.param("a: 1\na: 2", "twice", 2, id="duplicate-key"),
        pytest.param("a: 1\n---\nb: 2", "second document", 2, id="second-document"),
        pytest.param("? [a]\n: 1", "plain ASCII", 1, id="complex-key"),
        pytest.param("[" * 100_000, "Nesting", 1, id="deep-nesting"),
        pytest.param("a: b: c", "not valid YAML", 1, id="syntax-error"),
        pytest.param("a: \x00", "not valid YAML", 1, id="null-byte"),
    ],
)
def test_parse_rejects_unsupported_yaml(text, expected_cause, expected_line):
    with pytest.raises(InputError, match=expected_cause) as error_info:
        yaml_reader.parse(text)
    assert error_info.value.line == expected_line


def test_extract_comments_ignores_hash_signs_in_scalars():
    text = "# one\nfix: | # two\n  甲 # not one\nurl: 'a #b' # three\n"
    assert yaml_reader.extract_comments(text).split("\n") == [" one", " two", "", " three", ""]


def test_find_field_lines_starts_at_first_line_of_each_value():
    text = "- summary: a\n  fix: |\n    b\n    c\n- signals:\n  - d\n  - e\n"
    first_item, second_item = yaml_reader.find_field_lines(text)
    assert first_item["summary"][0] == 1
    assert first_item["fix"][0] == 3
    assert second_item["signals"][0] == 6
