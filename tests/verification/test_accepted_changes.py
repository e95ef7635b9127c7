"""`evox verify --base` accepts and summarizes valid changes."""

import pytest

from evox_git.records import clock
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
from tests.support.users import run_git


def test_verify_accepts_cli_records_until_skill_is_edited(pool, user, create_user):
    run_git(pool, "switch", "-qc", "change")
    user.run_json("member", "add", "colleague@example.org", create_user("colleague").key)
    user.run_json("session", "open", "install the dependencies")
    gene = user.deposit("yaml", "--shareable")
    user.run_json("hit", gene["id"])
    user.run_json("session", "close", "done")
    skill_flags = ("--description", "Keep notes.", "--content", "Run make.")
    user.run_json("skill", "create", "notes", *skill_flags, "--pool", pool)
    result = user.run_json("verify", "--base", "main")
    assert result["findings"] == []
    added_genes = result["change"]["genes"]
    assert [(added["id"], added["state"]) for added in added_genes] == [(gene["id"], "approved")]

    run_git(pool, "branch", "-f", "main")
    with (pool / "skills/notes/SKILL.md").open("a", encoding="utf-8") as skill_file:
        skill_file.write("Run make clean.\n")
    assert list_rules(user.run_json("verify", "--base", "main", exit_code=1)) == ["edited-skill"]
    assert list_rules(user.run_json("verify", exit_code=1)) == ["edited-skill"]


def test_verify_uses_current_members_when_branch_is_behind(merged_gene, commit_and_verify, builder):
    builder.run_git("switch", "-q", "main")
    builder.add_link(MAINTAINER, add=build_enrolment("newcomer", NON_MEMBER))
    builder.add_entry(COLLEAGUE, "quarantine", merged_gene.id, reason="It is wrong.")
    builder.add_gene(COLLEAGUE, "shallow")
    builder.commit()
    builder.run_git("switch", "-q", "change")
    gene = builder.add_gene(NON_MEMBER, "locked")
    result = commit_and_verify()
    assert result["findings"] == []
    assert result["change"]["pending"] == [gene.id]
    assert result["change"]["genes"][0]["signer"] == "newcomer"


def test_verify_ignores_errors_that_base_already_has(builder, commit_and_verify, user):
    edited_gene = builder.add_gene()
    non_member_gene = builder.add_gene(NON_MEMBER, "shallow")
    edited_gene.replace("PyYAML.", "PyYAML-fast.")
    builder.write_file("trust/notes.txt", "Nothing.\n")
    builder.write_file("notes.md", f"{TOKEN}\n")
    builder.add_entry(AUTHOR, "open", SESSION_ID)
    builder.start_branch()
    builder.add_gene(AUTHOR, "locked")
    builder.add_link(MAINTAINER, add=build_enrolment("author", AUTHOR, "maintainer"))
    builder.write_file("notes.md", f"More.\n{TOKEN}\n")
    non_member_gene.path.rename(builder.root / "genes" / non_member_gene.path.name)
    assert commit_and_verify()["findings"] == []

    pool_result = user.run_json("verify", exit_code=1)
    assert list_rules(pool_result) == ["bad-signature", "not-a-member", "stray-file"]
    assert list_rules(pool_result, "warning") == ["open-without-close"]
    reported_paths = [builder.work_tree / finding["path"] for finding in pool_result["findings"]]
    assert edited_gene.path in reported_paths

    edited_gene.path.unlink()
    assert commit_and_verify()["findings"] == []


def test_verify_accepts_moved_and_reencoded_records(
    merged_gene, approval_path, commit_and_verify, builder
):
    approval_path.rename(builder.root / "ledger" / approval_path.name)
    merged_gene.path.write_bytes(
        b"\xef\xbb\xbf" + merged_gene.path.read_bytes().replace(b"\n", b"\r\n")
    )
    result = commit_and_verify()
    assert (result["findings"], result["records"]) == ([], 0)


def test_verify_accepts_removal_of_duplicate_file(builder, commit_and_verify):
    gene = builder.add_gene()
    builder.write_file(f"genes/{gene.path.name}", gene.path.read_bytes())
    builder.start_branch()
    gene.path.unlink()
    assert commit_and_verify()["findings"] == []


def test_verify_accepts_deletion_when_record_is_purged(merged_gene, commit_and_verify, builder):
    builder.add_ruling("purge", merged_gene.id)
    merged_gene.path.unlink()
    result = commit_and_verify()
    assert result["findings"] == []
    assert result["change"]["rulings"][0]["subject"] == merged_gene.id


