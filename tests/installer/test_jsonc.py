import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evox_git.installer import jsonc

JSON_VALUES = st.recursive(
    st.none() | st.integers() | st.text('a"\\/*,]é', max_size=4),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.sampled_from("abc"), values),
    max_leaves=8,
)


@given(JSON_VALUES, JSON_VALUES, st.sampled_from([None, 2, "\t"]))
def test_rewrite_text_produces_strict_json_for_any_value(old_value, new_value, indent):
    assert (
        json.loads(jsonc.rewrite_text(json.dumps(old_value, indent=indent), new_value)) == new_value
    )


@given(JSON_VALUES, JSON_VALUES)
def test_rewrite_text_preserves_values_when_every_line_has_comment(old_value, new_value):
    text = json.dumps(old_value, indent=2).replace("\n", " // a, b]\n")
    assert jsonc.loads(jsonc.rewrite_text(text, new_value)) == new_value


@given(st.text("{}[]\":,/*\n\\ a1'", max_size=14))
def test_loads_agrees_with_json_when_both_accept_text(text):
    try:
        value = jsonc.loads(text)
    except json.JSONDecodeError:
        return
    assert jsonc.rewrite_text(text, value) == text
    try:
        strict_value = json.loads(text)
    except ValueError:
        return
    assert value == strict_value


@pytest.mark.parametrize(
    ("original_text", "extended_text"),
    [
        ('{"a": 1}', '{"a": 1, "b": [2]}'),
        ('{\n\t"a": 1 // one\n}', '{\n\t"a": 1, // one\n\t"b": [\n\t\t2\n\t]\n}'),
        ("{\n  a: 1,\n  /* end */\n}", '{\n  a: 1,\n  /* end */\n  "b": [\n    2\n  ],\n}'),
    ],
)
def test_rewrite_text_adds_and_removes_member_in_existing_style(original_text, extended_text):
    assert jsonc.rewrite_text(original_text, {"a": 1, "b": [2]}) == extended_text
    assert jsonc.rewrite_text(extended_text, {"a": 1}) == original_text


@pytest.mark.parametrize("text", ['{"a": 1 "b": 2}', '{"a": 1, "a": 2}', "{} x", "[" * 5000, "[,]"])
def test_loads_raises_when_text_is_invalid_or_ambiguous(text):
    with pytest.raises(json.JSONDecodeError):
        jsonc.loads(text)
