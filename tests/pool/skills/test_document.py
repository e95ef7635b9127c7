"""Tests of the SKILL.md parser."""

import pytest

from evox_git.errors import InputError
from evox_git.pool.skills.document import adds_capabilities, parse_skill_document


def build_document(fields):
    return f"---\nname: ship\n{fields}\n---\nRun it.\n".encode()


@pytest.mark.parametrize(
    ("value", "expected_description"),
    [
        ("Ship it: tag, then push.", "Ship it: tag, then push."),
        ("Ship it:\n  tag first.", "Ship it: tag first."),
        ("`ship` a release.", "`ship` a release."),
        ('"Ship" a release.', '"Ship" a release.'),
        (">-\n  Ship it:\n  tag first.", "Ship it: tag first."),
    ],
)
@pytest.mark.parametrize("line_ending", [b"\n", b"\r\n"])
def test_parse_document_reads_description(value, expected_description, line_ending):
    data = build_document(f"description: {value}").replace(b"\n", line_ending)

    assert parse_skill_document(data, "ship").frontmatter["description"] == expected_description


@pytest.mark.parametrize(
    ("fields", "expected_field", "expected_line"),
    [
        ("license: MIT\ndescription:", "description", 4),
        ("description: a: b\ndescription: c", "description", 4),
        ("description: a\nhooks:\n  b: c\n d: e", "hooks", 6),
    ],
)
def test_parse_document_names_field_and_line_when_invalid(fields, expected_field, expected_line):
    with pytest.raises(InputError, match=f"`{expected_field}`") as raised:
        parse_skill_document(build_document(fields))

    assert raised.value.line == expected_line


@pytest.mark.parametrize(
    ("old_fields", "new_fields", "expected"),
    [
        ("", "hooks:\n  Stop:\n    - command: make", True),
        ("allowed-tools:\n- Read", "allowed-tools:\n- Read\n- Bash", True),
        ("disable-model-invocation: true", "", True),
        ("", "disable-model-invocation: true\nargument-hint: [tag]", False),
        ("hooks:\n  Stop: make", "hooks:\n  Stop: make\nlicense: MIT", False),
    ],
)
def test_adds_capabilities_detects_tools_hooks_and_invocation(old_fields, new_fields, expected):
    assert adds_capabilities(build_document(old_fields), build_document(new_fields)) == expected
