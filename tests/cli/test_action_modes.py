"""The Action's recall mode, in this process. test_action.py runs it under act."""

import os
from unittest import mock

import pytest
from markdown_it import MarkdownIt

from evox_git.cli import action_modes
from tests.support.users import GENES

MODULE_NAMES = "yaml cv2 sklearn bs4 dateutil dotenv serial magic fitz jwt docx skimage"


@pytest.fixture
def run_recall(team, user, tmp_path, capsys):
    """A function that recalls for a log in a shallow clone: exit code, stdout and summary."""

    def run_mode(log_content):
        team.clone_pool(user, "--depth=1")
        if log_content is not None:
            (user.cwd / "job.log").write_bytes(log_content)
        summary_path = tmp_path / "summary.md"
        summary_path.touch()
        inputs = {"INPUT_MODE": "recall", "INPUT_LOG": "job.log"}
        with (
            user.activate(),
            mock.patch.dict(os.environ, inputs, GITHUB_STEP_SUMMARY=str(summary_path)),
        ):
            exit_code = action_modes.main()
        return exit_code, capsys.readouterr().out, summary_path.read_text(encoding="utf-8")

    return run_mode


@pytest.mark.slow
def test_recall_puts_every_fix_in_summary_when_annotations_exceed_limit(team, run_recall):
    errors = [f"ModuleNotFoundError: No module named '{name}'" for name in MODULE_NAMES.split()]
    for name, error in zip(MODULE_NAMES.split(), errors, strict=True):
        fix = f"Run pip install {name}-dist."
        team.maintainer.deposit(
            "yaml", "--shareable", summary=f"Install {name}", error=error, fix=fix
        )
    team.push()
    _, stdout, summary = run_recall("\n".join(errors).encode())
    assert stdout.count("::notice ") == 10
    assert "3 more known fixes" in stdout
    assert summary.count("Fix: Run pip install") == len(errors)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_recall_escapes_fix_and_ignores_personal_pool(
    team, user, run_recall, encoding, monkeypatch
):
    monkeypatch.setattr(action_modes, "MAX_LOG_BYTES", 999)
    user.deposit("locked")
    team.publish_gene(fix="Run pip install PyYAML.\n```\n::error::forged <b>bold</b>")
    log = "Collecting\r\n" * 200 + f"{GENES['locked']['error']}\r\n{GENES['yaml']['error']}\r\n"
    exit_code, stdout, summary = run_recall(log.encode(encoding))
    [annotation] = stdout.splitlines()
    assert exit_code == 0
    assert annotation.startswith("::notice title=Known fix%3A The yaml module")
    assert "&lt;b&gt;bold" in MarkdownIt().render(summary)


@pytest.mark.slow
def test_recall_names_input_when_log_is_missing(run_recall):
    exit_code, stdout, _ = run_recall(None)
    assert exit_code == 1
    assert "log=job.log cannot be read" in stdout
