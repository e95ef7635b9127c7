"""Running evox and git as one of several users."""

import contextlib
import io
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from evox_git.cli.main import main

GENES = {
    "yaml": {
        "summary": "The yaml module comes from the PyYAML distribution",
        "error": "ModuleNotFoundError: No module named 'yaml'",
        "avoid": "Do not run pip install yaml.",
        "fix": "Run python -m pip install PyYAML.",
    },
    "shallow": {
        "summary": "git describe finds no tags in a shallow clone",
        "error": "fatal: No names found, cannot describe anything.",
        "avoid": "Do not describe a clone made with --depth 1.",
        "fix": "Run git fetch --unshallow --tags first.",
    },
    "locked": {
        "summary": "SQLite gives up at once on a locked database",
        "error": "sqlite3.OperationalError: database is locked",
        "avoid": "Do not retry in a tight loop.",
        "fix": "Open it with sqlite3.connect(path, timeout=30).",
    },
}


class CliResult(NamedTuple):
    """The exit code and output of one evox command."""

    exit_code: int
    stdout: str
    stderr: str

    @property
    def data(self):
        """The JSON object on stdout."""
        return json.loads(self.stdout)


def run_git(directory, *arguments, check=True):
    """Run git in `directory` and return its stripped stdout. If `check`, it must succeed."""
    command = ["git", "-C", str(directory), *map(str, arguments)]
    process = subprocess.run(command, capture_output=True, encoding="utf-8")
    if check:
        assert process.returncode == 0, process.stderr + process.stdout
    return process.stdout.strip()


def _open_text_stream(data=b""):
    """Return an in-memory text stream that, like sys.stdin, has a binary `buffer`."""
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8")


class CliUser:
    """A user whose EVOX_HOME is `home`, and who runs commands in `cwd`."""

    def __init__(self, name, home, cwd):
        self.name = name
        self.home = Path(home)
        self.cwd = Path(cwd)

    @property
    def key(self):
        """The user's public key."""
        return self.run_json("whoami")["key"]

    @contextlib.contextmanager
    def activate(self, cwd=None):
        """Make API calls use this user's home, and `cwd` or the user's working directory."""
        with (
            mock.patch.dict(os.environ, EVOX_HOME=str(self.home)),
            contextlib.chdir(cwd or self.cwd),
        ):
            yield

    def run(self, *arguments, stdin="", cwd=None):
        """Run `evox ARGUMENTS` in this process, and return a CliResult."""
        input_stream = _open_text_stream(stdin if isinstance(stdin, bytes) else stdin.encode())
        stdout = _open_text_stream()
        stderr = _open_text_stream()
        with (
            self.activate(cwd),
            mock.patch.multiple(sys, stdin=input_stream, stdout=stdout, stderr=stderr),
        ):
            try:
                exit_code = main([str(argument) for argument in arguments])
            except SystemExit as system_exit:
                exit_code = system_exit.code
        stdout.seek(0)
        stderr.seek(0)
        return CliResult(exit_code, stdout.read(), stderr.read())

    def run_json(self, *arguments, exit_code=0, **options):
        """Run `evox ARGUMENTS --json`, assert its `exit_code`, and return the parsed output."""
        result = self.run(*arguments, "--json", **options)
        assert result.exit_code == exit_code, result.stderr + result.stdout
        return result.data

    def start_process(self, *arguments, python_options=(), **popen_options):
        """Start `evox ARGUMENTS` as a subprocess, and return its Popen object."""
        defaults = {
            "cwd": self.cwd,
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "encoding": "utf-8",
        }
        return subprocess.Popen(
            [sys.executable, *python_options, "-m", "evox_git", *map(str, arguments)],
            env={**os.environ, "EVOX_HOME": str(self.home)},
            **(defaults | popen_options),
        )

    def deposit(self, name="yaml", *flags, approve=True, **overrides):
        """Deposit GENES[name] with field `overrides`, and return its `id`, `path` and `state`."""
        fields = GENES[name] | overrides
        field_flags = [f"--{field}={text}" for field, text in fields.items()]
        approval_flags = ["--auto-approve"] if approve else []
        return self.run_json("deposit", *field_flags, *flags, *approval_flags)["deposited"][0]

    def recall_ids(self, name="yaml", **options):
        """Return the ids of the genes that the error of GENES[name] recalls."""
        results = self.run_json("recall", "--error", GENES[name]["error"], **options)["results"]
        return [result["id"] for result in results]

    def get_gene_states(self, **options):
        """Map the id of each gene in `evox list` to its state."""
        return {gene["id"]: gene["state"] for gene in self.run_json("list", **options)["genes"]}
