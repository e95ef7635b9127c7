"""Each test causes a problem, checks that `evox doctor` reports it, and applies its remedy."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from evox_git.exchange import schedule
from evox_git.journal import event_log
from evox_git.recall import embedding_model
from evox_git.records.keys import create_key_file

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes and commands")


@pytest.fixture(autouse=True)
def disable_semantic_recall(monkeypatch):
    monkeypatch.setattr(embedding_model, "is_enabled", lambda: False)


def get_diagnostics(user):
    """Run `evox doctor`, check its exit code, and return its diagnostics by rule."""
    result = user.run("doctor", "--json")
    diagnostics = result.data["faults"]
    has_error = any(diagnostic["level"] == "error" for diagnostic in diagnostics)
    assert result.exit_code == (1 if has_error else 0)
    return {diagnostic["rule"]: diagnostic for diagnostic in diagnostics}


def get_remedy_arguments(diagnostic):
    """Return the arguments of the evox command that is the remedy of `diagnostic`."""
    return shlex.split(diagnostic["mend"])[1:]


def assert_remedy_fixes(user, rule, **placeholders):
    """Run the remedy of `rule` with values for its `placeholders`, and check that it works."""
    remedy = get_diagnostics(user)[rule]["mend"]
    program, *arguments = [placeholders.get(word, word) for word in shlex.split(remedy)]
    if program == "evox":
        user.run_json(*arguments)
    else:
        subprocess.run([program, *arguments], check=True)
    assert rule not in get_diagnostics(user)


def run_claude_code_hook(user, payload):
    user.start_process("hook", "claude-code", stdin=subprocess.PIPE).communicate(payload)


def test_doctor_warns_without_creating_key_when_user_is_new(user):
    assert get_diagnostics(user).keys() == {"no-genes", "no-host"}
    assert user.run("doctor", "--strict").exit_code == 1
    assert user.run_json("info")["key"] is None
    assert not (user.home / "keys").exists()


@posix_only
def test_doctor_reports_key_and_journal_when_readable_by_others(user):
    user.deposit()
    Path(user.run_json("info")["key_file"]).chmod(0o644)
    assert_remedy_fixes(user, "key-mode")
    Path(event_log.list_segment_paths()[0]).chmod(0o644)
    assert_remedy_fixes(user, "journal-mode")


@posix_only
@pytest.mark.parametrize("content", ["{", '{"pools": {"team": 1}}'])
def test_doctor_skips_pool_check_when_settings_are_invalid(user, content):
    user.home.mkdir(parents=True)
    (user.home / "settings.json").write_text(content, encoding="utf-8")
    assert user.run_json("doctor", exit_code=1)["checks"]["pools"] == "skipped"
    assert_remedy_fixes(user, "bad-settings")


@posix_only
def test_doctor_reports_default_key_when_corrupt_or_missing(user):
    user.deposit()
    key_file = Path(user.run_json("info")["key_file"])
    key_file.write_bytes(b"not a key")
    assert "bad-key" in get_diagnostics(user)
    assert user.run_json("info")["warnings"]

    key_file.unlink()
    assert_remedy_fixes(user, "key-lost")
    user.deposit()


def test_doctor_reports_configured_key_when_missing(user):
    user.deposit()
    create_key_file("other-key")
    user.run_json("config", "--signing-key", "other-key")
    Path("other-key").unlink()
    assert_remedy_fixes(user, "bad-key")


def test_doctor_reports_missing_git_and_unwritable_home(user, monkeypatch):
    user.home.parent.mkdir()
    user.home.touch()
    monkeypatch.setenv("PATH", "")
    assert {"no-git", "not-writable"} <= get_diagnostics(user).keys()


def test_doctor_reports_model_when_not_downloaded(user, monkeypatch):
    monkeypatch.setattr(embedding_model, "is_enabled", lambda: True)
    monkeypatch.setattr(embedding_model, "find_model_directory", lambda: None)
    assert get_diagnostics(user)["no-model"]["mend"] == "evox semantic"


def test_doctor_reports_model_when_its_directory_has_none(user, monkeypatch, tmp_path):
    monkeypatch.setenv(embedding_model.ENVIRONMENT_VARIABLE, str(tmp_path))
    assert "bad-model" in get_diagnostics(user)


def test_doctor_reports_trust_and_membership_of_pool(user, pool, create_user):
    colleague = create_user("colleague")
    colleague.cwd = pool
    assert_remedy_fixes(colleague, "pool-not-trusted")
    assert "not-a-member" in get_diagnostics(colleague)

    assert_remedy_fixes(user, "one-maintainer-key", NAME="colleague", KEY=colleague.key)
    assert "not-a-member" not in get_diagnostics(colleague)


def test_doctor_reports_pool_when_moved(user, pool):
    user.cwd = pool.parent
    pool.rename(pool.with_name("moved"))
    assert_remedy_fixes(user, "pool-gone")


def test_doctor_reports_gene_file_when_modified(user, pool):
    path = Path(user.deposit("yaml", "--shareable")["path"])
    assert "rejected-files" not in get_diagnostics(user)

    path.write_bytes(path.read_bytes().replace(b"PyYAML.", b"PyYAMl."))
    diagnostic = get_diagnostics(user)["rejected-files"]
    assert path.name in diagnostic["message"]
    assert path.name in user.run(*get_remedy_arguments(diagnostic)).stdout


def test_doctor_reports_pool_when_initial_link_is_replaced(user, pool, create_user):
    user.deposit("yaml", "--shareable")
    create_user("other-user").run_json("init", "other")
    shutil.copy(pool.with_name("other") / "trust" / "0001.yaml", pool / "trust")
    assert "pool-replaced" in get_diagnostics(user)
    assert user.run_json("info")["pools"][0]["fault"]


def test_doctor_reports_pull_failures_until_one_succeeds(user):
    for _ in range(schedule.BACKOFF_FAILURE_COUNT):
        schedule.record_pull_outcome(is_reachable=False)
    assert "pulls-failing" in get_diagnostics(user)
    schedule.record_pull_outcome(is_reachable=True)
    assert "pulls-failing" not in get_diagnostics(user)


def test_doctor_reports_gene_when_pending_or_negated_twice(user):
    gene_id = user.deposit(approve=False)["id"]
    assert gene_id[:12] in get_diagnostics(user)["pending-genes"]["message"]
    assert user.run_json("info")["genes"]["pending"] == 1

    user.run_json("approve", gene_id, "--skip-evidence")
    user.run_json("negate", gene_id)
    assert get_diagnostics(user).keys() == {"no-host"}

    user.run_json("negate", gene_id)
    assert_remedy_fixes(user, "often-negated")


def test_doctor_reports_gene_when_signal_cannot_match(user):
    gene_id = user.deposit("locked", signals="database is locked,busy|timeout")["id"]
    diagnostic = get_diagnostics(user)["never-matching"]
    assert gene_id[:12] in diagnostic["message"]
    assert "busy|timeout" in user.run(*get_remedy_arguments(diagnostic)).stdout


def test_doctor_reports_host_until_installed_and_hook_is_called(user):
    (Path.home() / ".claude").mkdir()
    assert_remedy_fixes(user, "host-not-wired")
    assert "never called a hook" in get_diagnostics(user)["host-silent"]["message"]

    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": "Tidy up"}
    run_claude_code_hook(user, json.dumps(payload))
    assert get_diagnostics(user).keys() == {"no-genes"}
    assert "last hook call" in user.run("info").stdout


def test_doctor_reports_host_when_hook_entry_is_removed(user):
    user.run_json("install", "claude-code", "--yes")
    settings_file = Path.home() / ".claude" / "settings.json"
    settings = json.loads(settings_file.read_bytes())
    del settings["hooks"]["Stop"]
    settings_file.write_text(json.dumps(settings), encoding="utf-8")
    assert_remedy_fixes(user, "host-broken")


def test_doctor_reports_hook_failures(user):
    run_claude_code_hook(user, "{not json")
    arguments = get_remedy_arguments(get_diagnostics(user)["hook-failures"])
    assert len(user.run_json(*arguments)["events"]) == 1


@posix_only
def test_doctor_reports_journal_when_corrupt(user):
    event_log.record_event(event_log.JournalEventKind.INJECTION)
    Path(event_log.list_segment_paths()[0]).write_bytes(b"\0" * 100)
    assert_remedy_fixes(user, "journal-damaged")
