"""`evox init` in new directories and in existing repositories."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from pre_commit.clientlib import load_config, load_manifest

from evox_git.scaffold.file_merging import PRE_COMMIT_CONFIG_PATH, load_mapping
from tests.support.ci_jobs import PROJECT_ROOT
from tests.support.users import run_git

SOURCE_FLAG = "--source=https://example.com/evox-git@v1"
ALL_FILES_FLAGS = ("--forge=github", "--forge=gitlab", "--workflow=prove", "--workflow=evolve")
EXISTING_TEXT = "Existing text.\n"
EXISTING_CONFIG = (
    "# Existing.\nrepos:  # all\n- repo: meta\n  hooks:\n  - id: identity\nfail_fast: true\n"
)


def read_text(path):
    """Return the text of `path` without translating its line endings."""
    return path.read_bytes().decode()


@pytest.fixture
def project(tmp_path, user):
    """A code repository that has several of the template's files. It becomes `user.cwd`."""
    directory = tmp_path / "project"
    run_git(tmp_path, "init", directory)
    (directory / ".github").mkdir()
    files = {
        "README.md": EXISTING_TEXT,
        PRE_COMMIT_CONFIG_PATH: EXISTING_CONFIG,
        ".github/CODEOWNERS": "* @team",
        ".github/pull_request_template.md": EXISTING_TEXT,
        ".gitlab-ci.yml": "stages: [build]\nmake:\n  stage: build\n  script: !reference [.a, b]\n",
    }
    for path, text in files.items():
        (directory / path).write_bytes(text.encode())
    run_git(directory, "add", "--all")
    run_git(directory, "commit", "-m", "Initial commit")
    user.cwd = directory
    return directory


def test_init_commits_template_when_directory_is_new(user, tmp_path):
    result = user.run("init", "pool", "--approve", "Peer", "--owner", "org/team", *ALL_FILES_FLAGS)
    assert "second maintainer key" in result.stdout
    user.cwd = pool = tmp_path / "pool"
    paths = run_git(pool, "ls-files").split()
    assert {"README.md", "CONTRIBUTING.md", ".gitattributes"} < set(paths)
    assert run_git(pool, "status", "--porcelain") == ""
    assert "/trust/ @org/team\n" in read_text(pool / "CODEOWNERS")
    assert "approve: peer" in read_text(pool / "trust/0001.yaml")
    assert user.run_json("pre-commit", "all", *paths)["findings"] == []
    # No file contains a local path or an unrendered template delimiter.
    patterns = ("-e", tmp_path, "-e", PROJECT_ROOT, "-e", "<%")
    assert run_git(pool, "grep", "-l", "-I", *patterns, check=False) == ""


@pytest.mark.parametrize(
    ("url", "flags", "expected_paths"),
    [
        ("git@github.com:o/r.git", [], [".github/workflows/evox.yml"]),
        ("https://gitlab.example.com/o/r", [], [".gitlab-ci.yml"]),
        ("https://git.example.com/o/r", ["--forge=GitLab"], [".gitlab-ci.yml"]),
        (
            "https://git.example.com/o/r",
            ["--workflow=prove"],
            [".github/workflows/evox.yml", ".github/workflows/prove.yml"],
        ),
    ],
)
def test_init_writes_only_selected_ci_files(user, tmp_path, url, flags, expected_paths):
    run_git(tmp_path, "init", "clone")
    run_git(tmp_path / "clone", "remote", "add", "origin", url)
    paths = user.run_json("init", "clone", SOURCE_FLAG, *flags)["committed"]
    assert [path for path in paths if path.endswith(".yml")] == expected_paths


@pytest.mark.parametrize(
    ("pipeline", "expected_tags", "runs_for_every_merge_request"),
    [
        (
            "a: {script: b, tags: [docker, gpu]}\nc: {script: d, tags: [docker]}\n",
            ["docker"],
            False,
        ),
        (
            "a: {script: b, tags: [production]}\nc: {script: d, only: [merge_requests]}\n",
            None,
            True,
        ),
    ],
)
def test_init_fits_job_to_existing_gitlab_pipeline(
    project, user, pipeline, expected_tags, runs_for_every_merge_request
):
    (project / ".gitlab-ci.yml").write_bytes(pipeline.encode())
    user.run_json("init", SOURCE_FLAG)
    job = load_mapping(read_text(project / ".gitlab-ci.yml"))["evox-verify"]
    merge_request_rule, branch_rule = (rule["if"] for rule in job["rules"])
    assert job["inherit"] == {"default": ["tags"]}
    assert job.get("tags") == expected_tags
    assert merge_request_rule.endswith('"merge_request_event"') == runs_for_every_merge_request
    assert branch_rule == "$CI_COMMIT_BRANCH"


