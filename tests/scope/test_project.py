import pytest

from evox_git.scope.derivation import ScopeDeriver, resolve_repositories
from evox_git.scope.project import Project, get_os_name
from evox_git.scope.repositories import normalize_url
from tests.support.projects import create_repository, format_uv_lock
from tests.support.users import run_git

URL = "git@example.com:Acme/app.git"
PYDANTIC_2 = {"applies_to": {"packages": {"pydantic": ">=2,<3"}}}


@pytest.fixture
def app(tmp_path):
    files = {
        "scripts/seed.sh": "true",
        "package.json": "{}",
        "uv.lock": format_uv_lock({"pydantic": "2.9.0"}),
    }
    return create_repository(tmp_path / "app", files, URL)


def find_mismatch(directory, fields):
    project = Project(str(directory))
    mismatch = project.find_scope_mismatch(fields)
    project.save_cache()
    return mismatch


def derive_scope(directory, **fields):
    return ScopeDeriver(Project(str(directory)), reads_files=True).add_scope(fields)


@pytest.mark.parametrize(
    "url", [URL, "https://me:token@example.com/acme/app/", "ssh://git@example.com:22/acme/app.git"]
)
def test_normalize_url_agrees_for_all_forms(url):
    assert normalize_url(url) == "example.com/acme/app"


def test_repository_scope_covers_work_trees_forks_and_shallow_clones(app, tmp_path):
    fields = resolve_repositories({"applies_to": {"repositories": ["."]}}, Project(str(app)))
    run_git(app, "worktree", "add", tmp_path / "work-tree")
    run_git(tmp_path, "clone", app, "fork")
    run_git(app, "commit", "--allow-empty", "-m", "Second")
    run_git(tmp_path, "clone", "--depth=1", app.as_uri(), "shallow")
    run_git(tmp_path / "shallow", "remote", "set-url", "origin", "https://example.com/acme/app")
    create_repository(tmp_path / "other")

    names = ["app/scripts", "work-tree", "fork", "shallow", "other", "."]
    assert [name for name in names if find_mismatch(tmp_path / name, fields)] == ["other", "."]
    assert "acme" not in str(fields).lower()


def test_package_scope_follows_lock_file_when_it_changes(app):
    assert find_mismatch(app / "scripts", PYDANTIC_2) is None
    (app / "uv.lock").write_text(format_uv_lock({"pydantic": "1.10.0"}), encoding="utf-8")
    assert "uv.lock has 1.10.0" in find_mismatch(app / "scripts", PYDANTIC_2)


@pytest.mark.parametrize("text", ["[[package", format_uv_lock({"other": "1.0"})])
def test_package_scope_excludes_nothing_when_version_is_unknown(tmp_path, text):
    (tmp_path / "uv.lock").write_text(text, encoding="utf-8")
    assert find_mismatch(tmp_path, PYDANTIC_2) is None


def test_add_scope_derives_only_project_specific_references(app):
    fields = derive_scope(app / "scripts", fix="Edit package.json and a.py, then run ./seed.sh.")
    assert fields["references"] == ["scripts/seed.sh"]
    assert fields["applies_to"]["repositories"]
    assert "applies_to" not in derive_scope(app, fix="Edit package.json and uv.lock.")


def test_add_scope_derives_package_unless_fix_changes_its_version(app):
    summary = "Pydantic 2 has no dict method"
    assert derive_scope(app, summary=summary, fix="Call model_dump().").items() > PYDANTIC_2.items()
    assert "applies_to" not in derive_scope(app, summary=summary, fix="Upgrade the plugin.")


def test_add_scope_derives_os_unless_command_runs_in_container(tmp_path):
    manager = {"linux": "apt-get", "macos": "brew", "windows": "winget"}[get_os_name()]
    fields = derive_scope(tmp_path, fix=f"Run {manager} install jq.")
    assert fields["applies_to"] == {"os": [get_os_name()]}
    assert "applies_to" not in derive_scope(
        tmp_path, fix=f"{manager} install jq in the Dockerfile."
    )
