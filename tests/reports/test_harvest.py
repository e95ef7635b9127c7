import json
import shutil
from pathlib import Path
from unittest import mock

import pytest

from evox_git.journal.event_log import record_event
from tests.support.users import GENES

SAMPLE_DIRECTORY = Path(__file__).parents[1] / "data" / "transcripts"
TRANSCRIPT_DIRECTORIES = {
    "claude-code": ".claude/projects/-project",
    "codex": ".codex/sessions/2027/01/02",
    "pi": ".pi/agent/sessions/--project--",
}
YAML_ERROR = GENES["yaml"]["error"]
LOCKED_ERROR = GENES["locked"]["error"]


def record_failure(error, conversation, call_id="1", command="python app.py"):
    record_event(
        "error",
        text=error,
        tool="bash",
        command=command,
        host="pi",
        conversation=conversation,
        call=call_id,
    )


def list_errors(user, *options):
    return user.run_json("harvest", *options)["errors"]


def list_statuses(user, *options):
    return [error["status"] for error in list_errors(user, *options)]


@pytest.fixture
def installed_transcripts(monkeypatch):
    """Each host's sample transcript, in that host's default directory."""
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "PI_CODING_AGENT_DIR"):
        monkeypatch.delenv(name, raising=False)
    for host, directory in TRANSCRIPT_DIRECTORIES.items():
        (Path.home() / directory).mkdir(parents=True)
        shutil.copy(SAMPLE_DIRECTORY / f"{host}.jsonl", Path.home() / directory)


def test_harvest_groups_same_error_from_hosts_and_journal(user, installed_transcripts):
    header = json.loads((SAMPLE_DIRECTORY / "pi.jsonl").read_bytes().splitlines()[0])
    text = "FileNotFoundError: [Errno 2] No such file or directory: 'settings.ini'"
    record_failure(text, conversation=header["id"], call_id="call_1")
    (error,) = list_errors(user, "--days", 3660)
    assert error["count"] == 3
    assert error["hosts"] == list(TRANSCRIPT_DIRECTORIES)
    assert error["status"] == "overcome"
    assert error["worked"] == "cp settings.example settings.ini && python3 app.py"


def test_harvest_reports_unreadable_transcript(user, installed_transcripts):
    path = Path.home() / TRANSCRIPT_DIRECTORIES["pi"] / "invalid.jsonl"
    path.write_bytes(b"not json\n")
    result = user.run("harvest", "--days", 3660)
    assert result.exit_code == 0
    assert "settings.ini" in result.stdout
    assert f"{path} is not a Claude Code" in result.stderr
    assert user.run_json("harvest", path, exit_code=1)["error"]["code"] == "E_ARGS"


def test_harvest_rereads_transcript_only_when_it_changes(user, tmp_path):
    lines = (SAMPLE_DIRECTORY / "pi.jsonl").read_bytes().splitlines(keepends=True)
    path = tmp_path / "growing.jsonl"
    path.write_bytes(b"".join(lines[:8]))
    assert list_statuses(user, path) == ["unfixed"]
    with mock.patch("evox_git.hosts.transcripts.read_transcript", side_effect=AssertionError):
        assert list_statuses(user, path) == ["unfixed"]
    path.write_bytes(b"".join(lines))
    assert list_statuses(user, path) == ["overcome"]


def test_harvest_masks_secrets_in_transcript(user, tmp_path):
    token = "ghp_" + "aB3xK9mQ2wL7" + "pZ5vN8cR1tY6" + "hJ4dF0gS9eU2"
    text = (SAMPLE_DIRECTORY / "pi.jsonl").read_text(encoding="utf-8")
    path = tmp_path / "copy.jsonl"
    path.write_text(text.replace("app.py", f"app.py {token}"), encoding="utf-8")
    output = user.run("harvest", path.name, "--json").stdout
    assert "settings.ini" in output
    assert token[8:] not in output


def test_harvest_sorts_by_conversation_count(user):
    for call_id in "123":
        record_failure(LOCKED_ERROR, "a", call_id)
    for conversation in "bc":
        record_failure(GENES["shallow"]["error"], conversation, command="git describe")
    record_failure("cat: notes.txt: No such file or directory", "d", command="cat notes.txt")
    counts = [(error["conversations"], error["count"]) for error in list_errors(user)]
    assert counts == [(2, 2), (1, 3)]
    assert user.run_json("harvest", "--last", 1)["more"]
    assert list_statuses(user, "--all") == ["unfixed", "unfixed", "trivial"]


def test_harvest_lists_error_with_gene_only_when_it_recurs_unfixed(user):
    gene_id = user.deposit("yaml")["id"]
    record_failure(YAML_ERROR, "a")
    assert list_errors(user) == []
    record_failure(YAML_ERROR, "b")
    (error,) = list_errors(user)
    assert error["status"] == "recurring"
    assert error["gene"] == gene_id
    record_event("fix", conversation="b", call="1", command="pip install PyYAML")
    assert list_errors(user) == []


def test_harvest_lists_done_but_not_dismissed_error_when_both_recur(user):
    record_failure(YAML_ERROR, "a")
    record_failure(LOCKED_ERROR, "a", call_id="2")
    ids = {error["summary"]: error["id"] for error in list_errors(user)}
    user.run_json("harvest", "--done", ids[YAML_ERROR][:5], "--done", ids[LOCKED_ERROR])
    user.run_json("harvest", "--dismiss", ids[LOCKED_ERROR])
    assert list_errors(user) == []
    record_failure(YAML_ERROR, "b")
    record_failure(LOCKED_ERROR, "b", call_id="2")
    assert [error["id"] for error in list_errors(user)] == [ids[YAML_ERROR]]
    user.run_json("harvest", "--reopen", ids[LOCKED_ERROR])
    assert len(list_errors(user)) == 2
    assert user.run_json("harvest", "--done", "zz", exit_code=1)["error"]["code"] == "E_NOTFOUND"


def test_deposit_accepts_harvest_draft_only_when_placeholders_are_replaced(user):
    (error,) = list_errors(user, SAMPLE_DIRECTORY)
    path = Path(user.run_json("harvest", SAMPLE_DIRECTORY, "--draft", error["id"])["path"])
    assert user.run("deposit", path).exit_code == 1
    gene = error["draft"] | {"avoid": "Do not run it bare.", "fix": f"Run `{error['worked']}`."}
    path.write_text(json.dumps(gene), encoding="utf-8")
    user.run_json("deposit", path)
    assert list_errors(user, SAMPLE_DIRECTORY) == []