def test_init_fails_when_pool_exists(user, pool):
    assert user.run_json("init", exit_code=1)["error"]["code"] == "E_GUARD"


def test_init_commits_wheel_that_can_create_another_pool(user, tmp_path):
    pool = Path(user.run_json("init", "pool")["path"])
    site_directory = tmp_path / "site"
    with zipfile.ZipFile(next(pool.glob("checker/*.whl"))) as wheel:
        wheel.extractall(site_directory)

    script = "import evox_git.api.init as module; module.init('../next'); print(module.__file__)"
    command = [sys.executable, "-c", script]
    module_path = subprocess.check_output(command, cwd=site_directory, text=True)

    assert Path(module_path).is_relative_to(site_directory)
    assert run_git(tmp_path / "next", "ls-files") == run_git(pool, "ls-files")


def test_init_uses_top_level_and_current_branch_when_clone_is_empty(user, tmp_path):
    run_git(tmp_path, "init", "--bare", "--initial-branch=trunk", "remote")
    run_git(tmp_path, "clone", "remote", "clone")
    assert user.run_json("init", "clone", SOURCE_FLAG)["path"] == str(tmp_path / "clone")
    assert '"trunk"' in read_text(tmp_path / "clone/.github/workflows/evox.yml")


def test_init_embeds_pool_and_only_adds_lines_when_repository_has_files(project, user):
    result = user.run_json("init", "--owner", "@maintainer")

    assert result["path"] == str(project / ".evox")
    assert result["left_alone"] == {}
    assert run_git(project, "status", "--porcelain") == ""
    assert read_text(project / "README.md") == EXISTING_TEXT
    assert read_text(project / ".github/pull_request_template.md") == EXISTING_TEXT
    assert read_text(project / ".github/CODEOWNERS").startswith("* @team\n")
    assert "/.evox/trust/ @maintainer" in read_text(project / ".github/CODEOWNERS")
    assert all(path.name.startswith("evox") for path in project.glob(".github/workflows/*"))
    assert "stage: .pre" in read_text(project / ".gitlab-ci.yml")
    numstat = run_git(project, "diff", "--numstat", "HEAD~", PRE_COMMIT_CONFIG_PATH)
    _, deleted_line_count, _ = numstat.split()
    assert deleted_line_count == "0"
    config = load_config(str(project / PRE_COMMIT_CONFIG_PATH))
    assert [repo["repo"] for repo in config["repos"]] == ["local", "meta"]
    assert user.run_json("verify", "--base", "HEAD~")["findings"] == []


def test_init_leaves_uncommitted_changes_uncommitted(project, user):
    config_path = project / PRE_COMMIT_CONFIG_PATH
    config_path.write_bytes((EXISTING_CONFIG + "# Uncommitted.\n").encode())
    (project / "staged.py").write_bytes(b"pass\n")
    run_git(project, "add", "staged.py")
    (project / ".github/workflows").mkdir()
    (project / ".github/workflows/evox.yml").write_bytes(b"name: existing\n")

    result = user.run_json("init", SOURCE_FLAG)

    assert result["uncommitted"] == [PRE_COMMIT_CONFIG_PATH]
    assert list(result["left_alone"]) == [".github/workflows/evox.yml"]
    assert read_text(project / ".github/workflows/evox.yml") == "name: existing\n"
    assert run_git(project, "show", f"HEAD:{PRE_COMMIT_CONFIG_PATH}") == EXISTING_CONFIG.strip()
    assert run_git(project, "diff", "--cached", "--name-only") == "staged.py"
    assert "# Uncommitted." in read_text(config_path)
    assert "evox-signatures" in read_text(config_path)


def test_init_fails_when_subdirectory_has_files(project, user):
    assert user.run_json("init", ".github", exit_code=1)["error"]["code"] == "E_GUARD"


def test_init_creates_separate_repository_when_subdirectory_is_new(project, user):
    result = user.run_json("init", "new", SOURCE_FLAG)
    assert Path(result["path"], ".git").is_dir()


