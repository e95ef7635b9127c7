import pytest

from evox_git.index.duplicates import find_near_duplicates
from tests.support.recall_sets import build_index, load_genes_by_key

GENES = load_genes_by_key()


@pytest.fixture(scope="module")
def db():
    return build_index(GENES)


def test_find_near_duplicates_returns_gene_when_only_summary_differs(db):
    gene = {**GENES["missing-yaml-install-pyyaml"], "summary": "import yaml wants PyYAML"}
    assert find_near_duplicates(db, gene) == ["missing-yaml-install-pyyaml"]


def test_find_near_duplicates_returns_nothing_when_name_in_error_differs(db):
    gene = {
        "summary": "The bs4 module comes from the beautifulsoup4 distribution",
        "error": "ModuleNotFoundError: No module named 'bs4'",
        "signals": ["ModuleNotFoundError", "bs4"],
    }
    assert find_near_duplicates(db, gene) == []
