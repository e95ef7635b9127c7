"""Variants, exclusions, merges and duplicates."""

import shlex

import pytest

from evox_git.api.gene_review import get_review
from evox_git.journal.event_log import JournalEventKind, record_event
from evox_git.recall.exclusions import is_excluded
from tests.support.fake_hosts import ClaudeCode
from tests.support.users import GENES, run_git

ERROR = GENES["shallow"]["error"]
VARIANT = "LookupError: setuptools-scm was unable to detect version for /build"
LOOK_ALIKE = "sqlite3.OperationalError: database table is locked: jobs"


def recall_ids(user, error):
    return [gene["id"] for gene in user.run_json("recall", "--error", error)["results"]]


def run_suggestion(user, command):
    return user.run_json(*shlex.split(command)[1:], "--auto-approve")


def test_deposit_offers_variant_when_fix_is_known(user):
    user.deposit("shallow")
    second = user.deposit("shallow", summary="The build finds no version", error=VARIANT)
    gene_id = run_suggestion(user, second["suggestion"])["id"]
    assert recall_ids(user, ERROR) == [gene_id]
    assert recall_ids(user, VARIANT.replace("/build", "/src/app")) == [gene_id]
    assert user.get_gene_states()[second["id"]] == "superseded"


def test_amend_keeps_original_in_use_while_variant_is_pending(user):
    gene_id = user.deposit("shallow")["id"]
    successor_id = user.run_json("amend", gene_id, "--add-error", VARIANT)["id"]
    assert recall_ids(user, ERROR) == [gene_id]
    assert get_review(successor_id)["diff"] == [f"+ error_variants: {VARIANT}"]


def test_amend_proposes_variant_when_gene_is_in_pulled_pool(team, user):
    gene_id = team.publish_gene("shallow")["id"]
    team.subscribe(user)
    result = user.run_json("amend", gene_id, "--add-error", VARIANT, "--auto-approve")
    assert result["pool"] == "personal"
    assert recall_ids(user, VARIANT) == [result["id"]]
    assert recall_ids(user, ERROR) == [result["id"]]


def test_negate_silences_pairing_and_offers_exclusion_when_not_relevant(user):
    gene_id = user.deposit("locked")["id"]
    assert gene_id[:12] in ClaudeCode(user).finish_command("make", LOOK_ALIKE, 1).text
    output = user.run("negate", gene_id, "--cause", "not-relevant").stdout
    assert recall_ids(user, LOOK_ALIKE) == []
    assert user.recall_ids("locked") == [gene_id]

    successor_id = run_suggestion(user, output.partition("everyone: ")[2])["id"]
    (user.home / "not-relevant.json").unlink()
    assert recall_ids(user, LOOK_ALIKE) == []
    assert user.recall_ids("locked") == [successor_id]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("ModuleNotFoundError: No module named 'yaml.cyaml'", True),
        ("collecting 3 items\nModuleNotFoundError: No module named 'yaml.cyaml'\ndone", True),
        ("collecting 3 items\nModuleNotFoundError: No module named 'yaml'", False),
    ],
)
def test_is_excluded_compares_only_distinguishing_terms(query, expected):
    excluded = "collecting 9 items\nModuleNotFoundError: No module named 'yaml.cyaml'"
    assert is_excluded(GENES["yaml"], [excluded], query) == expected


def test_duplicates_are_injected_once_and_reported_until_merged(user):
    first_id = user.deposit("shallow")["id"]
    second_id = user.deposit("shallow", fix="Set fetch-depth: 0 on the checkout step.")["id"]
    user.run_json("hit", second_id)
    assert ClaudeCode(user).finish_command("git describe", ERROR, 1).text.count("FIX:") == 1
    assert [gene["id"] for gene in get_review(second_id)["duplicates"]] == [first_id]

    (finding,) = user.run_json("lint", exit_code=1)["findings"]
    merged_id = run_suggestion(user, finding["message"].partition("gene: ")[2])["id"]
    (gene,) = user.run_json("recall", "--error", ERROR, "--explain")["results"]
    assert gene["id"] == merged_id
    assert "hits" in gene["standing"]
    assert user.run_json("lint")["findings"] == []


def test_merge_refuses_gene_when_quarantined(user):
    gene_ids = [user.deposit(name)["id"] for name in ("yaml", "locked")]
    user.run_json("quarantine", gene_ids[0], "--reason", "Wrong.")
    assert "is quarantined" in user.run("merge", *gene_ids).stderr


def test_verify_shows_duplicate_and_diff(user, pool):
    shallow_id = user.deposit("shallow", "--shareable")["id"]
    locked_id = user.deposit("locked", "--shareable")["id"]
    run_git(pool, "switch", "--create", "change")
    duplicate_id = user.deposit("shallow", "--shareable", fix="Set fetch-depth: 0.")["id"]
    successor_id = user.run_json("amend", locked_id, "--os", "linux", "--auto-approve")["id"]

    genes = {
        gene["id"]: gene for gene in user.run_json("verify", "--base", "main")["change"]["genes"]
    }
    assert [gene["id"] for gene in genes[duplicate_id]["duplicates"]] == [shallow_id]
    assert genes[successor_id]["duplicates"] == []
    assert genes[successor_id]["diff"] == ["+ applies_to.os: linux"]


def test_review_flags_gene_when_it_matches_other_pitfalls(user):
    for error in (
        "git@example.com: Permission denied (publickey).",
        "bash: ./gradlew: Permission denied",
        "mkdir: cannot create directory '/opt/app': Permission denied",
        GENES["yaml"]["error"],
    ):
        record_event(JournalEventKind.ERROR, text=error)
    text = ["--summary", "Permission denied", "--fix", "Run chmod +x on the script."]
    (broad,) = user.run_json("deposit", *text, "--error", "Permission denied")["deposited"]
    assert get_review(broad["id"])["is_too_broad"]
    assert not get_review(user.deposit("yaml")["id"])["is_too_broad"]
