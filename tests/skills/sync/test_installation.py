"""Tests of `evox skill sync`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from evox_git.skills.catalog.bundled import BUNDLED_NAMES
from tests.support.skills import (
    LESSONS,
    SKILL_NAME,
    create_skill,
    improve_skill,
    read_tree,
    run_failing_command,
    sync_skill_files,
)
from tests.support.users import run_git

KILLED_EXIT_CODE = 9
# Syncs the directory argv[1], and exits without cleanup at write operation number argv[2].
KILLED_SYNC_SCRIPT = f"""
import os, sys
from evox_git.api.skills.sync import sync_skills

directory, remaining_writes = sys.argv[1], int(sys.argv[2])

def count_write(event, arguments):
    global remaining_writes
    is_write = event in ("os.rename", "os.mkdir", "os.remove", "os.rmdir") or (
        event == "open" and arguments[1] == "x")
    if is_write and (directory in str(arguments[0]) or not os.path.isabs(arguments[0])):
        remaining_writes -= 1
        if remaining_writes == 0:
            os._exit({KILLED_EXIT_CODE})

sys.addaudithook(count_write)
sync_skills(directories=[directory])
"""


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "output"


def sync_to(user, directory):
    return user.run_json("skill", "sync", "--to", directory)


def get_names(result, outcome):
    return {skill["name"] for skill in result[outcome]}


def get_pool_directory(user):
    """Return the directory of the skill SKILL_NAME in the personal pool of `user`."""
    return user.home / "personal" / "skills" / SKILL_NAME


def test_sync_installs_for_all_hosts_and_later_changes_update_them(skill_owner):
    directories = [Path.home() / root / "skills" for root in (".agents", ".claude")]
    dry_run = skill_owner.run_json("skill", "sync", "--dry-run")
    assert get_names(dry_run, "installed") == {SKILL_NAME, *BUNDLED_NAMES}
    assert not directories[0].exists()
    skill_owner.run_json("skill", "sync")
    assert len(skill_owner.run_json("skill", "sync")["unchanged"]) == 8

    skill_owner.run_json("skill", "patch", SKILL_NAME, "--find", "List", "--replace", "Group")
    for name in BUNDLED_NAMES:
        skill_owner.run_json("skill", "disable", name)

    for directory in directories:
        assert os.listdir(directory) == [SKILL_NAME]
        assert b"Group" in read_tree(directory)[f"{SKILL_NAME}/SKILL.md"]


def test_change_reports_only_sync_warnings_of_changed_skill(skill_owner):
    skill_owner.run_json("skill", "sync", "--host", "codex")
    installed_file = Path.home() / ".agents" / "skills" / SKILL_NAME / "SKILL.md"
    installed_file.write_text("A local edit.", encoding="utf-8")

    # The text of the warning about SKILL_NAME contains the word "replace".
    other_result = create_skill(skill_owner, name="replace")
    edit_result = skill_owner.run_json("skill", "edit", SKILL_NAME, "--content", "Group them.")

    assert other_result["warnings"] == []
    [warning] = edit_result["warnings"]
    assert "local edits" in warning


def test_sync_skips_directories_that_it_did_not_create(skill_owner, create_user, output_directory):
    sync_to(skill_owner, output_directory)
    shutil.copytree(output_directory / SKILL_NAME, output_directory / "my-copy")
    (output_directory / "deploy").mkdir()
    (output_directory / "deploy" / "SKILL.md").write_text("Mine.", encoding="utf-8")
    original_files = read_tree(output_directory)
    create_skill(skill_owner, name="deploy")

    assert get_names(sync_to(skill_owner, output_directory), "foreign") == {"deploy"}
    sync_to(create_user("other"), output_directory)

    assert read_tree(output_directory) == original_files


def test_sync_preserves_local_edit_when_skill_is_updated_or_deleted(skill_owner, output_directory):
    sync_to(skill_owner, output_directory)
    with open(output_directory / SKILL_NAME / "SKILL.md", "a", encoding="utf-8") as file:
        file.write("My own step.\n")
    edited_files = read_tree(output_directory)

    skill_owner.run_json("skill", "edit", SKILL_NAME, "--content", "Group them.")
    assert get_names(sync_to(skill_owner, output_directory), "edited") == {SKILL_NAME}
    assert read_tree(output_directory) == edited_files
    error = run_failing_command(skill_owner, "add", output_directory / SKILL_NAME, "--replace")
    assert "would undo" in error

    skill_owner.run_json("skill", "delete", SKILL_NAME)
    assert get_names(sync_to(skill_owner, output_directory), "edited") == {SKILL_NAME}
    assert read_tree(output_directory) == edited_files


def test_sync_updates_and_removes_skill_when_user_added_files(lesson_owner, output_directory):
    sync_to(lesson_owner, output_directory)
    skill_directory = output_directory / SKILL_NAME
    (skill_directory / "node_modules").mkdir()
    user_files = {"node_modules/a.js": b"Mine.", "notes.md": b"Mine."}
    for path, data in user_files.items():
        (skill_directory / path).write_bytes(data)

    lesson_owner.run_json("skill", "rollback", SKILL_NAME)
    assert read_tree(skill_directory) == sync_skill_files(lesson_owner) | user_files

    (get_pool_directory(lesson_owner) / "notes.md").write_bytes(b"From the pool.")
    lesson_owner.run_json("skill", "seal", SKILL_NAME)
    assert get_names(sync_to(lesson_owner, output_directory), "edited") == {SKILL_NAME}
    lesson_owner.run_json("skill", "delete", SKILL_NAME)
    remaining_files = read_tree(skill_directory)
    del remaining_files[".evox-sync.json"]
    assert remaining_files == user_files


@pytest.mark.slow
def test_sync_replaces_file_with_directory_of_same_name(skill_owner):
    path = get_pool_directory(skill_owner) / "steps"
    path.write_bytes(b"One.")
    skill_owner.run_json("skill", "seal", SKILL_NAME)
    assert "steps" in sync_skill_files(skill_owner)
    path.unlink()
    skill_owner.run_json("skill", "seal", SKILL_NAME)
    path.mkdir()
    (path / "one.md").write_bytes(b"One.")
    skill_owner.run_json("skill", "seal", SKILL_NAME)

    assert sync_skill_files(skill_owner).keys() == {".evox-sync.json", "SKILL.md", "steps/one.md"}


def test_add_imports_local_edit_without_lesson_list(lesson_owner, output_directory):
    sync_to(lesson_owner, output_directory)
    main_file = output_directory / SKILL_NAME / "SKILL.md"
    main_file.write_bytes(main_file.read_bytes().replace(b"List", b"Group"))

    result = lesson_owner.run_json("skill", "add", main_file.parent, "--replace")

    assert result["files"] == ["SKILL.md"]
    content = lesson_owner.run_json("skill", "show", SKILL_NAME)["content"]
    assert content.encode() == main_file.read_bytes()
    assert not sync_to(lesson_owner, output_directory)["edited"]


@pytest.mark.parametrize(
    ("write_numbers", "user_files", "expected_exit_code"),
    [
        ([9], {}, KILLED_EXIT_CODE),
        pytest.param(range(1, 100), {}, 0, marks=pytest.mark.slow),
        pytest.param(range(1, 100), {"a.log": b""}, 0, marks=pytest.mark.slow),
    ],
)
def test_sync_recovers_when_previous_sync_was_killed(
    skill_owner, tmp_path, output_directory, write_numbers, user_files, expected_exit_code
):
    initial_directory = tmp_path / "initial"
    sync_to(skill_owner, output_directory)
    output_directory.rename(initial_directory)  # The edit would update it.
    skill_owner.run_json("skill", "edit", SKILL_NAME, "--content", "Group them.")
    for path, data in user_files.items():
        (initial_directory / SKILL_NAME / path).write_bytes(data)
    old_files = read_tree(initial_directory / SKILL_NAME)
    new_files = sync_skill_files(skill_owner) | user_files

    for write_number in write_numbers:
        shutil.copytree(initial_directory, output_directory)
        arguments = [str(output_directory.resolve()), str(write_number)]
        exit_code = subprocess.call([sys.executable, "-c", KILLED_SYNC_SCRIPT, *arguments])
        interrupted_files = read_tree(output_directory / SKILL_NAME)
        if user_files:
            assert interrupted_files.items() > user_files.items()
        else:
            assert interrupted_files in (old_files, new_files, {})
        sync_to(skill_owner, output_directory)
        assert read_tree(output_directory / SKILL_NAME) == new_files
        assert sorted(os.listdir(output_directory)) == [SKILL_NAME, "skill-authoring"]
        shutil.rmtree(output_directory)
        if exit_code != KILLED_EXIT_CODE:
            break
    assert write_number >= 9
    assert exit_code == expected_exit_code


def test_sync_installs_only_default_branch(maintainer, pool):
    original_files = sync_skill_files(maintainer)
    run_git(pool, "switch", "--quiet", "--create", "pull-request")
    maintainer.run_json("skill", "edit", SKILL_NAME, "--content", "Group them.")
    create_skill(maintainer, "--shareable", name="deploy")

    assert sync_skill_files(maintainer) == original_files
    assert sync_skill_files(maintainer, "deploy") == {}
    run_git(pool, "switch", "--quiet", "main")
    assert "List the changes" in maintainer.run_json("skill", "show", SKILL_NAME)["content"]


def test_sync_omits_retired_lesson_when_its_list_was_copied_into_edit(lesson_owner):
    skill = lesson_owner.run_json("skill", "show", SKILL_NAME)
    content = skill["content"].replace("List", "Group")

    lesson_owner.run_json("skill", "edit", SKILL_NAME, "--content", content)
    lesson_owner.run_json("skill", "retire", skill["lessons"][0]["id"], "--reason", "wrong")

    assert sync_skill_files(lesson_owner)["SKILL.md"].endswith(b"---\n\nGroup the changes.\n")


def test_sync_omits_lesson_when_its_file_is_missing(lesson_owner):
    shutil.rmtree(get_pool_directory(lesson_owner) / "lessons")

    assert b"Lessons" not in sync_skill_files(lesson_owner)["SKILL.md"]


def test_sync_uninstalls_skill_when_it_no_longer_matches_seal(skill_owner):
    assert sync_skill_files(skill_owner)
    main_file = get_pool_directory(skill_owner) / "SKILL.md"
    main_file.write_bytes(main_file.read_bytes().replace(b"List", b"Lose"))

    assert sync_skill_files(skill_owner) == {}
    assert skill_owner.run_json("skill", "list")["skills"][0]["state"] == "unsealed"


def test_sync_requires_approval_of_each_community_skill_version(skill_owner, create_user):
    subscriber = create_user("subscriber")
    subscriber.run_json("pull", skill_owner.home / "personal", "--name", "community")
    improve_arguments = ("improve", SKILL_NAME, "--lesson", LESSONS["link"])
    assert sync_skill_files(subscriber) == {}
    assert "unapproved" in run_failing_command(subscriber, *improve_arguments)
    subscriber.run_json("skill", "approve", SKILL_NAME)
    assert sync_skill_files(subscriber)
    candidate_id = subscriber.run_json("skill", *improve_arguments)["candidate"]

    skill_owner.run_json("skill", "patch", SKILL_NAME, "--find", "List", "--replace", "Group")
    subscriber.run_json("pull")

    assert sync_skill_files(subscriber) == {}
    error = improve_skill(subscriber, "--staged", candidate_id, exit_code=1)["error"]
    assert "unapproved" in error["cause"]
    assert "unapproved" in run_failing_command(subscriber, "patch", SKILL_NAME, "--find", "Group")


def test_sync_installs_crlf_clone_when_trusted(lesson_owner, create_user, tmp_path):
    colleague = create_user("colleague")
    colleague.cwd = tmp_path / "clone"
    source = lesson_owner.home / "personal"
    run_git(tmp_path, "clone", "--config", "core.autocrlf=true", source, colleague.cwd)
    assert b"\r\n" in (colleague.cwd / "skills" / SKILL_NAME / "SKILL.md").read_bytes()

    assert colleague.run_json("skill", "verify")["ok"]
    assert "evox pool trust" in colleague.run("skill", "sync", "--dry-run").stderr
    assert sync_skill_files(colleague) == {}
    colleague.run_json("pool", "trust", ".")
    assert sync_skill_files(colleague)["SKILL.md"] == sync_skill_files(lesson_owner)["SKILL.md"]

    patch = colleague.run_json("skill", "patch", SKILL_NAME, "--find", "List", "--pool", "personal")
    assert patch["change"] == "proposed"
    assert patch["pool"] == "personal"
    disabling = colleague.run_json("skill", "disable", SKILL_NAME, "--pool", "personal")
    assert disabling["pool"] == "personal"
    assert sync_skill_files(colleague) == {}


@pytest.mark.parametrize("command", ["list", "sync"])
def test_command_does_not_import_verifier_when_cache_is_valid(skill_owner, command):
    skill_owner.run_json("skill", command)

    process = skill_owner.start_process("skill", command, python_options=("-X", "importtime"))
    _, import_log = process.communicate()

    assert "evox_git.skills.catalog.pool_skills" in import_log
    for module_name in ("pydantic", "ruamel", "nacl", " git."):
        assert module_name not in import_log
