"""Fixtures for the tests that run agents."""

import shlex
import sys
import textwrap

import pytest

SCRIPT_HEADER = """
import os, sys
prompt = sys.stdin.buffer.read().decode()
purpose = os.environ.get("EVOX_PURPOSE")
"""


@pytest.fixture
def create_command(tmp_path):
    """A function that saves Python source as programs/N.py and returns the command that runs it.

    The source can use `os`, `sys`, `prompt` and `purpose`.
    """
    directory = tmp_path / "programs"
    directory.mkdir()

    def create_command(source):
        script_index = len(list(directory.iterdir()))
        script_path = directory / f"{script_index}.py"
        script_path.write_text(SCRIPT_HEADER + textwrap.dedent(source), encoding="utf-8")
        return shlex.join([sys.executable, "-S", str(script_path)])

    return create_command
