"""Tests of `evox skill add` with published skills: hosts' fields, collections and held findings."""

import os
import re
import shlex

import pytest

from tests.support.skills import get_failed_rules, run_failing_command, sync_skill_files
from tests.support.users import run_git

HOST_FIELDS = "disable-model-invocation: true\nargument-hint: [version] [channel]\n"
UNSURE_LINE = "Reach the database at 10.42.7.19."
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"


def write_skill(directory, body="Run make publish.", fields="", description="Publish it."):
    """Write a skill that is named after `directory`, and return `directory`."""
    directory.mkdir(parents=True, exist_ok=True)
    name = directory.name.removeprefix(".disabled-")
    text = f"---\nname: {name}\ndescription: {description}\n{fields}---\n\n{body}\n"
    (directory / "SKILL.md").write_bytes(text.encode())
    return directory


def commit_all(directory):
    run_git(directory, "init", "--quiet")
    run_git(directory, "add", "--all")
    run_git(directory, "commit", "--quiet", "--message", "Update")
    return run_git(directory, "rev-parse", "HEAD")


def test_add_preserves_frontmatter_and_line_endings(user, pool, tmp_path):
    source = write_skill(tmp_path / "ship", fields=HOST_FIELDS, description="Ship it: tag, push.")
    (source / "event.ics").write_bytes(b"BEGIN:VCALENDAR\r\nEND:VCALENDAR\n")

    user.run_json("skill", "add", source, "--shareable")

    files = sync_skill_files(user, "ship")
    assert files["SKILL.md"] == (source / "SKILL.md").read_bytes()
    assert files["event.ics"] == (source / "event.ics").read_bytes()
    assert run_git(pool, "status", "--porcelain") == ""


def test_edit_preserves_host_fields_when_description_changes(user, tmp_path):
    user.run_json("skill", "add", write_skill(tmp_path / "ship", fields=HOST_FIELDS))

    user.run_json("skill", "edit", "ship", "--description", "Ship a release.")

    assert HOST_FIELDS in user.run_json("skill", "show", "ship")["content"]


def test_add_commits_valid_skills_once_when_collection_has_invalid_ones(user, pool, tmp_path):
    collection = tmp_path / "collection"
    write_skill(collection / "group" / "ship")
    write_skill(collection / ".disabled-old")
    write_skill(collection / "probe", UNSURE_LINE)
    write_skill(collection / "leak", f"Use {TOKEN}.")
    write_skill(collection / "broken", fields="hooks:\n  - [a\n")
    base = run_git(pool, "rev-parse", "HEAD")

    result = user.run_json("skill", "add", collection, "--shareable", exit_code=1)

    assert [item["path"] for item in result["held"]] == [str(collection / "probe")]
    broken, leak = result["refused"]
    assert re.search(r"SKILL.md:\d: The field `hooks`", broken["reason"])
    assert "provider-token" in leak["reason"]
    skills = user.run_json("skill", "list", "--all")["skills"]
    assert {skill["name"]: skill["state"] for skill in skills} == {
        "old": "disabled",
        "ship": "enabled",
    }
    assert run_git(pool, "rev-parse", "HEAD~") == base


def test_add_shows_diff_and_revisions_when_git_source_has_changed(user, tmp_path):
    source = tmp_path / "upstream"
    write_skill(source / "skills" / "ship")
    old_revision = commit_all(source)
    user.run_json("skill", "add", source.as_uri())
    write_skill(source / "skills" / "ship", "Run make release.")
    new_revision = commit_all(source)

    [skill] = user.run_json("skill", "add", source.as_uri(), "--replace", "--dry-run")["skills"]

    assert "-Run make publish.\n+Run make release." in skill["diff"]
    assert skill["previous_revision"] == old_revision
    assert skill["revision"] == new_revision
    assert user.run_json("skill", "show", "ship")["revision"] == old_revision


def test_confirmation_covers_only_its_line(user, pool, tmp_path):
    source = write_skill(tmp_path / "probe", f"Open a shell.\n{UNSURE_LINE}")
    assert "SKILL.md:7:" in run_failing_command(user, "add", source, "--shareable")
    user.run_json("skill", "add", source, "--shareable", "--confirm")

    result = user.run_json("skill", "patch", "probe", "--find", "a shell", "--replace", "psql")

    assert result["change"] == "sealed"
    assert not get_failed_rules(user)
    error = run_failing_command(user, "patch", "probe", "--find", ".19", "--replace", ".20")
    assert "private-address" in error


def test_add_fails_with_confirm_when_finding_is_certain(user, tmp_path):
    source = write_skill(tmp_path / "leak", f"Use {TOKEN}.")

    assert "provider-token" in run_failing_command(user, "add", source, "--confirm")


@pytest.mark.slow
def test_add_reports_every_line_when_rule_has_many_findings(user, pool, tmp_path):
    lines = [f"Reach the database at 10.42.7.{index}." for index in range(1, 46)]
    source = write_skill(tmp_path / "probe", "\n".join(lines))

    error = run_failing_command(user, "add", source, "--shareable")

    assert error.count("private-address]") == len(lines)


@pytest.mark.slow
def test_add_succeeds_when_printed_waiver_is_run_outside_checkout(user, pool, tmp_path):
    user.cwd = tmp_path
    arguments = ("add", write_skill(tmp_path / "probe", UNSURE_LINE), "--pool", pool)
    command = re.search(r"`evox (waive [^`]+)`", run_failing_command(user, *arguments))[1]

    user.run_json(*shlex.split(command))

    assert user.run_json("skill", *arguments)["change"] == "sealed"


@pytest.mark.skipif(os.name == "nt", reason="symbolic links require a privilege on Windows")
def test_add_copies_linked_file_when_it_is_in_collection(user, tmp_path):
    source = write_skill(tmp_path / "collection" / "ship")
    (source.parent / "LICENSE").write_bytes(b"MIT")
    (source / "LICENSE").symlink_to("../LICENSE")

    user.run_json("skill", "add", source.parent)

    assert sync_skill_files(user, "ship")["LICENSE"] == b"MIT"


@pytest.mark.parametrize(("remote_hash", "default_hash"), [("sha1", "sha256"), ("sha256", "sha1")])
def test_add_fetches_url_when_hash_formats_differ(
    user, tmp_path, monkeypatch, remote_hash, default_hash
):
    source = tmp_path / "upstream"
    write_skill(source / "ship")
    run_git(source, "init", f"--object-format={remote_hash}")
    revision = commit_all(source)
    monkeypatch.setenv("GIT_DEFAULT_HASH", default_hash)
    [skill] = user.run_json("skill", "add", source.as_uri())["skills"]
    assert skill["revision"] == revision
