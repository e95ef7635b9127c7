import os
from pathlib import Path

import pytest

from evox_git.journal import state
from evox_git.journal.state import get_conversation_state, get_topic_state
from evox_git.journal.storage import get_journal_path


def test_state_file_backs_up_content_when_it_is_corrupt():
    with get_topic_state("skills") as values:
        values["turns"] = 9
    Path(get_journal_path("topics", "skills.json")).write_bytes(b"\0" * 40)
    with get_topic_state("skills") as values:
        assert values == {}
        values["turns"] = 1
    assert get_topic_state("skills").read_values() == {"turns": 1}
    assert Path(get_journal_path("topics.corrupt")).read_bytes() == b"\0" * 40


def test_state_file_discards_changes_when_block_raises():
    with pytest.raises(KeyError), get_topic_state("skills") as values:
        values["turns"] = 1
        raise KeyError
    assert get_topic_state("skills").read_values() == {}


def test_get_conversation_state_uses_separate_file_for_any_identifier():
    identifiers = ["../../escape", "A", "a", "x" * 5000, "", "\ud800\0"]
    for identifier in identifiers:
        with get_conversation_state("pi", identifier) as values:
            values["identifier"] = identifier
    for identifier in identifiers:
        assert get_conversation_state("pi", identifier).read_values()["identifier"] == identifier
    assert len(os.listdir(get_journal_path("conversations"))) == len(identifiers)


def test_get_conversation_state_limits_file_count(monkeypatch):
    monkeypatch.setattr(state, "MAX_CONVERSATIONS", 10)
    for number in range(30):
        with get_conversation_state("pi", str(number)):
            pass
    assert len(os.listdir(get_journal_path("conversations"))) <= 10
