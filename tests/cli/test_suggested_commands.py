"""Every evox command that the source, the pool template or the docs suggest is accepted."""

import ast
import re
import shlex
from functools import cache
from pathlib import Path

import pytest

from evox_git.cli.parser import COMMANDS, build_command_parser
from evox_git.errors import UsageError

ROOT = Path(__file__).parents[2]
# Stands for a value that a message interpolates, or that the user supplies.
PLACEHOLDER = "VALUE"
SUGGESTION = re.compile(r"`evox ([a-z][^`\n]*)`|^evox ([a-z][^`\n]*)$")
# A placeholder is not a valid choice or number.
PLACEHOLDER_ERROR = re.compile(r"invalid (\w+ value|choice): '((value)+|host|[A-Z_]+)'")
# Text can name a command or an option without its operands, unless it interpolates one of them.
MISSING_OPERAND_ERROR = re.compile(r"(are|is) required|expected (one|at least one) argument")
get_parser = cache(build_command_parser)


def list_message_texts(path):
    """Return the strings in the Python file `path`, with a placeholder for each variable."""
    source = path.read_bytes()
    module = ast.parse(source if b"evox " in source else "")
    constants = {
        ast.unparse(node.targets[0]): str(node.value.value)
        for node in module.body
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
    }

    def format_part(part):
        if isinstance(part, ast.Constant):
            return part.value
        return constants.get(ast.unparse(part.value), PLACEHOLDER)

    texts = []
    parts = set()
    for node in ast.walk(module):
        if isinstance(node, ast.JoinedStr):
            parts.update(node.values)
            texts.append("".join(map(format_part, node.values)))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in parts:
            texts.append(node.value)
    return texts


def list_suggestions():
    texts = [
        text for path in (ROOT / "evox_git").rglob("*.py") for text in list_message_texts(path)
    ]
    pages = [
        ROOT / "README.md",
        *(ROOT / "docs").glob("*.md"),
        *(ROOT / "pool-template").glob("*.md"),
    ]
    matches = [match for text in texts for match in SUGGESTION.finditer(text)]
    # A bare string is a command only if it starts with one, unlike "evox has a bug".
    suggestions = {m[1] or m[2] for m in matches if m[1] or m[2].split()[0] in COMMANDS}
    for page in pages:
        suggestions.update(re.findall(r"`evox ([a-z][^`\n]*)`", page.read_text(encoding="utf-8")))
    return sorted(suggestions)


def find_usage_error(suggestion):
    """Return why the parser rejects `suggestion`, or None."""
    # Remove the notation of a synopsis: alternatives, optional parts and repetition.
    command = re.sub(r"\\?\|[\w.-]+|[\[\]]|\.\.\.", "", suggestion.split(" && ")[0])
    name, *arguments = shlex.split(re.sub(r"<%=.*?%>", PLACEHOLDER, command))
    if name in ("hook", "run") or "--help" in arguments:
        return None
    try:
        get_parser(name).parse_args(arguments)
    except UsageError as error:
        is_mention = PLACEHOLDER not in suggestion and MISSING_OPERAND_ERROR.search(error.cause)
        return None if is_mention or PLACEHOLDER_ERROR.search(error.cause) else error.cause
    return None


def test_parser_accepts_every_suggested_command():
    suggestions = list_suggestions()
    assert "starter" in suggestions
    errors = {text: error for text in suggestions if (error := find_usage_error(text))}
    assert errors == {}


@pytest.mark.parametrize(
    "suggestion", ["recal", "skill synk", "list --state wrong", "quarantine VALUE"]
)
def test_find_usage_error_detects_invalid_suggestion(suggestion):
    assert find_usage_error(suggestion)
