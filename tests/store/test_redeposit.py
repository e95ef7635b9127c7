"""Depositing a draft again after the derivation of its fields has changed."""

from unittest import mock

import pytest

from evox_git.text.derivation import DerivedFields

DRAFT = ("--error", "pytest: error: unrecognized arguments: --cov=shop", "--fix", "Add pytest-cov.")
OLD_FIELDS = DerivedFields("An old summary", ["unrecognized arguments"], ["retry-after-old"], None)


def deposit_draft(user, *flags):
    return user.run_json("deposit", *DRAFT, *flags)["deposited"][0]


@pytest.fixture
def old_gene(user):
    with mock.patch("evox_git.store.drafts.derive_fields", return_value=OLD_FIELDS):
        return deposit_draft(user)


def test_deposit_returns_stored_gene_when_only_derived_fields_differ(user, old_gene):
    gene = deposit_draft(user)
    assert gene["id"] == old_gene["id"]
    assert not gene["new"]


@pytest.mark.parametrize("flag", ["--summary", "--avoid"])
def test_deposit_adds_gene_when_authored_field_differs(user, old_gene, flag):
    assert deposit_draft(user, flag, "Coverage needs a plugin")["id"] != old_gene["id"]
