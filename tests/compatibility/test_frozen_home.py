"""Commands read and extend the home that evox 0.1.0 wrote."""

import shutil

import pytest

from tests.support.users import run_git

PUBLIC_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIHf4InTt0hLRU6e7jmFy01cNkqKDMiW/mDWntXQnVA2r"
APPROVED_ID = "6c6075be6c24"
PENDING_ID = "0250f7e7c9c2"
QUARANTINED_ID = "5b8e8506d7fd"
PULLED_ID = "e928562095ce"
REMOTE_ONLY_ID = "7e2f09abeb5b"
CHECKOUT_ID = "1ce09c4ff1f5"
ERRORS = {
    APPROVED_ID: "ModuleNotFoundError: No module named 'yaml'",
    PENDING_ID: "fatal: No names found, cannot describe anything.",
    QUARANTINED_ID: "sqlite3.OperationalError: database is locked",
    PULLED_ID: "fatal: refusing to merge unrelated histories",
    REMOTE_ONLY_ID: "npm ERR! ERESOLVE unable to resolve dependency tree",
}
LESSON = "Write dates in ISO form."
MAX_REPORT_DAYS = 3660


def get_short_ids(genes):
    return [gene["id"][:12] for gene in genes]


def recall_ids(member, error):
    return get_short_ids(member.run_json("recall", "--error", error)["results"])


def test_whoami_returns_stored_key_when_home_is_frozen(member):
    assert member.run_json("whoami")["key"] == PUBLIC_KEY


def test_config_returns_stored_settings_when_home_is_frozen(member):
    settings = member.run_json("config")

    assert settings["auto_approve"] is False
    assert settings["auto_pull"] is False


def test_list_returns_stored_states_when_home_is_frozen(member):
    genes = member.run_json("list")["genes"]

    assert {gene["id"][:12]: (gene["pool"], gene["state"]) for gene in genes} == {
        APPROVED_ID: ("personal", "approved"),
        PENDING_ID: ("personal", "pending"),
        QUARANTINED_ID: ("personal", "quarantined"),
        PULLED_ID: ("team", "approved"),
    }


def test_list_includes_checkout_gene_when_run_in_checkout(member, frozen_root):
    genes = member.run_json("list", cwd=frozen_root / "product")["genes"]

    assert CHECKOUT_ID in get_short_ids(genes)


def test_list_refuses_checkout_when_pool_differs_from_pin(member, frozen_root):
    pool_directory = frozen_root / "product" / ".evox"
    shutil.rmtree(pool_directory.parent)
    run_git(frozen_root, "clone", "team.git", pool_directory)

    result = member.run_json("list", "--pool", pool_directory, exit_code=1)

    assert result["error"]["code"] == "E_TRUST"


def test_pool_list_returns_registered_pools_when_home_is_frozen(member):
    pools = member.run_json("pool", "list")["pools"]

    assert {pool["name"]: (pool["kind"], pool["trusted"], pool["fault"]) for pool in pools} == {
        "personal": ("personal", True, None),
        "product": ("checkout", True, None),
        "team": ("pulled", True, None),
    }


def test_show_returns_fields_and_feedback_when_gene_has_hits(member):
    gene = member.run_json("show", APPROVED_ID)

    assert gene["fix"] == "Run python -m pip install PyYAML."
    assert gene["author"] == "member"
    assert gene["shareable"] is True
    assert gene["hits"] == 2


@pytest.mark.parametrize("gene_id", [APPROVED_ID, PULLED_ID])
def test_recall_returns_gene_when_approved(member, gene_id):
    assert recall_ids(member, ERRORS[gene_id]) == [gene_id]


@pytest.mark.parametrize("gene_id", [PENDING_ID, QUARANTINED_ID, REMOTE_ONLY_ID])
def test_recall_returns_nothing_when_gene_is_unapproved_or_not_pulled(member, gene_id):
    assert recall_ids(member, ERRORS[gene_id]) == []


@pytest.mark.parametrize("pool_name", ["personal", "team", "product"])
def test_verify_reports_no_error_when_pool_is_frozen(member, pool_name):
    result = member.run_json("verify", "--pool", pool_name)

    assert result["ok"] is True
    assert [finding for finding in result["findings"] if finding["level"] == "error"] == []


