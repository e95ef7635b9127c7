import time
from unittest import mock

import pytest

from evox_git.journal.event_log import record_event
from evox_git.journal.reader import SECONDS_PER_DAY
from tests.support.skills import create_skill
from tests.support.users import GENES, run_git


def record_error(name, conversation, injected_id=None):
    """Record the events of a hook that receives the error of GENES[name]."""
    source = {"host": "pi", "conversation": conversation}
    gene_ids = [injected_id] if injected_id else []
    record_event("error", text=GENES[name]["error"], **source)
    record_event("recall", trigger="T3", genes=gene_ids, **source)
    if gene_ids:
        record_event("injection", trigger="T3", genes=gene_ids, **source)


def select_columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_report_has_null_rates_when_journal_is_empty(user):
    report = user.run_json("report")
    assert report["backfill"]["rate"] is None
    assert report["recurrence"]["injected"]["rate"] is None
    assert "n/a" in user.run("report").stdout
    assert not (user.home / "keys").exists()


def test_report_computes_recurrence_and_feedback_rates(user):
    gene_id = user.deposit("yaml")["id"]
    for conversation in "abcd":
        record_error("yaml", conversation, injected_id=gene_id)
    record_error("yaml", "a")
    for conversation in "bbc":
        record_error("locked", conversation)
    user.run_json("hit", gene_id)
    user.run_json("hit", gene_id)

    report = user.run_json("report")
    assert report["recurrence"]["injected"] == {"cases": 4, "recurred": 1, "rate": 0.25}
    assert report["recurrence"]["not_injected"] == {"cases": 2, "recurred": 1, "rate": 0.5}
    assert [row["id"] for row in report["recurrence"]["genes"]] == [gene_id]
    assert report["backfill"] == {"delivered": 4, "answered": 1, "rate": 0.25}
    assert select_columns(report["errors"], "count", "injected") == [(5, 4), (3, 0)]
    assert {name: count for name, count in report["activity"].items() if count} == {
        "recalls": 8,
        "recalls_found": 4,
        "injections": 4,
        "errors": 8,
        "deposits": 1,
        "hits": 2,
    }
    assert "25% (1 of 4)" in user.run("report").stdout


def test_report_counts_error_as_ahead_when_fix_was_injected_in_advance(user):
    for conversation in "ab":
        record_event("injection", trigger="T1", genes=["gene"], conversation=conversation)
    record_event("error", text=GENES["yaml"]["error"], conversation="a")
    record_event("recall", trigger="T3", genes=["gene"], conversation="a")
    recurrence = user.run_json("report")["recurrence"]
    assert recurrence["ahead"] == {"cases": 2, "recurred": 1, "rate": 0.5}
    assert recurrence["not_injected"]["cases"] == 0


def test_report_counts_only_events_in_period(user):
    with mock.patch("time.time", return_value=time.time() - 10 * SECONDS_PER_DAY):
        record_event("injection")
    record_event("injection")
    assert [row["injections"] for row in user.run_json("report")["series"]] == [0] * 6 + [1]
    annual_report = user.run_json("report", "--days", 365)
    assert annual_report["activity"]["injections"] == 2
    assert len(annual_report["series"]) == 41


def test_report_fails_when_days_is_zero(user):
    assert user.run("report", "--days", 0).exit_code == 1


def test_team_report_contains_ledger_data_and_no_private_data(user, pool, create_user):
    confirmed_id = user.deposit("yaml", "--shareable")["id"]
    negated_id = user.deposit("shallow", "--shareable")["id"]
    user.deposit("locked")
    record_event("error", text="Error: a private matter")
    colleague = create_user("colleague")
    colleague.cwd = pool
    user.run_json("member", "add", "colleague", colleague.key)
    user.run_json("hit", confirmed_id, "--model", "small", "--host", "pi")
    user.run_json("hit", negated_id, "--model", "Small")
    user.run_json("hit", negated_id, "--model", "small")
    colleague.run_json("session", "open", GENES["yaml"]["summary"])
    colleague.run_json("hit", confirmed_id, "--model", "large", "--host", "pi")
    colleague.run_json("negate", negated_id, "--cause", "fix-wrong")

    report = user.run_json("report", "--team", "--html", "../team.html")
    assert select_columns(report["confirmed"], "id", "models") == [
        (confirmed_id, ["large", "small"])
    ]
    assert select_columns(report["negated"], "id", "causes") == [(negated_id, {"fix-wrong": 1})]
    assert select_columns(report["members"], "name", "feedback") == [("colleague", 2), ("user", 3)]
    assert report["activity"]["deposits"] == 2
    assert report["backfill"]["rate"] == 1

    html = (pool.parent / "team.html").read_text(encoding="utf-8")
    assert "PyYAML" in html
    assert "SQLite" not in html
    assert "private matter" not in html
    assert "colleague" in user.run("report", "--pool", pool).stdout
    # A personal report contains only the user's own feedback.
    assert user.run_json("report")["negated"] == []
    assert len(colleague.run_json("report")["negated"]) == 1


def test_team_report_fails_when_there_is_no_team_pool(user):
    assert user.run_json("report", "--team", exit_code=1)["error"]["code"] == "E_NOTFOUND"


@pytest.mark.parametrize(
    ("steps", "has_recurred"),
    [
        (["a fails", "a succeeds", "b fails", "b succeeds"], False),
        (["a fails", "a fails", "a succeeds"], True),
        (["a fails", "b fails"], True),
    ],
)
def test_report_agrees_with_harvest_on_recurring_errors(user, claude, steps, has_recurred):
    user.deposit("yaml")
    for step in steps:
        claude.conversation, result = step.split()
        if result == "fails":
            claude.finish_command("python app.py", GENES["yaml"]["error"], 1)
        else:
            claude.finish_command("uv sync && python app.py")
    harvested = select_columns(user.run_json("harvest")["errors"], "id", "status", "count")
    reported = select_columns(user.run_json("report")["recurring"], "id", "status", "count")
    assert reported == harvested
    assert bool(reported) == has_recurred


def test_report_lists_each_kind_that_needs_attention(user, tmp_path):
    user.cwd = tmp_path / "project"
    run_git(tmp_path, "init", user.cwd)
    (user.cwd / "seed.sh").write_text("true\n", encoding="utf-8")
    run_git(user.cwd, "add", "seed.sh")
    run_git(user.cwd, "commit", "-m", "Add the seed script")
    stale_id = user.deposit("locked", fix="Run ./seed.sh before the tests.")["id"]
    run_git(user.cwd, "mv", "seed.sh", "populate.sh")
    negated_id = user.deposit("yaml")["id"]
    user.run_json("negate", negated_id, "--cause", "fix-wrong")
    pending_id = user.deposit("yaml", approve=False, fix="Run python -m pip install -U PyYAML.")[
        "id"
    ]
    create_skill(user, "--propose")

    attention = user.run_json("report", "--html", tmp_path / "page.html")["attention"]

    ids_by_kind = {row["kind"]: [item["id"] for item in row["items"]] for row in attention}
    assert list(ids_by_kind) == ["pending", "stale", "duplicate", "negated", "lesson"]
    assert ids_by_kind["pending"] == [pending_id]
    assert ids_by_kind["stale"] == [stale_id]
    assert ids_by_kind["negated"] == [negated_id]
