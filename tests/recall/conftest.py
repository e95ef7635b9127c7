import json

import pytest

from tests.support.users import GENES


@pytest.fixture
def deposit_variant(user):
    """A function that deposits GENES["locked"] with other fields, and returns the approved id."""

    def deposit_gene(**overrides):
        path = user.cwd / "gene.json"
        path.write_text(json.dumps(GENES["locked"] | overrides), encoding="utf-8")
        return user.run_json("deposit", path, "--auto-approve")["deposited"][0]["id"]

    return deposit_gene