def test_doctor_reports_no_error_when_home_is_frozen(member):
    result = member.run_json("doctor")

    assert result["ok"] is True
    assert result["checks"]["journal"] == "ok"


def test_timeline_returns_stored_events_when_home_is_frozen(member):
    events = member.run_json("timeline", "--conversation", "open-conversation")["events"]

    assert {event["kind"] for event in events} == {
        "session-open",
        "prompt",
        "skill-use",
        "error",
        "recall",
        "injection",
    }


def test_report_counts_stored_events_when_period_includes_them(member):
    activity = member.run_json("report", "--days", MAX_REPORT_DAYS)["activity"]

    assert activity["deposits"] == 3
    assert activity["errors"] == 2
    assert activity["injections"] == 1
    assert activity["hits"] == 2
    assert activity["negations"] == 1


def test_approve_accepts_gene_when_stored_journal_holds_its_error(member):
    member.run_json("approve", PENDING_ID)

    assert recall_ids(member, ERRORS[PENDING_ID]) == [PENDING_ID]


def test_session_close_pairs_stored_session_when_it_is_open(member):
    [open_session] = member.run_json("session", "audit")["unpaired"]

    result = member.run_json("session", "close", "The release is published.")

    assert result["session"] == open_session["session"]
    assert member.run_json("session", "audit")["unpaired"] == []


def test_deposit_extends_stored_history_when_gene_is_new(member):
    pool_directory = member.home / "personal"
    previous_commit = run_git(pool_directory, "rev-parse", "HEAD")
    error = "panic: assignment to entry in nil map"

    result = member.run_json(
        "deposit", "--auto-approve", "--error", error, "--fix", "Call make(map[K]V) first."
    )

    assert recall_ids(member, error) == get_short_ids(result["deposited"])
    assert run_git(pool_directory, "rev-parse", "HEAD~1") == previous_commit
    assert run_git(pool_directory, "status", "--porcelain") == ""
    assert member.run_json("verify", "--pool", "personal")["ok"] is True


def test_pull_adds_gene_when_remote_is_ahead(member):
    result = member.run_json("pull")

    assert {pool["name"]: pool["changed"] for pool in result["pools"]} == {
        "product": False,
        "team": True,
    }
    assert recall_ids(member, ERRORS[REMOTE_ONLY_ID]) == [REMOTE_ONLY_ID]


def test_pull_reuses_stored_clone_when_given_its_url(member, frozen_root):
    result = member.run_json("pull", frozen_root / "team.git")

    assert [pool["name"] for pool in result["pools"]] == ["team"]
    assert len(list(member.home.glob("pools/*.git"))) == 1


def test_share_pushes_stored_gene_when_it_is_shareable(member, frozen_root):
    result = member.run_json("share", "--pool", "team")

    paths = run_git(frozen_root / "team.git", "diff", "--name-only", "main", result["branch"])
    assert APPROVED_ID in paths
    assert PENDING_ID not in paths


def test_skill_list_returns_skill_and_lesson_count_when_home_is_frozen(member):
    [skill] = member.run_json("skill", "list")["skills"]

    assert skill["name"] == "release-notes"
    assert skill["state"] == "enabled"
    assert skill["lessons"] == 1


def test_skill_stats_returns_stored_use_count_when_home_is_frozen(member):
    [skill] = member.run_json("skill", "stats")["skills"]

    assert skill["uses"] == 1


def test_skill_candidates_returns_stored_verdict_when_lesson_is_promoted(member):
    [candidate] = member.run_json("skill", "candidates", "--all")["candidates"]

    assert candidate["state"] == "promoted"
    assert candidate["verdict"] == "accepted"


def test_skill_patch_updates_installed_copy_when_directory_was_synced(member, frozen_root):
    member.run_json(
        "skill", "patch", "release-notes", "--find", "List each", "--replace", "Name each"
    )

    text = (frozen_root / "os-home/.claude/skills/release-notes/SKILL.md").read_text("utf-8")
    assert "Name each change" in text
    assert LESSON in text
