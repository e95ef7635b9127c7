"""`evox pre-commit`, called directly. test_pre_commit_framework.py runs it through pre-commit."""

import subprocess
import sys

import pytest

from tests.support.pool_builder import (
    AUTHOR,
    COLLEAGUE,
    MAINTAINER,
    NON_MEMBER,
    SESSION_ID,
    TOKEN,
    PoolBuilder,
    build_enrolment,
    list_rules,
)


@pytest.fixture
def run_hook(builder, user):
    """A function that stages all changes if `stage`, and returns the JSON of `evox pre-commit`."""

    def run(check="all", *files, stage=True):
        if stage:
            builder.run_git("add", "--all")
        result = user.run("pre-commit", "--json", check, "--", *files)
        assert result.exit_code == (0 if result.data["ok"] else 1)
        return result.data

    return run


def test_each_hook_reports_only_its_own_rules(merged_gene, builder, run_hook):
    builder.add_gene(AUTHOR, "locked", fix="TODO")
    builder.add_gene(AUTHOR, "shallow", fix=f"Run export GH_TOKEN={TOKEN} first.")
    merged_gene.replace("install PyYAML", "install PyYAML-fast")
    assert list_rules(run_hook("deposition")) == ["placeholder"]
    assert list_rules(run_hook("redaction")) == ["provider-token"]
    assert list_rules(run_hook("signatures")) == ["bad-signature"]


def test_redaction_hook_reports_line_when_gene_is_unsigned(merged_gene, builder, user):
    builder.write_file(
        "genes/new.yaml", f"summary: A pitfall\nfix: |\n  Run make.\n  Use {TOKEN}\n"
    )
    builder.run_git("add", "--all")
    result = user.run("pre-commit", "redaction")
    assert result.exit_code == 1
    assert result.stdout.startswith("genes/new.yaml:4: [redaction/provider-token]")
    assert TOKEN not in result.stdout + result.stderr


def test_hook_checks_index_instead_of_work_tree(merged_gene, builder, run_hook):
    notes_path = builder.write_file("notes.md", TOKEN)
    builder.run_git("add", "--all")
    notes_path.write_text("Nothing.\n", encoding="utf-8")
    assert list_rules(run_hook(stage=False)) == list_rules(run_hook("all", "notes.md", stage=False))
    assert not run_hook(stage=False)["ok"]
    builder.run_git("add", "--all")
    notes_path.write_text(TOKEN, encoding="utf-8")
    assert run_hook(stage=False)["ok"]


def test_redaction_hook_scans_comments_and_names_despite_pragmas(merged_gene, builder, run_hook):
    merged_gene.replace(
        "kind:", f"# {TOKEN}  # pragma: allowlist secret  # noqa  # evox: ignore\nkind:"
    )
    builder.write_file(f"{TOKEN}.md", "Nothing.\n")
    result = run_hook("redaction")
    assert list_rules(result) == ["provider-token"] * 2
    assert TOKEN not in str(result)


def test_hook_rejects_deletion_only_when_record_is_merged(merged_gene, builder, run_hook):
    unmerged_gene = builder.add_gene(AUTHOR, "locked")
    builder.commit()
    unmerged_gene.path.unlink()
    assert run_hook()["ok"]
    merged_gene.path.unlink()
    assert list_rules(run_hook()) == ["deleted-gene"]


def test_hook_uses_members_of_main_when_branch_is_behind(merged_gene, builder, run_hook):
    builder.run_git("switch", "-q", "main")
    builder.add_link(MAINTAINER, add=build_enrolment("newcomer", NON_MEMBER))
    builder.commit()
    builder.run_git("switch", "-q", "change")
    builder.add_gene(NON_MEMBER, "locked")
    assert run_hook()["ok"]


def test_hook_ignores_errors_merged_from_main(merged_gene, builder, run_hook):
    builder.commit("Diverge from main")
    builder.run_git("switch", "-q", "main")
    builder.add_gene(NON_MEMBER, "locked", fix="TODO")
    builder.commit()
    builder.run_git("switch", "-q", "change")
    builder.run_git("merge", "-q", "--no-commit", "main")
    assert run_hook()["ok"]


