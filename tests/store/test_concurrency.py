"""Concurrent processes that write to one pool."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import corpus
from tests.support.users import run_git


def run_in_subprocess(user, *arguments):
    """Run `evox ARGUMENTS --json`, assert that it succeeds, and return the parsed output."""
    process = user.start_process(*arguments, "--json")
    stdout, stderr = process.communicate()
    assert process.returncode == 0, stderr
    return json.loads(stdout)


def count_commits(directory):
    return int(run_git(directory, "rev-list", "--count", "HEAD"))


@pytest.mark.parametrize(
    ("process_count", "write_count"), [(4, 8), pytest.param(16, 400, marks=pytest.mark.slow)]
)
def test_writes_are_all_committed_when_concurrent(user, pool, process_count, write_count):
    contended_id = user.deposit("yaml", "--shareable")["id"]
    initial_commit_count = count_commits(pool)

    def deposit_and_decide(index, gene):
        flags = [f"--{name}={gene[name]}" for name in ("summary", "avoid", "fix")]
        gene_id = run_in_subprocess(user, "deposit", *flags, "--shareable")["deposited"][0]["id"]
        run_in_subprocess(user, "recall", "--query", gene["summary"])
        if index % 2:
            run_in_subprocess(user, "quarantine", gene_id, contended_id, "--reason", "It is wrong.")
            return gene_id, "quarantined"
        run_in_subprocess(user, "approve", gene_id, contended_id, "--skip-evidence")
        return gene_id, "approved"

    genes = list(corpus.generate_genes(write_count // 2, seed=2))
    with ThreadPoolExecutor(process_count) as executor:
        expected_states = dict(executor.map(deposit_and_decide, range(len(genes)), genes))

    last_verb = run_git(pool, "log", "-1", "--format=%s").split()[0]
    expected_states[contended_id] = {"Approve": "approved", "Quarantine": "quarantined"}[last_verb]
    assert user.get_gene_states() == expected_states
    assert count_commits(pool) == initial_commit_count + write_count
    assert run_git(pool, "status", "--porcelain") == ""
    user.run_json("verify")


def test_first_deposits_create_one_key_and_one_pool_when_concurrent(user):
    def deposit_gene(gene):
        flags = ("--summary", gene["summary"], "--fix", gene["fix"], "--auto-approve")
        return run_in_subprocess(user, "deposit", *flags)["deposited"][0]["id"]

    with ThreadPoolExecutor(4) as executor:
        gene_ids = list(executor.map(deposit_gene, corpus.generate_genes(4, seed=2)))
    assert user.get_gene_states() == dict.fromkeys(gene_ids, "approved")


def test_share_branches_both_merge_when_two_users_share_concurrently(team):
    users = [team.subscribe(team.add_member(name)) for name in ("first", "second")]
    genes = [users[0].deposit("yaml", "--shareable"), users[1].deposit("locked", "--shareable")]

    with ThreadPoolExecutor(2) as executor:
        results = list(executor.map(lambda user: run_in_subprocess(user, "share"), users))
    for result in results:
        team.merge_branch(result["branch"])

    assert team.maintainer.get_gene_states() == {gene["id"]: "approved" for gene in genes}