def test_init_uses_top_level_and_keeps_existing_files_when_root_is_set(project, user):
    (project / ".gitattributes").write_bytes(b"*.bat eol=crlf\n")
    assert user.run_json("init", "--root", SOURCE_FLAG)["path"] == str(project)
    assert read_text(project / "README.md") == EXISTING_TEXT
    assert run_git(project, "check-attr", "eol", "run.bat").endswith("crlf")


def test_init_fails_when_target_is_git_directory_or_symbolic_link(project, user, tmp_path):
    run_git(tmp_path, "init", "--bare", "remote")
    (project / ".evox").symlink_to(tmp_path / "link-target")
    for directory in (tmp_path / "remote", ".git", "."):
        result = user.run_json("init", directory, SOURCE_FLAG, exit_code=1)
        assert result["error"]["code"] == "E_GUARD"
    assert list(tmp_path.glob("**/trust")) == []


def test_init_preserves_bytes_when_existing_files_are_not_utf_8(project, user):
    utf_16_content = "* @team\n".encode("utf-16")
    latin_1_content = "# café\na: {script: b}\n".encode("latin-1")
    (project / ".github/CODEOWNERS").write_bytes(utf_16_content)
    (project / ".gitlab-ci.yml").write_bytes(latin_1_content)

    result = user.run_json("init", SOURCE_FLAG)

    assert list(result["left_alone"]) == [".github/CODEOWNERS"]
    assert (project / ".github/CODEOWNERS").read_bytes() == utf_16_content
    merged_content = (project / ".gitlab-ci.yml").read_bytes()
    assert merged_content.startswith(latin_1_content)
    assert b"stage: test" in merged_content


def test_init_commits_no_hidden_edit_when_autocrlf_and_skip_worktree_are_set(project, user):
    run_git(project, "config", "core.autocrlf", "true")
    (project / PRE_COMMIT_CONFIG_PATH).unlink()
    run_git(project, "checkout", PRE_COMMIT_CONFIG_PATH)
    run_git(project, "update-index", "--skip-worktree", ".gitlab-ci.yml", ".github/CODEOWNERS")
    (project / ".gitlab-ci.yml").write_bytes(b"private: {script: b}\n")
    (project / ".github/CODEOWNERS").unlink()

    result = user.run_json("init", SOURCE_FLAG)

    assert result["uncommitted"] == [".gitlab-ci.yml"]
    assert list(result["left_alone"]) == [".github/CODEOWNERS"]
    assert run_git(project, "status", "--porcelain") == ""
    numstat = run_git(project, "diff", "--numstat", "--diff-filter=M", "HEAD~", "HEAD")
    _, deleted_line_count, modified_path = numstat.split()
    assert deleted_line_count == "0"
    assert modified_path == PRE_COMMIT_CONFIG_PATH


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--source", "https://name:" + "word@example.com/r@v1"),
        ("--source", "evox-git"),
        ("--source", "https://example.com/r@v1\nrun: x"),
        ("--owner", "two words"),
        ("--name", "a\nb"),
    ],
)
def test_init_creates_nothing_when_option_is_invalid(user, tmp_path, flag, value):
    assert user.run_json("init", "pool", flag, value, exit_code=1)["error"]["code"] == "E_ARGS"
    assert not (tmp_path / "pool").exists()


def test_init_configures_every_hook_in_manifest(user, tmp_path):
    user.run_json("init", "pool", SOURCE_FLAG)
    (repo,) = load_config(str(tmp_path / "pool" / PRE_COMMIT_CONFIG_PATH))["repos"]
    manifest = load_manifest(str(PROJECT_ROOT / ".pre-commit-hooks.yaml"))
    assert [hook["id"] for hook in repo["hooks"]] == [hook["id"] for hook in manifest]
    assert repo["repo"] == "https://example.com/evox-git"
    assert repo["rev"] == "v1"


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], [SOURCE_FLAG], ["--source=https://github.com/o/r@v1"]])
def test_init_writes_ci_files_that_match_their_schemas(user, flags):
    pool = Path(user.run_json("init", "pool", *flags, *ALL_FILES_FLAGS)["path"])
    paths_by_schema = {
        "github-workflows": pool.glob(".github/workflows/*"),
        "gitlab-ci": [pool / ".gitlab-ci.yml"],
        "github-actions": [PROJECT_ROOT / "action.yml"],
    }
    for schema, paths in paths_by_schema.items():
        command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", f"vendor.{schema}"]
        result = subprocess.run([*command, *paths], capture_output=True, encoding="utf-8")
        assert result.returncode == 0, result.stdout + result.stderr
