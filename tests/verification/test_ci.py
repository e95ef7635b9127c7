"""`evox verify --ci` in shallow checkouts. test_action.py runs the same events under act."""

import json
import re
from typing import NamedTuple

import pytest
from markdown_it import MarkdownIt

from evox_git.cli import review_summary
from evox_git.verification import ci
from tests.support.ci_jobs import EVENTS, create_job
from tests.support.pool_builder import (
    AUTHOR,
    COLLEAGUE,
    MAINTAINER,
    NON_MEMBER,
    TOKEN,
    build_enrolment,
    list_rules,
)
from tests.support.users import CliResult, run_git


class JobResult(NamedTuple):
    """The result of `evox verify --ci`, with the step outputs and summary that it wrote."""

    cli: CliResult
    outputs: dict[str, str]
    summary: str


@pytest.fixture
def run_github_job(user, tmp_path, monkeypatch):
    """A function that runs `evox verify --ci` in a GitHub Actions environment."""

    def run_job(job, *arguments):
        event_path = tmp_path / "event.json"
        output_path = tmp_path / "outputs.txt"
        summary_path = tmp_path / "summary.md"
        event_path.write_text(json.dumps(job.payload), encoding="utf-8")
        output_path.touch()
        summary_path.touch()
        monkeypatch.setenv("GITHUB_ACTIONS", "true")
        monkeypatch.setenv("GITHUB_EVENT_PATH", str(event_path))
        monkeypatch.setenv("GITHUB_OUTPUT", str(output_path))
        monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary_path))

        cli_result = user.run("verify", "--ci", *arguments, cwd=job.checkout)
        output_lines = output_path.read_text(encoding="utf-8").splitlines()
        outputs = dict(line.split("=") for line in output_lines)
        return JobResult(cli_result, outputs, summary_path.read_text(encoding="utf-8"))

    return run_job


@pytest.fixture
def prepare_job(builder, tmp_path):
    """A function that commits all changes and returns the CiJob for an event."""

    def commit_and_create_job(event="pull_request"):
        builder.commit()
        return create_job(event, builder.work_tree, tmp_path / "job")

    return commit_and_create_job


@pytest.fixture
def outdated_branch(merged_gene, builder):
    """The branch `change`, after a quarantine was committed to main."""
    builder.run_git("switch", "-q", "main")
    builder.add_entry(COLLEAGUE, "quarantine", merged_gene.id, reason="It is wrong.")
    builder.commit()
    builder.run_git("switch", "-q", "change")


@pytest.mark.parametrize("event", EVENTS)
def test_ci_finds_base_and_scans_every_commit(
    outdated_branch, builder, prepare_job, run_github_job, event
):
    notes_path = builder.write_file("notes.md", TOKEN)
    builder.commit()
    notes_path.unlink()
    builder.commit()
    builder.add_gene(AUTHOR, "locked")
    job = prepare_job(event)
    result, outputs, summary = run_github_job(job)
    titles = re.findall(r"^::error .*title=(\S+)::", result.stdout, re.M)
    deletions = ["ledger/deleted-quarantine"] if event == "forced push" else []
    assert (result.exit_code, titles) == (1, [*deletions, "redaction/provider-token"])
    assert (outputs["ok"], outputs["base"], outputs["genes"]) == ("false", job.base, "1")
    assert TOKEN not in result.stdout + summary


def test_ci_fetches_again_when_range_exceeds_first_depth(
    merged_gene, builder, prepare_job, run_github_job, monkeypatch
):
    monkeypatch.setattr(ci, "_DEEPEN_OPTIONS", ("--deepen=1", "--unshallow"))
    notes_path = builder.write_file("notes.md", TOKEN)
    for _ in range(4):
        builder.commit()
        notes_path.unlink(missing_ok=True)
    assert run_github_job(prepare_job()).outputs["errors"] == "1"


