"""Parsing gene drafts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evox_git.errors import InputError
from evox_git.records import yaml_reader, yaml_writer
from evox_git.records.drafts import normalize_draft, read_drafts, split_strategy


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("AVOID: a FIX: b", {"avoid": "a", "fix": "b"}),
        ("fix: b\navoid: a", {"avoid": "a", "fix": "b"}),
        ("AVOID：甲FIX：乙", {"avoid": "甲", "fix": "乙"}),
        ("AVOID: a quick fix: sleep FIX: b", {"avoid": "a quick fix: sleep", "fix": "b"}),
        ("Set prefix: b", {"fix": "Set prefix: b"}),
        ("AVOID: a", {"avoid": "a"}),
    ],
)
def test_split_strategy_separates_avoid_and_fix(strategy, expected):
    assert split_strategy(strategy) == expected


def test_read_drafts_parses_json_lines_when_json_file_has_several_values():
    drafts = read_drafts("genes.json", '\n{"fix": "a"}\n{"fix": "b"}\n')
    assert [draft.line for draft in drafts] == [2, 3]
    assert [draft.content for draft in drafts] == [{"fix": "a"}, {"fix": "b"}]


def test_read_drafts_reports_line_when_first_json_value_is_invalid():
    with pytest.raises(InputError) as error_info:
        read_drafts("genes.json", '{\n"fix": a\n}\n')
    assert error_info.value.line == 2


@given(
    st.sampled_from(["a.yaml", "a.json", "a.jsonl", "a"]),
    st.text('{}[]":,- \n#&*|a1\\ud8', max_size=40),
)
def test_read_drafts_returns_serializable_fields_or_raises_input_error(file_name, text):
    try:
        genes = [normalize_draft(draft.content) for draft in read_drafts(file_name, text)]
    except InputError:
        return
    for gene in genes:
        assert yaml_reader.parse(yaml_writer.dump(gene).decode()) == gene
