import pytest

from evox_git.scope.commands import has_arguments, list_invocations, parse_command_trigger
from evox_git.text.shell import parse_command_line


@pytest.mark.parametrize(
    ("trigger", "command_line", "expected"),
    [
        ("git push --force", "git push --force origin main", True),
        ("git push --force", "cd app && git -C . push origin main --force", True),
        ("git push --force", "git push --force-with-lease", False),
        ("git push --force", "git push origin main", False),
        ("git push --force", "echo git push --force", False),
        ("git push", "git stash push", False),
        ("git push", "git commit -m push", False),
        ("alembic upgrade", "uv run alembic upgrade head", True),
        ("pip install", ".venv/bin/python3 -m pip install x", True),
        ("sudo pip install", "pip install x", False),
        ("sudo pip install", "sudo pip install x", True),
        ("rm -rf", "rm -f -r build", True),
        ("rm -rf", "rm -f a", False),
    ],
)
def test_command_trigger_matches_program_operands_and_options(trigger, command_line, expected):
    program, *expected_arguments = parse_command_trigger(trigger)
    matches = [
        name == program and has_arguments(arguments, expected_arguments)
        for command in parse_command_line(command_line)
        for name, arguments in list_invocations(command)
    ]
    assert any(matches) == expected