def test_hook_checks_first_commit_and_allows_open_session(builder, run_hook):
    builder.add_entry(COLLEAGUE, "open", SESSION_ID)
    assert run_hook()["ok"]
    builder.add_gene(NON_MEMBER)
    assert list_rules(run_hook()) == ["not-a-member"]


def test_hook_checks_committed_files_when_passed_as_arguments(builder, run_hook):
    invalid_gene = builder.add_gene(fix="TODO")
    invalid_gene.replace("comes from", "came from")
    builder.commit()
    assert run_hook()["ok"]
    for files in ([invalid_gene.path], builder.run_git("ls-files").split()):
        assert list_rules(run_hook("all", *files)) == ["bad-signature", "placeholder"]


def test_hook_fails_when_file_or_repository_is_unreadable(
    merged_gene, builder, run_hook, user, tmp_path
):
    builder.write_file("genes/broken.yaml", f"fix: [{TOKEN}".encode("utf-16"))
    assert list_rules(run_hook()) == ["malformed", "provider-token"]
    assert user.run("pre-commit", cwd=tmp_path).exit_code == 1
    (builder.work_tree / ".git/index").write_bytes(b"damaged")
    assert user.run("pre-commit").exit_code == 1


def test_hook_ignores_files_outside_embedded_pool(tmp_path, user):
    user.cwd = tmp_path / "code"
    builder = PoolBuilder(user.cwd, ".evox")
    builder.commit()
    builder.write_file("../settings.py", TOKEN)
    builder.run_git("add", "--all")
    assert user.run_json("pre-commit", "all", "settings.py")["ok"]
    assert user.run_json("pre-commit", "message", "settings.py")["ok"]
    builder.write_file("notes.md", TOKEN)
    builder.run_git("add", "--all")
    assert user.run_json("pre-commit", exit_code=1)["findings"][0]["path"] == ".evox/notes.md"
    assert list_rules(user.run_json("pre-commit", "message", "settings.py", exit_code=1)) == [
        "provider-token"
    ]


@pytest.mark.parametrize(
    ("check", "slow_module"), [("redaction", "pydantic"), ("signatures", "evox_git.gates.checks")]
)
def test_hook_does_not_import_slow_modules(merged_gene, builder, check, slow_module):
    builder.add_gene(AUTHOR, "locked")
    builder.run_git("add", "--all")
    script = (
        "import sys; from evox_git.cli.main import main;"
        f"assert main(['pre-commit', '{check}']) == 0; print(*sys.modules)"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", script], cwd=builder.work_tree, text=True
    )
    modules = set(output.split())
    assert "evox_git.verification.staged_change" in modules
    assert {slow_module, "git", "cryptography", "evox_git.pool.skills"} & modules == set()


def test_redaction_hook_fast_path_follows_policy(builder, run_hook):
    builder.add_link(MAINTAINER, policy={"code_names": ["bluejay"]})
    builder.start_branch()
    builder.add_gene(AUTHOR, fix="Run make bluejay.")
    assert list_rules(run_hook("redaction")) == ["policy-code-name"]
    builder.run_git("reset", "-q")
    builder.add_link(MAINTAINER, policy={"contribute": "anyone"})
    builder.run_git("add", "trust")
    builder.run_git("commit", "-qm", "Drop the code name")
    assert run_hook("redaction")["ok"]


@pytest.mark.parametrize(("editor", "expected_ok"), [("vi", True), (":", False)])
def test_message_hook_scans_comment_lines_only_when_git_keeps_them(
    merged_gene, builder, run_hook, monkeypatch, editor, expected_ok
):
    monkeypatch.setenv("GIT_EDITOR", editor)
    message_path = builder.write_file(".git/COMMIT_EDITMSG", f"Fix it\n\n#12 needs {TOKEN}\n")
    assert run_hook("message", message_path)["ok"] == expected_ok