def test_ci_verifies_pull_request_head_when_checkout_is_base(
    merged_gene, builder, prepare_job, run_github_job
):
    builder.add_gene(NON_MEMBER, "locked")
    job = prepare_job()
    run_git(job.checkout, "fetch", "-q", "--depth=1", "origin", "main")
    run_git(job.checkout, "checkout", "-q", "FETCH_HEAD")
    assert list_rules(run_github_job(job, "--json").cli.data) == ["not-a-member"]


@pytest.mark.parametrize(("before", "expects_warning"), [("0" * 40, False), ("1" * 40, True)])
def test_ci_verifies_whole_pool_when_push_has_no_base(
    builder, prepare_job, run_github_job, before, expects_warning
):
    builder.add_gene(NON_MEMBER)
    builder.start_branch()
    job = prepare_job("push")
    job.payload["before"] = before
    result, outputs, _ = run_github_job(job)
    assert (outputs["base"], outputs["errors"]) == ("", "1")
    assert ("::warning title=evox::" in result.stdout) == expects_warning


def test_ci_fails_when_remote_is_unreachable(merged_gene, prepare_job, run_github_job, tmp_path):
    job = prepare_job("push")
    run_git(job.checkout, "remote", "set-url", "origin", tmp_path / "gone")
    result, outputs, _ = run_github_job(job)
    assert (result.exit_code, outputs) == (1, {})


def test_auth_config_applies_only_to_github_server(tmp_path, monkeypatch):
    environment = {"EVOX_FETCH_TOKEN": "fake-token", "GITHUB_SERVER_URL": "https://example.com"}
    for name, value in ci.build_auth_config(environment).items():
        monkeypatch.setenv(name, value)
    query = ("config", "--get-urlmatch", "http.extraheader")
    assert run_git(tmp_path, *query, "https://example.com/a/b").startswith("Authorization: basic ")
    assert run_git(tmp_path, *query, "https://example.org/a/b", check=False) == ""


