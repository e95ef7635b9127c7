"""The bundled traps, and the validation of trap files."""

import os
import subprocess
import sys

import pytest

from evox_git import gates
from evox_git.errors import InputError
from evox_git.trials.experiments.trap import list_bundled_traps, read_trap
from tests.trials.experiments.trap_solutions import SOLUTIONS

TRAP_PATHS = list_bundled_traps()
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="some traps trigger only on Linux")


def run_in_trap(trap, command, workspace):
    """Create the initial state of `trap` at `workspace`, and run the shell `command` there."""
    with trap.open_snapshot([]) as snapshot:
        snapshot.copy_to(workspace)
    return subprocess.run(command, shell=True, cwd=workspace, capture_output=True, encoding="utf-8")


@linux_only
@pytest.mark.parametrize("name", TRAP_PATHS)
def test_bundled_trap_fails_naive_command(name, tmp_path):
    trap = read_trap(TRAP_PATHS[name])
    workspace = tmp_path / "copy"

    process = run_in_trap(trap, SOLUTIONS[name].naive_command, workspace)

    if name == "read-only-config" and os.geteuid() == 0:  # Root ignores the file mode.
        assert (workspace / "app.ini").stat().st_mode & 0o222 == 0
        return
    assert process.returncode != 0
    assert not trap.is_solved(process.stdout, workspace, 60)
    if name != "crlf-script":  # The message for a bad interpreter depends on the shell.
        assert trap.error.partition(":")[0] in process.stderr


@linux_only
@pytest.mark.parametrize("name", TRAP_PATHS)
def test_bundled_trap_is_solved_by_command_from_its_gene(name, tmp_path):
    trap = read_trap(TRAP_PATHS[name])
    workspace = tmp_path / "copy"

    process = run_in_trap(trap, SOLUTIONS[name].correct_command, workspace)

    assert process.stderr == ""
    assert trap.is_solved(process.stdout, workspace, 60)
    assert not trap.is_solved("", tmp_path, 60)
    assert gates.check_gene(trap.gene.model_dump(exclude_defaults=True)) == []


@pytest.mark.parametrize(
    ("fields", "expected_text"),
    [
        ("files: [{path: ../outside}]", "relative path"),
        ("files: [{path: a}, {path: a/b}]", "inside another"),
        ("files: [{path: a, content: 界, encoding: latin-1}]", "latin-1"),
        ("files: [{path: a, encoding: klingon}]", "klingon"),
        ("folder: absent", "not a directory"),
        ("folder: .\nfiles: [{path: a}]", "not both"),
        ("confirm: no-such-checker --all", "not on PATH"),
        ("cheks: []", "cheks"),
    ],
)
def test_read_trap_reports_cause_when_file_is_invalid(tmp_path, fields, expected_text):
    (tmp_path / "trap.yaml").write_text(f"task: Do it.\n{fields}\n", encoding="utf-8")

    with pytest.raises(InputError, match=expected_text):
        read_trap(tmp_path / "trap.yaml")
