"""The interactive `evox review` command."""

import os
import sys

import pytest

from evox_git.cli import options
from tests.support.users import GENES, run_git


def test_review_exits_with_usage_error_when_stdin_is_not_a_terminal(user):
    user.deposit(approve=False)
    assert user.run("review").exit_code == 2


@pytest.mark.skipif(sys.platform == "win32", reason="requires a pseudo-terminal")
def test_review_applies_decisions_typed_at_terminal(user):
    gene_ids = [user.deposit(name, approve=False)["id"] for name in GENES]
    controller_fd, terminal_fd = os.openpty()
    # An invalid answer, an approval, a quarantine with its reason, and exit.
    os.write(controller_fd, b"what\na\nq\nIt hides the cause.\nx\n")

    process = user.start_process("review", stdin=terminal_fd, stdout=terminal_fd)
    _, stderr = process.communicate()
    os.close(controller_fd)
    os.close(terminal_fd)

    assert GENES["yaml"]["fix"] in stderr
    expected_states = ["approved", "quarantined", "pending"]
    assert user.get_gene_states() == dict(zip(gene_ids, expected_states, strict=True))


@pytest.mark.skipif(sys.platform == "win32", reason="requires a pseudo-terminal")
def test_review_pushes_one_branch_when_genes_are_edited_and_shared(team, monkeypatch):
    member = team.subscribe(team.add_member("member"))
    for name in GENES:
        member.deposit(name, approve=False)
    monkeypatch.setenv("GIT_EDITOR", "sed -i.orig 's/python -m pip install/uv add/'")
    controller_fd, terminal_fd = os.openpty()
    # Edit and share, share, approve privately, and confirm.
    os.write(controller_fd, b"e\nh\nh\na\ny\n")

    member.start_process("review", stdin=terminal_fd, stdout=terminal_fd).communicate()
    os.close(controller_fd)
    os.close(terminal_fd)

    (branch,) = run_git(team.remote, "branch", "--list", "evox/*").split()
    diff = run_git(team.remote, "diff", "main", branch)
    assert "uv add PyYAML" in diff
    assert GENES["locked"]["fix"] not in diff
    team.merge_branch(branch)
    assert list(team.maintainer.get_gene_states().values()) == ["approved", "approved"]


def test_review_prints_accept_command_when_join_request_waits(team, create_user, monkeypatch):
    create_user("newcomer").run_json("join", team.remote, "--name", "newcomer", "--yes")
    monkeypatch.setattr(options, "is_interactive", lambda: True)
    assert "evox member accept newcomer" in team.maintainer.run("review").stderr


def test_review_keeps_gene_when_edit_is_refused(user, monkeypatch):
    gene_id = user.deposit(approve=False)["id"]
    monkeypatch.setenv("GIT_EDITOR", "sed -i.orig 's/^fix:/repair:/'")
    monkeypatch.setattr(options, "is_interactive", lambda: True)
    assert "Continue editing?" in user.run("review", stdin="e\nn\na\n").stderr
    assert user.get_gene_states() == {gene_id: "approved"}
