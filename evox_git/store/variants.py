"""Recognize a known fix with a new error, and combine the errors of genes."""

import re
import shlex

from evox_git.index.duplicates import find_genes_containing
from evox_git.index.pool_set import PoolSet
from evox_git.pool.fold import GeneState
from evox_git.records.base import RecordFields
from evox_git.text.duplicates import normalize_fix
from evox_git.text.error_text import extract_headline


def find_genes_with_fix(pools: PoolSet, fix: str) -> list[str]:
    """Return the approved and pending genes whose fix is `fix`, apart from its formatting."""
    keyword = max(re.findall(r"\w+", fix, re.ASCII) or re.findall(r"\w", fix), key=len, default="")
    gene_ids = {
        gene_id
        for index in pools.indexes
        for gene_id, fields in find_genes_containing(index.db, keyword)
        if normalize_fix(fields["fix"]) == normalize_fix(fix)
    }
    return [
        gene_id
        for gene_id in sorted(gene_ids)
        if pools.find_containing_pools(gene_id)
        and pools.get_state(gene_id) in (GeneState.APPROVED, GeneState.PENDING)
    ]


def suggest_variant(pools: PoolSet, gene_id: str) -> str | None:
    """Return the command that adds the error of `gene_id` to an approved gene with the same fix."""
    fields = pools.get_gene_fields(gene_id)
    if "error" not in fields:
        return None
    headline = extract_headline(fields["error"])
    for other_id in find_genes_with_fix(pools, fields["fix"]):
        errors = list_errors(dict(pools.get_gene_fields(other_id)))
        is_known_error = any(headline in error for error in errors)
        if not is_known_error and pools.get_state(other_id) == GeneState.APPROVED:
            return shlex.join(["evox", "amend", other_id[:12], f"--add-error={headline}"])
    return None


def list_errors(fields: RecordFields) -> list[str]:
    """Return the `error` and the `error_variants` in `fields`."""
    return [error for error in (fields.get("error"), *fields.get("error_variants", ())) if error]


def add_errors(fields: RecordFields, variants: list[str], exclusions: list[str]) -> RecordFields:
    """Return `fields` with the new `variants` and `exclusions`. Each leaves the opposite list."""
    all_variants = dict.fromkeys([*fields.get("error_variants", ()), *variants])
    all_exclusions = dict.fromkeys([*fields.get("excluded_errors", ()), *exclusions])
    non_variants = (fields.get("error"), *exclusions)
    lists = {
        "error_variants": [error for error in all_variants if error not in non_variants],
        "excluded_errors": [error for error in all_exclusions if error not in variants],
    }
    return {name: value for name, value in (fields | lists).items() if value}
