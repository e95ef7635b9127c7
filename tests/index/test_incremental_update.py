"""An incrementally updated index gives the same results as one built from scratch."""

import random
import shutil

import pytest

from evox_git.api import decisions, members
from evox_git.api.deposit import deposit
from evox_git.api.genes import list_genes
from evox_git.api.recall import recall
from evox_git.errors import EvoxError
from evox_git.pool.sources import DirectorySource
from evox_git.verification.full_pool import verify_pool
from tests.support.corpus import generate_genes
from tests.support.users import run_git

BRANCHES = ["main", "side"]


class RandomPoolEditor:
    """Random operations by `maintainer` and `member` on the maintainer's checkout."""

    def __init__(self, seed, maintainer, member):
        self.deposited_genes = {}
        self._random = random.Random(seed)
        self._pool = maintainer.cwd
        self._maintainer = maintainer
        self._member = member
        self._unused_genes = generate_genes(200, seed)

    def run_random_operation(self):
        operations = [self._deposit_genes] * 3 + [self._record_decision] * 2
        operations += [
            self._switch_branch,
            self._merge_branch,
            self._corrupt_record,
            self._delete_record,
            self._move_record,
            self.reset_work_tree,
            self._change_trust,
        ]
        user = self._random.choice([self._maintainer, self._member])
        operation = self._random.choice(operations) if self.deposited_genes else self._deposit_genes
        with user.activate(self._pool):
            try:
                operation()
            except EvoxError as error:
                assert error.code != "E_INTERNAL"

    def reset_work_tree(self):
        run_git(self._pool, "reset", "--quiet", "--hard")
        run_git(self._pool, "clean", "--quiet", "-fd")

    def _deposit_genes(self):
        genes = [self._unused_genes.pop() for _ in range(3)]
        if self.deposited_genes:
            genes[0]["supersedes"] = [self._choose_gene_id()]
        result = deposit(genes, approve=self._random.random() < 0.8, shareable=True)
        for deposited, gene in zip(result["deposited"], genes, strict=True):
            self.deposited_genes[deposited["id"]] = gene

    def _record_decision(self):
        gene_id = self._choose_gene_id()
        match self._random.choice(["approve", "quarantine", "negate"]):
            case "approve":
                decisions.approve(gene_id, skip_evidence=True)
            case "quarantine":
                decisions.quarantine(gene_id, "It is wrong.")
            case "negate":
                decisions.negate(gene_id)

    def _switch_branch(self):
        self.reset_work_tree()
        run_git(self._pool, "switch", "--quiet", self._random.choice(BRANCHES))

    def _merge_branch(self):
        self.reset_work_tree()
        run_git(self._pool, "merge", "--no-edit", "-X", "theirs", self._random.choice(BRANCHES))

    def _corrupt_record(self):
        if path := self._choose_record_path():
            path.write_bytes(path.read_bytes().replace(b"kind: ", b"kind: x"))

    def _delete_record(self):
        if path := self._choose_record_path():
            if self._random.random() < 0.3:
                shutil.rmtree(path.parent)
            else:
                path.unlink()

    def _move_record(self):
        if path := self._choose_record_path():
            (path.parent / "moved").mkdir(exist_ok=True)
            path.rename(path.parent / "moved" / path.name)

    def _change_trust(self):
        member_key = self._member.key
        with self._maintainer.activate(self._pool):
            match self._random.choice(["add", "remove", "policy"]):
                case "add":
                    members.add_member("member", member_key)
                case "remove":
                    members.remove_member("member")
                case "policy":
                    members.policy(approve=self._random.choice(["member", "peer", "maintainer"]))

    def _choose_gene_id(self):
        return self._random.choice(list(self.deposited_genes))

    def _choose_record_path(self):
        paths = [*self._pool.glob("genes/**/*.yaml"), *self._pool.glob("ledger/**/*.yaml")]
        return self._random.choice(sorted(paths)) if paths else None


def query_pool(user, genes):
    """Return the gene list of `user`, and the recall results for the texts of `genes`."""
    with user.activate():
        listing = list_genes()
        results = [recall(query=gene["summary"])["results"] for gene in genes]
        results += [recall(error=gene["error"])["results"] for gene in genes if gene.get("error")]
    return listing, results


@pytest.mark.parametrize(
    ("seed", "step_count"),
    [(0, 25), *(pytest.param(seed, 60, marks=pytest.mark.slow) for seed in range(1, 9))],
)
def test_updated_index_equals_rebuilt_index(user, pool, create_user, seed, step_count):
    member = create_user("member")
    user.run_json("member", "add", "member", member.key)
    run_git(pool, "branch", "side")
    editor = RandomPoolEditor(seed, user, member)
    cached_reader = create_user("cached-reader")
    cached_reader.cwd = pool

    result_count = 0
    for step in range(step_count):
        editor.run_random_operation()
        new_reader = create_user(f"new-reader-{step}")
        new_reader.cwd = pool
        genes = list(editor.deposited_genes.values())[-6:]
        listing, results = query_pool(cached_reader, genes)
        assert (listing, results) == query_pool(new_reader, genes)
        result_count += sum(map(len, results))
    assert result_count > 0

    editor.reset_work_tree()
    run_git(pool, "switch", "--quiet", "main")
    assert cached_reader.get_gene_states() == verify_pool(DirectorySource(str(pool))).states
