"""Permissions, concurrency and storage errors, for both the event log and the state files."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from evox_git.journal import event_log, state
from evox_git.journal.storage import get_journal_path

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes and limits")


def run_python(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True)


@posix_only
def test_journal_files_are_private_when_umask_is_zero():
    previous_umask = os.umask(0)
    event_log.record_event("injection")
    state.record_hook_call("pi", "tool_call")
    os.umask(previous_umask)
    root = Path(get_journal_path())
    for path in [root, *root.rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600)


def test_concurrent_writers_lose_no_updates():
    code = """
import os
from evox_git.journal import event_log, state
event_log.MAX_SEGMENT_BYTES = 20_000
for number in range(200):
    assert event_log.record_event("injection", call=f"{os.getpid()}-{number}")
    with state.get_conversation_state("pi", "one") as values:
        values["count"] = values.get("count", 0) + 1
"""
    writers = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(6)]
    assert [writer.wait() for writer in writers] == [0] * 6
    problems = []
    assert len({event["call"] for event in event_log.read_events(problems=problems)}) == 1200
    assert problems == []
    assert len(event_log.list_segment_paths()) > 1
    assert state.get_conversation_state("pi", "one").read_values() == {"count": 1200}


def test_writes_fail_without_raising_when_home_is_not_writable(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("EVOX_HOME", str(tmp_path / "file" / "home"))
    assert not event_log.record_event("injection")
    state.record_hook_call("pi", "tool_call")
    state_file = state.get_conversation_state("pi", "one")
    with state_file as values:
        values["asked"] = True
    assert not state_file.is_saved


@posix_only
def test_writes_fail_without_raising_when_disk_is_full():
    code = """
import resource, signal
from evox_git.journal import event_log, state
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (60, 60))
state_file = state.get_topic_state("skills")
with state_file as values:
    values["long"] = "x" * 100
print([event_log.record_event("injection") for _ in range(3)], state_file.is_saved)
"""
    assert run_python(code) == "[True, False, False] False\n"


def test_writes_import_no_slow_modules_when_fields_are_labels():
    code = """
import sys
from evox_git.journal import event_log, state
event_log.record_event("injection", host="pi", genes=["a"])
state.record_hook_call("pi", "tool_call")
print(*sys.modules)
"""
    startup_modules = set(run_python("import sys; print(*sys.modules)").split())
    modules = set(run_python(code).split()) - startup_modules
    assert "evox_git.journal.event_log" in modules
    assert not modules & {"evox_git.gates", "typing", "pathlib", "hashlib", "dataclasses"}
