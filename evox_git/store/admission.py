"""Validate and sign genes. Deposit, import, share and export all call `validate_gene`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from evox_git import gates
from evox_git.errors import EvoxError, InputError
from evox_git.index.pool_index import PoolIndex
from evox_git.parallel import map_parallel
from evox_git.pool.change import Change
from evox_git.pool.locations import PoolKind, PoolTier
from evox_git.pool.trust import TrustChain
from evox_git.pool.validation import check_gene_content
from evox_git.records import clock, yaml_reader, yaml_writer
from evox_git.records.base import RecordFields
from evox_git.records.gene import Gene, GeneText, compute_text_digest
from evox_git.records.keys import Signer
from evox_git.records.signed import Signed, sign_record, verify_record
from evox_git.store.known_pools import load_known_pools

# The reason of a waiver in the personal pool that only repeats a team pool's decision.
INHERITED_WAIVER_REASON = "A team pool allows this text."


class AcceptedGene(NamedTuple):
    """A valid, signed gene. `path` is relative to the pool; `is_new` is false for a duplicate."""

    id: str
    fields: RecordFields
    content: bytes
    path: str = ""
    is_new: bool = True


class RejectedGene(NamedTuple):
    """A gene that the gates rejected with `findings`, or that failed with `error`."""

    findings: Sequence[gates.GateFinding] = ()
    error: EvoxError | None = None


def validate_gene(
    trust: TrustChain, fields: Mapping[str, Any], signer: Signer | None = None
) -> AcceptedGene | RejectedGene:
    """Run the gates on a gene's `fields`, and verify its signature or sign it with `signer`.

    Unsigned `fields` must already be normalized.
    """
    fields = dict(fields)
    try:
        # Verify a signature before the gates run, but sign only what has passed them.
        if signer and "signature" not in fields:
            if findings := check_gene_content(trust, fields):
                return RejectedGene(findings)
            gene = _sign_gene(fields, signer)
        else:
            gene = _verify_gene(fields)
            if findings := check_gene_content(trust, fields):
                return RejectedGene(findings)
    except EvoxError as error:
        return RejectedGene(error=error)
    return AcceptedGene(gene.id, gene.fields, gene.to_yaml())


def _sign_gene(fields: RecordFields, signer: Signer) -> Signed[Gene]:
    # Unknown fields follow the ordered ones, so that the model rejects them.
    ordered_fields = {name: fields[name] for name in GeneText.model_fields if name in fields}
    created = clock.get_current_timestamp()
    return sign_record(
        Gene, {"kind": "gene", **ordered_fields, **fields, "created": created}, signer
    )


def _verify_gene(fields: RecordFields) -> Signed[Gene]:
    # JSON input can contain what a record cannot: nulls, numbers and lone surrogates.
    try:
        is_serializable = yaml_reader.parse(yaml_writer.dump(fields).decode()) == fields
    except TypeError, UnicodeError, RecursionError:
        is_serializable = False
    if not is_serializable:
        raise InputError(
            "The signed gene has a value that is not a valid string.",
            "Use the unmodified file that evox wrote.",
        )
    return verify_record(Gene, fields)


def add_genes(
    change: Change, genes: Sequence[Mapping[str, Any]]
) -> list[AcceptedGene | RejectedGene]:
    """Add the valid `genes` to `change`, and return a result for each.

    A duplicate is not added again. Signed genes are compared by id, unsigned ones by text digest.
    """
    validated_genes = list(
        map_parallel(
            lambda fields: validate_gene(change.trust, fields, change.signer), genes, len(genes)
        )
    )
    if _is_personal(change) and any(isinstance(gene, RejectedGene) for gene in validated_genes):
        team_chains = _load_official_chains()
        validated_genes = [
            _retry_with_team_policies(change, fields, gene, team_chains)
            for fields, gene in zip(genes, validated_genes, strict=True)
        ]
    results: list[AcceptedGene | RejectedGene] = []
    added_genes: dict[str, AcceptedGene] = {}
    for fields, gene in zip(genes, validated_genes, strict=True):
        if isinstance(gene, RejectedGene):
            results.append(gene)
        else:
            results.append(_add_unless_duplicate(change, gene, fields, added_genes))
    return results


def select_masking_terms(change: Change) -> gates.PolicyTerms:
    """Return the terms with which to mask a pasted `error` in a gene that `change` adds.

    In the personal pool, text stays unmasked only if every official team pool accepts it, so that
    the gene can be shared with any of them.
    """
    if not _is_personal(change):
        return change.trust.terms
    team_terms = [trust.terms for trust in _load_official_chains()]
    if not team_terms:
        return change.trust.terms._replace(is_private=False)
    common_terms = set.intersection(*(set(terms.allowed) for terms in team_terms))
    return change.trust.terms._replace(
        allowed=(*change.trust.terms.allowed, *sorted(common_terms)),
        is_private=all(terms.is_private for terms in team_terms),
    )


def _is_personal(change: Change) -> bool:
    state = change.state
    return isinstance(state, PoolIndex) and state.location.kind == PoolKind.PERSONAL


def _load_official_chains() -> list[TrustChain]:
    """Return the chains of the official pools. A community pool cannot relax the user's gates."""
    return [pool.trust for pool in load_known_pools() if pool.location.tier == PoolTier.OFFICIAL]


def _retry_with_team_policies(
    change: Change,
    fields: Mapping[str, Any],
    gene: AcceptedGene | RejectedGene,
    team_chains: Sequence[TrustChain],
) -> AcceptedGene | RejectedGene:
    """Admit a rejected `gene` to the personal pool if one of `team_chains` accepts its `fields`.

    The waivers are stored in the personal pool, because validity depends on a pool's files only.
    """
    if isinstance(gene, AcceptedGene) or not gene.findings:
        return gene
    # The text digest excludes `provenance`, so no waiver can cover that field.
    if any(finding.field == "provenance" for finding in gene.findings):
        return gene
    if all(check_gene_content(trust, dict(fields)) for trust in team_chains):
        return gene
    digest = compute_text_digest(fields)
    for rule in sorted({finding.rule for finding in gene.findings}):
        if (digest, rule) not in change.trust.waivers:
            change.add_ruling("waive", digest, INHERITED_WAIVER_REASON, rule)
    return validate_gene(change.trust, fields, change.signer)


def _add_unless_duplicate(
    change: Change,
    gene: AcceptedGene,
    input_fields: Mapping[str, Any],
    added_genes: dict[str, AcceptedGene],
) -> AcceptedGene | RejectedGene:
    """Add `gene` to `change` and to `added_genes`, unless the latter or the pool contains it."""
    stored_id: str | None
    if "signature" in input_fields:
        key = stored_id = gene.id
    else:
        key = compute_text_digest(input_fields)
        stored_id = change.state.find_gene_by_digest(key)
    if key in added_genes:
        return added_genes[key]._replace(is_new=False)
    if stored_id and (stored_path := change.state.get_record_path(stored_id)):
        return gene._replace(id=stored_id, path=stored_path, is_new=False)
    try:
        path = change.add_gene(gene.id, gene.fields, gene.content)
    except EvoxError as error:
        return RejectedGene(error=error)
    added_genes[key] = gene._replace(path=path)
    return added_genes[key]
