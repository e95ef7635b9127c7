"""Recognize a draft that is already stored, although its derived fields were different then."""

from collections.abc import Mapping, Set
from typing import Any

from evox_git.index.pool_set import PoolSet
from evox_git.pool.text_keys import compute_text_key
from evox_git.records.base import RecordFields
from evox_git.records.gene import compute_text_digest

_DERIVED_TEXT_FIELDS = frozenset({"summary", "signals", "anti_patterns", "tool"})
_DERIVED_SCOPE_FIELDS = frozenset({"applies_to", "references"})


def reuse_derived_fields(
    pools: PoolSet, fields: RecordFields, authored_names: Set[str]
) -> RecordFields:
    """Return `fields` with the derived values of a stored gene that differs in no other value.

    `authored_names` are the fields of the draft. Without such a gene, `fields` is returned.
    """
    text_key = compute_text_key(fields)
    stored_genes: list[Mapping[str, Any]] = [
        index.get_gene_fields(gene_id) or {}
        for index in pools.indexes
        for gene_id in sorted(index.find_genes_by_text_key(text_key))
    ]
    if not stored_genes or compute_text_digest(fields) in map(compute_text_digest, stored_genes):
        return fields
    for stored in stored_genes:
        # A stored gene with another scope is for another project, so the draft is new.
        names = (_DERIVED_TEXT_FIELDS | _DERIVED_SCOPE_FIELDS.difference(stored)) - authored_names
        candidate = {name: value for name, value in fields.items() if name not in names}
        candidate |= {name: value for name, value in stored.items() if name in names}
        if compute_text_digest(candidate) == compute_text_digest(stored):
            return candidate
    return fields
