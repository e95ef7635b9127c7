"""The evox commands in the tables of docs/migrating.md."""

import re
import shlex
from pathlib import Path

from evox_git.cli.parser import build_command_parser

PAGE = Path(__file__).parents[2] / "docs" / "migrating.md"


def test_parser_accepts_every_documented_command():
    rows = [line for line in PAGE.read_text(encoding="utf-8").splitlines() if line.startswith("|")]
    commands = re.findall(r"`evox ([^`]+)(?<!--help)`", "\n".join(rows))
    assert commands
    for command in commands:
        name, *arguments = shlex.split(command)
        build_command_parser(name).parse_args(arguments)  # raises UsageError if they are invalid