@pytest.mark.parametrize(
    "environment",
    [
        {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main", "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": ""},
        {"CI_COMMIT_REF_NAME": "change", "CI_COMMIT_BEFORE_SHA": "0" * 40},
    ],
)
def test_ci_finds_base_on_gitlab(
    outdated_branch, builder, prepare_job, user, monkeypatch, environment
):
    builder.add_gene(NON_MEMBER, "locked")
    job = prepare_job("new branch")
    for name, value in {"GITLAB_CI": "true", "CI_DEFAULT_BRANCH": "main", **environment}.items():
        monkeypatch.setenv(name, value)
    result = user.run_json("verify", "--ci", "--summary", "s.md", cwd=job.checkout, exit_code=1)
    assert (result["base"], list_rules(result)) == (job.base, ["not-a-member"])
    assert "not-a-member" in (job.checkout / "s.md").read_text(encoding="utf-8")


def test_ci_uses_target_project_when_gitlab_job_runs_in_fork(
    merged_gene, builder, user, tmp_path, monkeypatch
):
    fork, checkout = tmp_path / "fork", tmp_path / "job"
    run_git(tmp_path, "clone", "-q", "--branch=main", builder.work_tree, fork)
    run_git(fork, "rm", "-rq", "genes")
    run_git(fork, "commit", "-qm", "Delete the gene")
    run_git(tmp_path, "clone", "-q", "--depth=1", fork.as_uri(), checkout)
    environment = {
        "GITLAB_CI": "true",
        "CI_PROJECT_URL": fork.as_uri(),
        "CI_MERGE_REQUEST_PROJECT_URL": user.cwd.as_uri(),
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    result = user.run_json("verify", "--ci", cwd=checkout, exit_code=1)
    assert list_rules(result) == ["deleted-gene"]


def test_ci_uses_new_base_when_pull_request_is_retargeted(
    merged_gene, builder, prepare_job, run_github_job
):
    builder.add_gene(AUTHOR, "locked")
    job = prepare_job()
    builder.run_git("switch", "-qc", "release", "main")
    builder.add_link(MAINTAINER, remove={"keys": [AUTHOR.key]}, standing=[merged_gene.id])
    builder.commit()
    job.payload["action"] = "edited"
    job.payload["pull_request"]["base"]["ref"] = "release"
    assert list_rules(run_github_job(job, "--json").cli.data) == ["removed-key"]


def test_summary_describes_genes_decisions_and_trust_changes(
    merged_gene, builder, prepare_job, run_github_job
):
    pending = builder.add_gene(AUTHOR, "locked")
    successor = builder.add_gene(COLLEAGUE, fix="Run uv add PyYAML.", supersedes=[merged_gene.id])
    builder.add_entry(MAINTAINER, "approve", successor.id)
    builder.add_entry(COLLEAGUE, "quarantine", merged_gene.id, reason="It fails under uv.")
    builder.add_link(MAINTAINER, add=build_enrolment("newcomer", NON_MEMBER, "maintainer"))
    builder.write_file(".github/workflows/evox.yml", "name: nothing\n")
    result, outputs, summary = run_github_job(prepare_job())
    assert (result.exit_code, outputs["pending"], outputs["trust-changed"]) == (0, "1", "true")
    for expected_text in (
        pending.fields["fix"],
        "Signed by ` author `",
        f"evox approve {pending.id[:12]}\n",
        f"It supersedes `{merged_gene.id[:12]}`",
        "**quarantine** by ` colleague `",
        "reason: It fails under uv.",
        "enrols ` newcomer ` as **maintainer**",
        ".github/workflows/evox.yml",
    ):
        assert expected_text in summary


def test_ci_counts_approval_when_merged_before_gene(builder, prepare_job, run_github_job):
    gene = builder.add_gene()
    gene.path.unlink()
    builder.add_entry(COLLEAGUE, "approve", gene.id)
    builder.start_branch()
    builder.add_gene()
    assert run_github_job(prepare_job()).outputs["pending"] == "0"


def test_annotations_and_summary_escape_contributor_text(
    merged_gene, builder, prepare_job, run_github_job
):
    markup = "``` `` <b>bold</b> [link](#x) **strong**\n```\n# Heading\n::notice::forged"
    builder.add_gene(AUTHOR, "locked", summary=f"Locked {markup}", fix=f"Run make.\n{markup}")
    builder.write_file("genes/a,b:%0A\n::notice::forged", "Nothing.\n")
    result, outputs, summary = run_github_job(prepare_job())
    assert outputs["genes"] == "1"
    [annotation] = result.stdout.splitlines()
    assert annotation.startswith("::error file=genes/a%2Cb%3A%250A\\u000a%3A%3Anotice%3A%3Aforged,")
    html = MarkdownIt().render(summary)
    assert "&lt;b&gt;bold" in html
    assert not re.search("<b>|<a |<h1>|<strong>strong", html)


def test_summary_is_truncated_when_over_size_limit(
    merged_gene, builder, prepare_job, run_github_job, monkeypatch
):
    monkeypatch.setattr(review_summary, "MAX_SUMMARY_BYTES", 400)
    builder.add_gene(AUTHOR, "locked")
    summary = run_github_job(prepare_job()).summary
    assert len(summary) < 500
    assert "evox approve" in summary
    assert "truncated" in summary


def test_plain_output_escapes_workflow_commands(merged_gene, builder, user):
    merged_gene.replace("kind:", '"a\\n::notice::forged ##[error]forged": b\nkind:')
    builder.write_file("genes/a\n::notice::forged", "Nothing.\n")
    builder.write_file(" ::notice::forged", TOKEN)
    builder.commit()
    lines = user.run("verify", "--base", "main").stdout.splitlines()
    assert len(lines) == 3
    assert not [line for line in lines if line.lstrip().startswith("::") or "##[" in line]


def test_ci_fetches_base_when_remote_tracking_branch_is_missing(
    merged_gene, prepare_job, run_github_job
):
    job = prepare_job("new branch")
    assert run_github_job(job, "--base", "origin/main").outputs["base"] == job.base


def test_ci_fails_when_event_file_is_missing(merged_gene, user, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert user.run_json("verify", "--ci", exit_code=2)["error"]["code"] == "E_USAGE"
