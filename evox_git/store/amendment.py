"""Sign an edited gene again, and replace or supersede its original."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, NotRequired, cast

from evox_git.errors import InputError, NotFoundError
from evox_git.git.repository import GitError
from evox_git.index.pool_set import PoolSet
from evox_git.pool import locations
from evox_git.pool.change import Change
from evox_git.pool.file_lookup import extract_id_prefix, find_record_files, to_pool_path
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.pool.record_reader import read_signed_record
from evox_git.pool.sources import DirectorySource
from evox_git.records.base import RecordFields
from evox_git.records.gene import Gene, compute_text_digest
from evox_git.records.signed import Signed
from evox_git.records.verbs import Verb
from evox_git.scope.derivation import resolve_repositories
from evox_git.scope.project import Project
from evox_git.store.admission import select_masking_terms
from evox_git.store.deposit import expand_superseded_ids
from evox_git.store.drafts import (
    complete_fields,
    extract_unsigned_fields,
    override_fields,
    read_draft_files,
    sanitize_errors,
)
from evox_git.store.scoping import create_scope_deriver
from evox_git.store.sent_refs import list_sent_refs
from evox_git.store.succession import (
    SuccessorResult,
    add_amended_fields,
    add_successor,
    approve_successor,
    describe_successor,
    require_current_gene,
)
from evox_git.store.transaction import open_transaction, select_destination
from evox_git.store.variants import add_errors, find_genes_with_fix
from evox_git.text.error_text import extract_headline


class AmendResult(SuccessorResult):
    """The amended gene. Either `supersedes` or `replaces` has the id of the original."""

    supersedes: NotRequired[str]
    replaces: NotRequired[str]


class AmendRequest(NamedTuple):
    """The arguments of `api.amend.amend`."""

    changes: Mapping[str, Any]
    add_errors: Sequence[str]
    exclude_errors: Sequence[str]
    approve: bool
    cwd: str | None

    @property
    def changes_errors(self) -> bool:
        return bool(self.add_errors or self.exclude_errors)


class _OriginalGene(NamedTuple):
    """A gene and its file's `content` as committed. If `is_published`, others may have it."""

    gene: Signed[Gene]
    content: bytes
    is_published: bool


def amend_gene(
    pools: PoolSet, subject: str, request: AmendRequest, pool: str | None
) -> AmendResult:
    """Apply `request` to the gene that `subject`, an id or a path, refers to, and commit it."""
    try:
        location, path = _find_gene_file(subject, pool, request.cwd)
    except NotFoundError:
        if not request.changes_errors:
            raise
        return _amend_pulled_gene(pools, pools.resolve_gene_id(subject), request)
    return _amend_file(pools, location, path, request)


def _amend_file(
    pools: PoolSet, location: PoolLocation, path: str, request: AmendRequest
) -> AmendResult:
    _, draft = next(read_draft_files([os.path.join(location.root, path)]))
    file_fields = extract_unsigned_fields(draft.content)
    with open_transaction(pools, location) as change:
        original = _find_original(pools, location, path)
        original_fields = original.gene.fields if original else {}
        fields = _apply_request(pools, change, file_fields, original_fields, request)
        predecessor = original if original and _must_keep(pools, original, request) else None
        # List every earlier version, because a pool may lack the intermediate ones.
        superseded_ids = (
            [predecessor.gene.id, *predecessor.gene.record.supersedes] if predecessor else []
        )
        superseded_ids += _find_absorbed_ids(pools, location, fields, request)
        gene = add_amended_fields(change, fields, superseded_ids, path)
        if gene.path != path:
            change.files[path] = predecessor.content if predecessor else None
        change.consumed.add(path)
        if original:
            index = pools.get_index(location)
            for entry in list(index.find_entries(Verb.SHARE, subject=original.gene.id)):
                change.add_entry(Verb.SHARE, gene.id, entry.payload)
        if request.approve:
            approve_successor(pools, change, gene)
        change.title = f"Amend gene {extract_id_prefix(path)} as {gene.id[:12]}"

    result = cast(AmendResult, describe_successor(pools, location, change, gene))
    if predecessor:
        result["supersedes"] = predecessor.gene.id
    else:
        result["replaces"] = original.gene.id if original else extract_id_prefix(path)
    return result


def _amend_pulled_gene(pools: PoolSet, gene_id: str, request: AmendRequest) -> AmendResult:
    """Write the successor of `gene_id` to the personal pool, from where `share` proposes it."""
    require_current_gene(pools, gene_id)
    location = locations.get_personal_pool()
    original_fields = extract_unsigned_fields(dict(pools.get_gene_fields(gene_id)))
    with open_transaction(pools, location) as change:
        fields = _apply_request(pools, change, original_fields, original_fields, request)
        absorbed_ids = _find_absorbed_ids(pools, location, fields, request)
        gene = add_successor(pools, change, location, fields, [gene_id, *absorbed_ids])
        if request.approve:
            approve_successor(pools, change, gene)
        change.title = f"Amend gene {gene_id[:12]} as {gene.id[:12]}"
    result = cast(AmendResult, describe_successor(pools, location, change, gene))
    return {**result, "supersedes": gene_id}


