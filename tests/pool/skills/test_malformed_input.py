"""Tests of the skill parsers and digests with generated or malformed input."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evox_git.errors import InputError
from evox_git.pool.skills.content import validate_layout
from evox_git.pool.skills.digests import hash_file, normalize_line_endings
from evox_git.pool.skills.document import parse_skill_document
from evox_git.skills.editing.content import rewrite_main_file
from evox_git.skills.editing.dependencies import find_unmet_dependencies

TOKENS = ["---\n", "name: a\n", "description: ", "metadata:", " b", ": ", "\n", "{", "}", "[", "]"]
TOKENS += ["&a ", "*a", "|\n", "  ", "'", "\t", "#", "\x85", "](", ")", "`", "license: "]
yaml_like_texts = st.lists(st.sampled_from(TOKENS) | st.text(max_size=2), max_size=12).map("".join)


@given(yaml_like_texts)
def test_parse_document_returns_description_or_raises_input_error(text):
    try:
        document = parse_skill_document(f"---\nname: a\ndescription: b{text}\n---\n".encode())
    except InputError:
        return

    assert document.frontmatter["description"].startswith("b")


@given(yaml_like_texts, yaml_like_texts)
def test_rewrite_main_file_returns_valid_skill_or_raises_input_error(description, content):
    try:
        files = rewrite_main_file({}, "a", description, content)
        document = parse_skill_document(files["SKILL.md"].data, "a")
        find_unmet_dependencies(files, ())
    except InputError:
        return

    assert document.frontmatter["description"]


@given(st.lists(st.sampled_from([b"a", b"\r", b"\n", b"\xff"])).map(b"".join))
def test_hash_file_ignores_line_endings(data):
    assert hash_file(data.replace(b"\n", b"\r\n")) == hash_file(data)
    assert hash_file(normalize_line_endings(data)) == hash_file(data)


@pytest.mark.parametrize(
    "paths",
    [
        ["../a"],
        ["/a"],
        ["a//b"],
        [".GIT/x"],
        ["GIT~1/x"],
        ["Lessons/a"],
        ["A/x", "a/y"],
        ["a", "a/b"],
    ],
    ids=" ".join,
)
def test_validate_layout_raises_when_paths_escape_or_collide(paths):
    with pytest.raises(InputError):
        validate_layout(dict.fromkeys(paths, 0))
