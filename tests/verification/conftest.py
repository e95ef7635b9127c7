import pytest

from tests.support.pool_builder import AUTHOR, COLLEAGUE, PoolBuilder


@pytest.fixture
def builder(tmp_path, user):
    """A PoolBuilder with nothing committed. Its work tree becomes `user.cwd`."""
    user.cwd = tmp_path / "built-pool"
    return PoolBuilder(user.cwd)


@pytest.fixture
def merged_gene(builder):
    """An approved gene on main. The work tree is on the new branch `change`."""
    gene = builder.add_gene(AUTHOR)
    builder.add_entry(COLLEAGUE, "approve", gene.id)
    builder.start_branch()
    return gene


@pytest.fixture
def approval_path(builder, merged_gene):
    """The path of the ledger file that approves `merged_gene`."""
    (path,) = builder.root.glob("ledger/**/*.yaml")
    return path


@pytest.fixture
def commit_and_verify(builder, user):
    """A function that commits all changes and returns the JSON of `evox verify --base main`."""

    def run_verify(message="Change the pool"):
        builder.commit(message)
        result = user.run("verify", "--base", "main", "--json")
        assert result.exit_code == (0 if result.data["ok"] else 1)
        return result.data

    return run_verify
