"""Concurrent branches merge to the same state in any order and by any merge method."""

import random

import pytest

from evox_git.api import decisions
from evox_git.api.deposit import deposit
from tests.support import corpus
from tests.support.users import run_git

SHARED_GENE_COUNT = 3
METHOD_SETS = [["merge"], ["squash"], ["rebase"], ["merge", "squash", "rebase"]]


def push_branches(team, member_count, branch_count, rng):
    """Push branches from one base commit, and return the expected state of each gene.

    Each branch deposits a gene, and approves or quarantines one of the genes in the base commit.
    """
    contributors = [team.add_member(f"contributor-{number}") for number in range(member_count)]
    genes = corpus.generate_genes(branch_count + SHARED_GENE_COUNT, seed=3)
    with team.maintainer.activate():
        shared_genes = deposit(genes[branch_count:], shareable=True)["deposited"]
    team.push()
    for contributor in contributors:
        team.clone_pool(contributor)
    expected_states = {gene["id"]: "pending" for gene in shared_genes}
    for number, fields in enumerate(genes[:branch_count]):
        contributor = contributors[number % member_count]
        run_git(contributor.cwd, "switch", "--quiet", "--create", f"b{number}", "origin/main")
        with contributor.activate():
            (gene,) = deposit([fields], shareable=True, approve=True)["deposited"]
            expected_states[gene["id"]] = "approved"
            shared_id = rng.choice(shared_genes)["id"]
            if rng.random() < 0.5:
                decision = decisions.approve(shared_id)
            else:
                decision = decisions.quarantine(shared_id, "The fix is incorrect.")
            expected_states[shared_id] = decision["state"]
        run_git(contributor.cwd, "push", "--quiet", "origin", f"b{number}")
    return expected_states


def merge_branch(checkout, branch, method):
    if method == "merge":
        run_git(checkout, "merge", "--quiet", "--no-ff", "--no-edit", branch)
    elif method == "squash":
        run_git(checkout, "merge", "--quiet", "--squash", branch)
        run_git(checkout, "commit", "--quiet", "-m", "Squashed")
    else:
        run_git(checkout, "rebase", "--quiet", "main", branch)
        run_git(checkout, "switch", "--quiet", "-C", "main")


@pytest.mark.parametrize(
    ("member_count", "branch_count"), [(3, 9), pytest.param(20, 200, marks=pytest.mark.slow)]
)
def test_merge_produces_same_tree_in_any_order(team, create_user, member_count, branch_count):
    rng = random.Random(7)
    expected_states = push_branches(team, member_count, branch_count, rng)
    tree_ids = set()
    for index, methods in enumerate(METHOD_SETS):
        reader = team.clone_pool(create_user(f"reader-{index}"))
        for number in rng.sample(range(branch_count), branch_count):
            merge_branch(reader.cwd, f"origin/b{number}", rng.choice(methods))
        assert reader.get_gene_states() == expected_states
        reader.run_json("verify", "--base", "origin/main")
        tree_ids.add(run_git(reader.cwd, "rev-parse", "HEAD^{tree}"))
    assert len(tree_ids) == 1
