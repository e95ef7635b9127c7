"""`evox completion`."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from evox_git.cli.parser import COMMANDS

BASH_SCRIPT = """. ./script; COMP_WORDS=(evox "$@"); COMP_CWORD=$#; COMP_LINE="evox $*"
$(complete -p evox | sed -E 's/.*-F ([^ ]+).*/\\1/'); printf '%s\\n' "${COMPREPLY[@]}" """
# For each shell, a function that builds a command to print the completions of a partial line.
COMPLETION_COMMANDS = {
    "bash": lambda line: ["bash", "-c", BASH_SCRIPT, "bash", *line.split(" ")],
    "fish": lambda line: ["fish", "-c", f"source ./script; complete -C 'evox {line}'"],
}
EXPECTED_COMPLETIONS = {
    "harv": "harvest",
    "report --te": "--team",
    "member a": "add",
    "install cla": "claude-code",
    "timeline --kind hook": "hook-failure",
    "report --html scr": "script",
}


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish", "powershell"])
def test_completion_script_names_every_command(user, shell):
    script = user.run_json("completion", shell)["script"]
    assert [name for name in [*COMMANDS, "skip-evidence"] if name not in script] == []


@pytest.mark.skipif(sys.platform != "linux", reason="needs bash 4 or later")
@pytest.mark.parametrize("shell", COMPLETION_COMMANDS)
def test_shell_completes_commands_options_and_paths(user, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    Path("script").write_text(user.run("completion", shell).stdout, encoding="utf-8")
    for line, expected in EXPECTED_COMPLETIONS.items():
        completions = subprocess.check_output(COMPLETION_COMMANDS[shell](line), encoding="utf-8")
        assert completions.split()[:1] == [expected], line
