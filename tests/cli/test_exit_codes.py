"""The exit codes and error codes of failing commands."""

import pytest


@pytest.mark.parametrize(
    ("arguments", "exit_code", "error_code"),
    [
        (["recal"], 2, "E_USAGE"),
        (["deposit"], 2, "E_USAGE"),
        (["quarantine", "abc"], 2, "E_USAGE"),
        (["show", "abc"], 1, "E_NOTFOUND"),
        (["list", "--pool", "nowhere"], 1, "E_NOTFOUND"),
    ],
)
def test_command_reports_error_code_when_it_fails(user, arguments, exit_code, error_code):
    result = user.run(*arguments, "--json")
    assert result.exit_code == exit_code
    assert result.data["error"]["code"] == error_code
    assert result.stderr.startswith(error_code)
