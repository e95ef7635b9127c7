"""What `recall`, `show`, `list` and `timeline` print for a person, and how they take input."""

import io
import re
import sys

import pytest

from evox_git.cli.terminal import TerminalFormatter
from tests.support.users import GENES

EVOX = (sys.executable, "-m", "evox_git")
ERROR, FIX = GENES["yaml"]["error"], GENES["yaml"]["fix"]


@pytest.mark.parametrize("no_color", ["", "1"])
def test_recall_prints_no_markup_and_follows_no_color_on_terminal(user, terminal, no_color):
    gene = user.deposit()
    output = terminal(user, *EVOX, "recall", ERROR, NO_COLOR=no_color).read_until(gene["id"][:12])
    assert FIX in output
    assert "<evox-" not in output
    assert ("\x1b[" in output) == (not no_color)


def test_list_shows_date_and_hits_on_terminal(user, terminal):
    gene = user.deposit()
    user.run_json("hit", gene["id"])
    output = terminal(user, *EVOX, "list", NO_COLOR="1").read_until("PyYAML")
    assert re.search(rf"{gene['id'][:12]}  approved +\d{{4}}-\d\d-\d\d +1  personal", output)


def test_show_labels_fields_on_terminal(user, terminal):
    gene = user.deposit()
    output = terminal(user, *EVOX, "show", gene["id"], NO_COLOR="1").read_until("History")
    assert re.search(rf"  Fix +{re.escape(FIX)}", output)


def test_format_field_escapes_control_characters_and_indents_lines():
    text = TerminalFormatter(io.StringIO()).format_field("Fix", "one\x1b[2J\nAvoid  two")
    assert text == "  Fix    one\\u001b[2J\n         Avoid  two"


@pytest.mark.parametrize(
    ("arguments", "stdin"), [([ERROR], ""), (ERROR.split(), ""), ([], f"Traceback:\n{ERROR}\n")]
)
def test_recall_keeps_agent_markup_when_text_is_positional_or_piped(user, arguments, stdin):
    user.deposit()
    expected = user.run("recall", "--error", ERROR).stdout
    assert f"FIX: {FIX}" in expected
    assert user.run("recall", *arguments, stdin=stdin).stdout == expected


@pytest.mark.parametrize("arguments", [[], ["--error", "No", "module"]])
def test_recall_is_usage_error_when_text_is_missing_or_ambiguous(user, arguments):
    assert user.run("recall", *arguments).exit_code == 2


def test_list_returns_only_matches_when_search_is_given(user):
    user.deposit()
    gene = user.deposit("locked")
    genes = user.run_json("list", "--search", "TIMEOUT sqlite")["genes"]
    assert [row["id"] for row in genes] == [gene["id"]]


def test_timeline_lists_decisions_in_order(user):
    gene = user.deposit()
    user.run_json("quarantine", gene["id"], "--reason", "It is wrong.")
    events = user.run_json("timeline", "--kind", "decision")["events"]
    assert [(event["verb"], event["genes"]) for event in events] == [
        ("approve", [gene["id"]]),
        ("quarantine", [gene["id"]]),
    ]
    assert "It is wrong." in user.run("timeline").stdout


@pytest.mark.parametrize(
    ("arguments", "suggestion"), [(["recal"], "`recall`"), (["skill", "synk"], "'sync'")]
)
def test_usage_error_suggests_nearest_command_when_mistyped(user, arguments, suggestion):
    cause_and_step = user.run(*arguments).stderr.partition("(choose from")[0]
    assert suggestion in cause_and_step
