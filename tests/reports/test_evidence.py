import pytest

from evox_git.journal import event_log
from evox_git.journal.event_log import read_events, record_event
from evox_git.reports.evidence import get_evidence_levels
from tests.support.users import GENES

ERROR = GENES["yaml"]["error"]


@pytest.fixture
def gene_id(user):
    """The id of a pending gene for ERROR."""
    return user.deposit("yaml", approve=False)["id"]


def test_evidence_excludes_deposit_and_output_of_evox(user, gene_id):
    record_event("error", text=f"E_GUARD: {ERROR}", command="make && evox deposit --error x")
    assert [event["kind"] for event in read_events()] == ["deposit", "error"]
    assert user.run_json("evidence", gene_id[:8])["level"] == "none"
    assert user.run("approve", gene_id).exit_code == 1


@pytest.mark.parametrize(
    ("kind", "text", "expected_level"),
    [
        ("error", f'Traceback (most recent call last):\n  File "a.py", line 1\n{ERROR}', "strong"),
        ("fix", ERROR, "strong"),
        ("prompt", f"Why do I get {ERROR}", "weak"),
    ],
)
def test_evidence_level_depends_on_kind_of_matching_event(
    user, gene_id, kind, text, expected_level
):
    record_event(kind, text=text)
    result = user.run_json("evidence", gene_id)
    assert result["level"] == expected_level
    assert [event["kind"] for event in result["events"]] == [kind]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("error", "ModuleNotFoundError: No module named 'cv2'"),
        ("error", GENES["locked"]["error"]),
        ("prompt", "Tidy the README"),
    ],
)
def test_evidence_level_is_none_when_text_does_not_match(user, gene_id, kind, text):
    record_event(kind, text=text)
    result = user.run_json("evidence", gene_id)
    assert result["level"] == "none"
    assert result["events"] == []


def test_evidence_finds_one_match_among_many_similar_errors(user, gene_id):
    record_event("error", text=ERROR)
    for number in range(300):
        record_event("error", text=f"ModuleNotFoundError: No module named 'plugin{number}'")
    assert user.run_json("evidence", gene_id)["counts"]["strong"] == 1
    assert user.run_json("approve", gene_id)["evidence"] == "strong"


def test_get_evidence_levels_reads_every_segment(monkeypatch):
    monkeypatch.setattr(event_log, "MAX_SEGMENT_BYTES", 1)
    # The journal stores this error with JSON escapes.
    gene = {"summary": "s", "error": 'Ошибка: "C:\\zork" is busy', "signals": ['"C:\\zork"']}
    record_event("error", text=gene["error"])
    record_event("recall", genes=["b" * 64])
    record_event("prompt", text=f"What is {'c' * 64}?")

    genes = {"a" * 64: gene, "b" * 64: GENES["yaml"], "c" * 64: GENES["locked"]}
    assert list(get_evidence_levels(genes).values()) == ["strong", "weak", "none"]


def test_injection_is_weak_evidence_when_negations_outnumber_hits(user, gene_id):
    record_event("injection", genes=[gene_id], trigger="T1")
    assert user.run_json("evidence", gene_id)["level"] == "strong"
    user.run_json("negate", gene_id, "--cause", "fix-wrong")
    result = user.run_json("evidence", gene_id)
    assert result["level"] == "weak"
    assert result["events"][0]["weight"] == "against"
    user.run_json("hit", gene_id)
    assert "Evidence: strong (1 against, 2 strong)" in user.run("evidence", gene_id).stdout
