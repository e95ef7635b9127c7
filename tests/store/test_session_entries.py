"""The `open` and `close` entries that sessions write to a pool."""

from tests.support.users import GENES, run_git


def test_session_stores_neither_task_text_nor_personal_gene_ids(user, pool):
    personal_gene = user.deposit("locked")
    opened = user.run_json("session", "open", f"Project zebra: {GENES['locked']['summary']}")
    assert [result["id"] for result in opened["results"]] == [personal_gene["id"]]
    assert user.run_json("session", "audit")["session"] == [opened["session"]]

    assert user.run_json("session", "close", "The zebra ran.")["session"] == opened["session"]
    assert user.run_json("session", "audit")["unpaired"] == []
    assert user.run("session", "close", "Again.").exit_code == 1

    history = run_git(pool, "log", "--patch")
    assert "zebra" not in history
    assert personal_gene["id"] not in history


def test_audit_closes_only_sessions_of_current_user(user, contributor):
    contributor_session = contributor.run_json("session", "open", "Their task")["session"]
    user_sessions = {
        user.run_json("session", "open", task)["session"] for task in ("One task", "Another")
    }
    assert "--session" in user.run("session", "close", "Done.").stderr

    audit = user.run_json("session", "audit", "--close")

    assert set(audit["closed"]) == user_sessions
    assert audit["session"] == [contributor_session]
