"""The `evox recall` command."""

import pytest

from evox_git.journal.event_log import JournalEventKind, read_events
from tests.support.users import GENES

LOCKED_ERROR = GENES["locked"]["error"]
OTHER_FIX = "Run PRAGMA journal_mode=WAL once."


def explain_recall(user, *flags, error=LOCKED_ERROR):
    return user.run_json("recall", "--error", error, "--explain", *flags)


def get_result_ids(result):
    return [gene["id"] for gene in result["results"]]


def test_feedback_reorders_results_without_adding_any(user):
    user.deposit("locked")
    user.deposit("locked", fix=OTHER_FIX)
    unrelated_id = user.deposit("yaml")["id"]
    first_id, second_id = user.recall_ids("locked")
    user.run_json("hit", unrelated_id)
    user.run_json("negate", first_id, "--cause", "fix-wrong")
    assert user.recall_ids("locked") == [second_id, first_id]
    assert explain_recall(user)["results"][1]["standing"]["negations"] == 0.5


def test_recall_suppresses_lower_ranked_gene_when_two_conflict(user, deposit_variant):
    warning_id = deposit_variant(anti_patterns=["journal_mode=WAL"])
    advising_id = deposit_variant(fix=OTHER_FIX)
    for higher_id, lower_id in ((warning_id, advising_id), (advising_id, warning_id)):
        user.run_json("hit", higher_id)
        user.run_json("negate", lower_id)
        result = explain_recall(user)
        assert get_result_ids(result) == [higher_id]
        assert f"conflicts with {higher_id[:12]}" in result["held_back"][0]["reason"]


def test_recall_filters_by_scene(user, deposit_variant):
    gene_id = deposit_variant(scenes=["backend"])
    assert get_result_ids(explain_recall(user, "--scene", "Backend")) == [gene_id]
    result = explain_recall(user, "--scene", "mobile")
    assert result["results"] == []
    assert result["held_back"][0]["reason"] == "it is not in the scene mobile"


def test_explain_lists_reason_and_evidence_of_suppressed_gene(user):
    user.deposit("yaml")
    result = explain_recall(user, error="ModuleNotFoundError: No module named 'cv2'")
    suppressed = result["held_back"][0]
    assert suppressed["reason"] == "too little evidence"
    assert "sibling" in suppressed["evidence"]


def test_explain_omits_text_when_gene_is_pending(user):
    gene_id = user.deposit("locked", approve=False)["id"]
    output = user.run("recall", "--error", LOCKED_ERROR, "--explain").stdout
    assert gene_id[:12] in output
    assert "it is pending" in output
    assert GENES["locked"]["summary"] not in output
    assert GENES["locked"]["fix"] not in output


def test_recall_treats_query_as_error_when_it_contains_one(user):
    gene_id = user.deposit("shallow")["id"]
    result = user.run_json("recall", "--query", GENES["shallow"]["error"], "--explain")
    assert result["results"][0]["id"] == gene_id
    assert "message" in result["results"][0]["evidence"]


def test_recall_falls_back_to_query_when_nothing_matches_error(user):
    gene_id = user.deposit("locked")["id"]
    result = user.run_json("recall", "--error", "Killed", "--query", "sqlite database locked")
    assert get_result_ids(result) == [gene_id]


def test_recall_records_note_with_query(user):
    gene_id = user.deposit("locked")["id"]
    user.run_json("recall", "--error", LOCKED_ERROR, "--record", "seen in the importer")
    (event,) = read_events(JournalEventKind.VERIFICATION)
    assert event["text"] == "seen in the importer"
    assert event["query"] == LOCKED_ERROR
    assert event["genes"] == [gene_id]


@pytest.mark.parametrize("arguments", [[], ["--query", "x", "--top", "0"]])
def test_recall_reports_usage_error_when_arguments_are_invalid(user, arguments):
    result = user.run("recall", *arguments)
    assert result.exit_code == 2
    assert "E_USAGE" in result.stderr
