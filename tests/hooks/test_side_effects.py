import pytest
from hypothesis import given
from hypothesis import strategies as st

from evox_git.hooks.side_effects import detect_side_effects
from evox_git.hosts.events import EventKind, HookEvent


def detect_command_effects(command):
    return detect_side_effects(
        HookEvent(EventKind.ACTION, tool="Bash", arguments={"command": command})
    )


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("ls -la && cat a | grep 'rm -rf' 2>/dev/null", ""),
        ("pytest -q 2>&1 | tail", ""),
        ("git log --grep push", ""),
        ("git add -A", ""),
        ("npm install --help", ""),
        ("echo 'a > b; rm c'", ""),
        ("# rm it later\nmake", ""),
        ("python3 - <<'EOF'\nrm = 1 > 2\nEOF", ""),
        ("evox deposit --fix 'Run rm -rf x'", ""),
        ("echo a>b", "write"),
        ("cat > notes <<EOF\ngit push\nEOF\nrm old", "write delete"),
        ("sed -i s/a/b/ file", "write"),
        ("sudo -n /bin/rm -rf dist", "delete"),
        ("find . -name '*.o' | xargs rm", "delete"),
        ("CI=1 timeout 60s npm ci", "install"),
        ("python3.12 -m pip install \\\n  requests", "install"),
        ("uv add httpx", "install"),
        ("git -C repo commit -m 'push it' && git push", "commit publish"),
        ('bash -lc "kubectl apply -f app.yaml"', "deploy"),
        ("uv run manage.py migrate", "data"),
        ("echo $(curl -s https://example.com)", "service"),
        ("Remove-Item build", "delete"),
    ],
)
def test_detect_side_effects_classifies_shell_command(command, expected):
    assert detect_command_effects(command) == expected.split()


@pytest.mark.parametrize(
    ("tool", "expected"),
    [
        ("Read", []),
        ("TodoWrite", []),
        ("Edit", ["write"]),
        ("write_file", ["write"]),
        ("apply_patch", ["write"]),
        ("mcp__chat__send_message", ["service"]),
        ("mcp__evox__deposit", []),
    ],
)
def test_detect_side_effects_classifies_tool_name(tool, expected):
    assert detect_side_effects(HookEvent(EventKind.ACTION, tool=tool)) == expected


@given(st.lists(st.sampled_from([*"'\"><&|;()`\\\n= #", "sh -c ", "<<A", "A", "ls", "2", "-m"])))
def test_detect_side_effects_returns_at_most_write_for_arbitrary_syntax(tokens):
    assert detect_command_effects("".join(tokens)) in ([], ["write"])