@pytest.mark.parametrize("compromised", [False, True])
def test_verify_accepts_key_removal_when_records_are_listed_or_compromised(
    merged_gene, commit_and_verify, builder, compromised
):
    compromise_fields = {"compromised_since": clock.get_current_timestamp()} if compromised else {}
    standing = [] if compromised else [merged_gene.id]
    builder.add_link(
        MAINTAINER, remove={"keys": [AUTHOR.key], **compromise_fields}, standing=standing
    )
    assert commit_and_verify()["findings"] == []


def test_verify_allows_policy_terms_only_in_trust_chain(merged_gene, commit_and_verify, builder):
    builder.add_link(
        MAINTAINER, policy={"domains": ["build.corp.internal"], "code_names": ["bluejay"]}
    )
    assert commit_and_verify()["findings"] == []
    builder.write_file("notes.md", "About bluejay.\n")
    assert list_rules(commit_and_verify()) == ["policy-code-name"]


def test_verify_accepts_entry_one_millisecond_after_future_entry(builder, commit_and_verify):
    gene = builder.add_gene()
    future = "2999-01-01T00:00:00.000Z"
    builder.add_entry(AUTHOR, "approve", gene.id, timestamp=future)
    builder.start_branch()
    builder.add_entry(COLLEAGUE, "quarantine", gene.id, timestamp=clock.increment_timestamp(future))
    assert commit_and_verify()["findings"] == []


def test_verify_summarizes_merged_gene_when_peer_approves_it(builder, commit_and_verify):
    builder.add_link(MAINTAINER, policy={"approve": "peer"})
    gene = builder.add_gene(AUTHOR)
    builder.start_branch()
    builder.add_entry(COLLEAGUE, "approve", gene.id)
    result = commit_and_verify()
    assert result["findings"] == []
    assert result["change"]["decisions"][0]["gene"]["text"]["fix"] == gene.fields["fix"]


def test_verify_allows_addresses_but_not_secrets_in_git_trailers(merged_gene, commit_and_verify):
    # The literals are split so that leak scanners do not report this file.
    address = "<author@mail" + "box.org>"
    remote = "git.corp.inter" + "nal:team/pool"
    assert commit_and_verify(f"Add\n\nSigned-off-by: Author {address}\nCc: Author {address}")["ok"]
    assert commit_and_verify(f"Add (#3)\n\n* Merge branch 'main' of {remote} into change")["ok"]
    commit_and_verify(f"Add\n\nSigned-off-by: Author <{TOKEN}@example.com>")
    result = commit_and_verify(f"Merge branch 'main' of {TOKEN}")
    assert list_rules(result) == ["provider-token"] * 2


def test_verify_warns_when_policy_blocks_merged_genes(merged_gene, commit_and_verify, builder):
    builder.add_link(MAINTAINER, policy={"code_names": ["PyYAML"]})
    result = commit_and_verify()
    [finding] = result["findings"]
    assert result["ok"]
    assert finding["rule"] == "blocks-merged-genes"
    assert merged_gene.id[:12] in finding["message"]


def test_verify_scans_only_pool_files_when_pool_is_embedded(tmp_path, user):
    user.cwd = project = tmp_path / "code"
    run_git(tmp_path, "init", "-q", "code")
    run_git(project, "commit", "--allow-empty", "-m", "Start")
    run_git(project, "switch", "-qc", "add-pool")
    builder = PoolBuilder(project, ".evox")
    builder.add_gene()
    builder.commit()
    (project / "src").mkdir()
    (project / "src/settings.py").write_text(f"TOKEN = '{TOKEN}'\n", encoding="utf-8")
    builder.commit(f"Use {TOKEN}")
    result = user.run_json("verify", "--base", "main", cwd=project / "src")
    assert result["findings"] == []
    assert result["change"]["links"][0]["founds"]
    assert result["change"]["genes"][0]["path"].startswith(".evox/genes/")

    builder.write_file("notes.md", TOKEN)
    builder.commit()
    [finding] = user.run_json("verify", "--base", "main", exit_code=1)["findings"]
    assert finding["path"] == ".evox/notes.md"


def test_verify_accepts_gene_when_base_renamed_its_directory(
    merged_gene, commit_and_verify, builder
):
    builder.run_git("switch", "-q", "main")
    builder.run_git("mv", merged_gene.path.parent, "genes/python")
    builder.commit()
    builder.run_git("switch", "-q", "change")
    builder.add_gene(AUTHOR, "locked")
    assert commit_and_verify()["findings"] == []