def _apply_request(
    pools: PoolSet,
    change: Change,
    fields: RecordFields,
    original_fields: RecordFields,
    request: AmendRequest,
) -> RecordFields:
    """Return `fields` with the changes in `request`. Raise InputError if the text is unchanged."""
    terms = select_masking_terms(change)
    fields = override_fields(fields, extract_unsigned_fields(dict(request.changes)))
    is_unchanged = compute_text_digest(fields) == compute_text_digest(original_fields)
    project = Project(request.cwd)
    fields = resolve_repositories(complete_fields(fields, terms), project)
    if request.changes_errors:
        previous_fields = fields
        variants = sanitize_errors(request.add_errors, terms)
        exclusions = sanitize_errors(request.exclude_errors, terms)
        if fields.get("error") in exclusions:
            raise InputError(
                "The excluded error is the gene's own `error`.",
                "To withdraw the gene, use `evox quarantine`.",
            )
        fields = add_errors(fields, variants, exclusions)
        is_unchanged = is_unchanged and fields == previous_fields
    if is_unchanged:
        raise InputError(
            "The text of the gene is unchanged.",
            "Edit its file, or pass a field option such as --fix.",
        )
    if original_fields and fields.get("fix") != original_fields["fix"]:
        fields = create_scope_deriver(project).update_references(fields, original_fields)
    return expand_superseded_ids(pools, fields)


def _must_keep(pools: PoolSet, original: _OriginalGene, request: AmendRequest) -> bool:
    """Return whether to supersede `original`, which keeps its feedback and, until then, its use."""
    has_feedback = bool(pools.find_entries(Verb.HIT, Verb.NEGATE, subject=original.gene.id))
    # Only a supersession keeps `import` and `starter` from restoring the original text.
    is_imported = "origin" in original.gene.fields.get("provenance", {})
    return original.is_published or request.changes_errors or has_feedback or is_imported


def _find_absorbed_ids(
    pools: PoolSet, location: PoolLocation, fields: RecordFields, request: AmendRequest
) -> list[str]:
    """Return the genes at `location` that have the fix in `fields` for an error that it gains."""
    if not request.add_errors or not isinstance(fields.get("fix"), str):
        return []
    index = pools.get_index(location)
    return [
        gene_id
        for gene_id in find_genes_with_fix(pools, fields["fix"])
        if index.get_record_path(gene_id)
        and "error_variants" not in (other := pools.get_gene_fields(gene_id))
        and other.get("error") != fields.get("error")
        and extract_headline(other.get("error", "")) in map(extract_headline, request.add_errors)
    ]


def _find_gene_file(subject: str, pool: str | None, cwd: str | None) -> tuple[PoolLocation, str]:
    """Return the pool and the relative path of the gene file that matches `subject`."""
    candidates = [select_destination(cwd, pool, prefer_checkout=True)]
    if not pool:
        candidates.append(locations.get_personal_pool())
        subject_directory = os.path.dirname(os.path.join(cwd or "", subject))
        if checkout := locations.find_enclosing_checkout(subject_directory):
            candidates.append(checkout)
    for location in candidates:
        path_or_id = to_pool_path(location, subject, cwd) or subject
        files = find_record_files(DirectorySource(location.root), path_or_id)
        paths = [file.path for file in files if file.path.startswith("genes/")]
        if len(paths) > 1:
            raise InputError(
                f"`{subject[:80]}` matches {len(paths)} genes.",
                "Give more digits of the id, or the path of the file.",
            )
        if paths:
            return location, paths[0]
    raise NotFoundError(
        f"No gene file in this checkout or your personal pool matches `{subject[:80]}`.",
        "To replace a gene of a pulled pool, use `evox deposit --supersedes ID`.",
    )


def _find_original(pools: PoolSet, location: PoolLocation, path: str) -> _OriginalGene | None:
    """Return the validly signed gene at `path` in a published revision, or else in HEAD."""
    repository = location.open_repository()
    is_personal = location.kind == PoolKind.PERSONAL
    published_revisions = []
    if not is_personal:
        if default_branch := repository.find_default_branch():
            published_revisions.append(default_branch)
        published_revisions += list_sent_refs(repository)
    for revision in (*published_revisions, "HEAD"):
        try:
            content = repository.run_binary(
                "cat-file", "blob", f"{revision}:{location.prefix}{path}"
            )
        except GitError:
            continue
        gene = read_signed_record(Gene, path, content)
        if not isinstance(gene, Signed):
            continue
        if is_personal:
            return _OriginalGene(gene, content, _is_shared(pools, gene.id))
        return _OriginalGene(gene, content, revision in published_revisions)
    return None


def _is_shared(pools: PoolSet, gene_id: str) -> bool:
    """Return whether a gene of the personal pool is in another pool or is marked as shareable."""
    containing_pools = pools.find_containing_pools(gene_id)
    if any(index.location.kind != PoolKind.PERSONAL for index in containing_pools):
        return True
    return bool(pools.find_entries(Verb.SHARE, subject=gene_id))
