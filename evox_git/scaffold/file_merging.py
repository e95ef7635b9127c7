"""Merge a template file into an existing file of a repository, preserving its lines."""

import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

PRE_COMMIT_CONFIG_PATH = ".pre-commit-config.yaml"
GITLAB_CI_PATH = ".gitlab-ci.yml"
# In the order in which GitHub searches for them.
CODEOWNERS_PATHS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_APPENDABLE_PATHS = (*CODEOWNERS_PATHS, ".gitignore", ".gitattributes", GITLAB_CI_PATH)
_REPOS_KEY = re.compile(
    r"(?:^|(?<=\ufeff))repos:(?: *\[ *\])?(?P<comment>[ \t]+#.*)?[ \t\r]*(?:\n|\Z)", re.M
)
_LIST_ITEM = re.compile(r"^(?P<indent> *)-", re.M)
_TEMPLATE_INDENT = "  "


def merge_file(path: str, existing_text: str, template_text: str) -> str | None:
    """Return `existing_text` with `template_text` merged in, or None if that is not safe."""
    if "\0" in existing_text:  # UTF-16, which UTF-8 lines would corrupt
        return None
    newline = "\r\n" if "\r\n" in existing_text else "\n"
    if path == PRE_COMMIT_CONFIG_PATH:
        return _merge_pre_commit_config(existing_text, template_text, newline)
    if path not in _APPENDABLE_PATHS:
        return None
    merged_text = _append_block(existing_text, template_text, newline)
    if path == GITLAB_CI_PATH:
        expected_keys = load_mapping(existing_text).keys() | load_mapping(template_text).keys()
        if load_mapping(merged_text).keys() != expected_keys:
            return None
    return merged_text


def _append_block(existing_text: str, block: str, newline: str) -> str:
    """Return `existing_text`, a blank line and `block`."""
    block = block.replace("\n", newline)
    if not existing_text:
        return block
    if not existing_text.endswith("\n"):
        existing_text += newline
    return existing_text + newline + block


def _merge_pre_commit_config(existing_text: str, template_text: str, newline: str) -> str | None:
    """Insert the template's item at the start of `repos`, which avoids parsing the other items."""
    repos_key = _REPOS_KEY.search(existing_text)
    if not repos_key:
        return None
    lines = ["repos:" + (repos_key["comment"] or "").rstrip()]
    lines += indent_repo_item(template_text.splitlines(), existing_text)
    block = newline.join(lines) + newline
    merged_text = existing_text[: repos_key.start()] + block + existing_text[repos_key.end() :]
    if _count_repos(merged_text) != _count_repos(existing_text) + 1:
        return None
    return merged_text


def indent_repo_item(template_lines: list[str], config_text: str) -> list[str]:
    """Return the template's item of `repos`, indented like the items in `config_text`."""
    repos_key = _REPOS_KEY.search(config_text)
    first_item = repos_key and _LIST_ITEM.search(config_text, repos_key.end())
    indent = first_item["indent"] if first_item else _TEMPLATE_INDENT
    return [
        indent + line.removeprefix(_TEMPLATE_INDENT)
        for line in template_lines
        if line.startswith(_TEMPLATE_INDENT)
    ]


def _count_repos(config_text: str) -> int:
    return len(load_mapping(config_text).get("repos") or ())


def load_mapping(text: str) -> dict[str, Any]:
    """Parse `text`, which may use anchors and tags. Return {} if it is not a YAML mapping."""
    try:
        document = YAML(typ="base").load(text.encode(errors="replace"))
    except YAMLError:
        return {}
    return document if isinstance(document, dict) else {}
