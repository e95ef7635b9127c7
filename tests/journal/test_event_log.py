import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evox_git.journal import event_log, storage
from evox_git.journal.event_log import list_segment_paths, read_events, record_event, sanitize_text
from evox_git.journal.state import read_last_hook_calls

TOKEN = "ghp_" + "aB3xK9mQ2wL7" + "pZ5vN8cR1tY6" + "hJ4dF0gS9eU2"


def read_segments():
    return "".join(Path(path).read_text(encoding="utf-8") for path in list_segment_paths())


def test_read_events_filters_by_kind_and_time_in_either_order():
    record_event("prompt", text="first", host=None)
    record_event("injection", genes=["a", "b"])
    record_event("prompt", text="第二\u2028line \ud800")
    assert [event["text"] for event in read_events("prompt")] == ["first", "第二\u2028line ?"]
    assert next(read_events()).keys() == {"kind", "at", "text"}
    assert next(read_events(newest_first=True))["text"].startswith("第二")
    assert list(read_events(since=2**33)) == []


def test_journal_readers_create_no_files_when_journal_is_missing():
    assert list(read_events()) == []
    assert read_last_hook_calls() == {}
    assert not os.path.exists(storage.get_journal_path())


def test_record_event_masks_every_free_text_field():
    record_event("error", text=f"401 {TOKEN}", command=f"x {TOKEN}", other=[TOKEN])
    assert TOKEN[8:] not in read_segments()
    assert "401" in read_segments()


@pytest.mark.parametrize("boundary", [998, 4998, -998, -4998])
def test_sanitize_text_leaves_no_part_of_secret_when_it_spans_truncation_boundary(boundary):
    filler = "word " * 4000
    for offset in range(boundary - 45, boundary + 45, 7):
        sanitized = sanitize_text(f"{filler[:offset]} {TOKEN} {filler[offset:]}")
        assert len(sanitized) <= event_log.MAX_TEXT_LENGTH
        assert not any(TOKEN[start : start + 6] in sanitized for start in range(4, 34))


def test_sanitize_text_keeps_both_ends_when_text_is_long():
    sanitized = sanitize_text("opening\n" + "noise\n" * 2_000_000 + "Error: closing")
    assert sanitized.startswith("opening")
    assert sanitized.endswith("Error: closing")


def test_record_event_removes_oldest_segment_when_log_is_full(monkeypatch):
    monkeypatch.setattr(event_log, "MAX_SEGMENT_BYTES", 500)
    for number in range(400):
        assert record_event("injection", number=number)
    numbers = [event["number"] for event in read_events()]
    assert len(list_segment_paths()) == event_log.MAX_SEGMENTS
    assert numbers == list(range(numbers[0], 400))
    assert len(read_segments()) < event_log.MAX_SEGMENTS * 600


def test_record_event_starts_new_segment_when_lock_times_out(monkeypatch):
    monkeypatch.setattr(storage, "LOCK_TIMEOUT_SECONDS", 0.01)
    record_event("injection")
    with storage.open_locked(list_segment_paths()[0]):
        assert record_event("injection")
    assert len(list(read_events())) == 2
    assert len(list_segment_paths()) == 2


def test_read_events_skips_only_partial_line():
    record_event("injection", call="before")
    (path,) = list_segment_paths()
    with open(path, "ab") as file:
        file.write(b'{"kind":"injection","at":17\xff')
    record_event("injection", call="after")
    problems = []
    assert [event["call"] for event in read_events(problems=problems)] == ["before", "after"]
    assert problems == [f"{path}:2: not an event"]


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.binary().filter(lambda content: content.strip(b"\r\n"))
    | st.sampled_from(['"at":"x"', '"at":1e99', '"at":1,"text":5', '"at":1,"genes":"a"']).map(
        lambda fields: f'{{"kind":"error",{fields}}}'.encode()
    )
)
def test_read_events_reports_problem_when_content_is_invalid(content):
    record_event("injection")
    Path(list_segment_paths()[0]).write_bytes(content)
    problems = []
    assert list(read_events(problems=problems)) == []
    assert problems
