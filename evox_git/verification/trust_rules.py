"""Rules for changes under `trust/`, which may only add links and rulings."""

from collections.abc import Iterable, Iterator

from evox_git.pool import layout, revocation
from evox_git.pool.findings import Finding, FindingLevel
from evox_git.pool.record_reader import read_signed_record
from evox_git.pool.sources import FileInfo, GitTreeSource, read_record_bytes
from evox_git.pool.trust import TrustChain, load_trust, read_trust_files
from evox_git.pool.validation import ValidationResult, check_gene_content
from evox_git.records.trust import Ruling
from evox_git.verification.diffs import FileEdit, get_top_directory
from evox_git.verification.record_files import validate_files

REPLACED_POOL = Finding(
    layout.INITIAL_LINK_PATH,
    1,
    "trust",
    "replaced-founding-link",
    "The initial link was replaced or removed, which changes the pool id. Restore it with git.",
)
_MAX_LISTED_IDS = 3


def review_trust_change(
    base_trust: TrustChain,
    base_tree: GitTreeSource,
    head_tree: GitTreeSource,
    edits: list[FileEdit],
) -> tuple[TrustChain, list[Finding]]:
    """Return the trust chain of `head_tree`, and the findings that `edits` cause under `trust/`.

    If `edits` do not touch `trust/`, the returned chain is the `base_trust` object itself.
    """
    trust_edits = [edit for edit in edits if get_top_directory(edit.path) == "trust"]
    if base_trust.links and not trust_edits:
        return base_trust, []

    head_trust, findings = load_trust(read_trust_files(head_tree))
    if base_trust.links:
        if head_trust.pool_id != base_trust.pool_id:
            return head_trust, [REPLACED_POOL]
        edited_paths = {edit.path for edit in trust_edits}
        findings = [finding for finding in findings if finding.path in edited_paths]
    findings += _check_rewritten_links(base_trust, head_trust)
    findings += _check_deleted_rulings(base_trust, base_tree, head_tree, trust_edits)
    return head_trust, findings


def check_effects_on_base(
    base_trust: TrustChain, head_trust: TrustChain, base_tree: GitTreeSource
) -> Iterator[Finding]:
    """Report the records of `base_tree` that the links added in `head_trust` invalidate.

    This is the only rule that reads the whole base, so it runs only if a link revokes a permission
    or changes the redaction terms.
    """
    if head_trust is base_trust or not base_trust.links:
        return
    revokes_permissions = revocation.revokes_permissions(base_trust, head_trust)
    changes_terms = head_trust.terms != base_trust.terms
    if not (revokes_permissions or changes_terms):
        return
    records = list(validate_files(base_trust, base_tree, base_tree.list_files("genes", "ledger")))
    if revokes_permissions:
        yield from _check_standing_list(base_trust, head_trust, records)
    if changes_terms:
        yield from _check_blocked_genes(head_trust, records)


def _check_rewritten_links(base_trust: TrustChain, head_trust: TrustChain) -> Iterator[Finding]:
    """Report the first link of `base_trust` that `head_trust` lacks."""
    head_link_ids = {link.id for link in head_trust.links}
    for number, link in enumerate(base_trust.links, 1):
        if link.id not in head_link_ids:
            message = (
                "A merged link was changed or removed, but the trust chain is append-only. "
                "Restore it with git, then add a link with `evox member` or `evox policy`."
            )
            yield Finding(layout.get_link_path(number), 1, "trust", "rewritten-chain", message)
            return


def _check_deleted_rulings(
    base_trust: TrustChain,
    base_tree: GitTreeSource,
    head_tree: GitTreeSource,
    edits: list[FileEdit],
) -> Iterator[Finding]:
    old_paths = _map_ruling_paths(base_tree, (edit.old for edit in edits if edit.old))
    new_paths = _map_ruling_paths(head_tree, (edit.new for edit in edits if edit.new))
    valid_ids = {ruling.id for ruling in base_trust.rulings}
    for ruling_id, path in old_paths.items():
        if ruling_id in valid_ids and ruling_id not in new_paths:
            message = "A purge or waiver must not be edited or deleted. Restore the file with git."
            yield Finding(path, 1, "trust", "deleted-ruling", message)


def _map_ruling_paths(tree: GitTreeSource, files: Iterable[FileInfo]) -> dict[str, str]:
    """Map the id of each authentic ruling among `files` to its path."""
    paths = {}
    for file in files:
        if file.path.startswith(f"{layout.RULINGS_DIRECTORY}/"):
            ruling = read_signed_record(Ruling, file.path, read_record_bytes(tree, file))
            if not isinstance(ruling, Finding):
                paths[ruling.id] = file.path
    return paths


def _check_standing_list(
    base_trust: TrustChain, head_trust: TrustChain, records: list[ValidationResult]
) -> Iterator[Finding]:
    """Report the `records` that lose their permission and are missing from a link's `standing`."""
    claims = (
        claim
        for claim in revocation.list_claims(base_trust, records)
        if claim.signer not in head_trust.compromised_keys
    )
    revoked_ids = revocation.find_revoked_ids(base_trust, head_trust, claims)
    unlisted_ids = revoked_ids - head_trust.purged_ids
    if unlisted_ids:
        message = (
            f"The link revokes a permission, but its `standing` list omits {len(unlisted_ids):,} "
            f"of the records that depend on it, such as {_format_example_ids(unlisted_ids)}. "
            "Remove the link, merge the base, and repeat the command that created it."
        )
        path = layout.get_link_path(len(head_trust.links))
        yield Finding(path, 1, "trust", "incomplete-standing", message)


def _check_blocked_genes(trust: TrustChain, records: list[ValidationResult]) -> Iterator[Finding]:
    blocked_ids = {
        record.id
        for record in records
        if record.gene
        and record.id not in trust.purged_ids
        and check_gene_content(trust, record.gene)
    }
    if blocked_ids:
        message = (
            f"The policy's redaction terms block {len(blocked_ids):,} of the merged genes, such as "
            f"{_format_example_ids(blocked_ids)}. List them with `evox verify`, then purge or "
            "waive them."
        )
        path = layout.get_link_path(len(trust.links))
        yield Finding(path, 1, "trust", "blocks-merged-genes", message, FindingLevel.WARNING)


def _format_example_ids(ids: set[str]) -> str:
    return ", ".join(record_id[:12] for record_id in sorted(ids)[:_MAX_LISTED_IDS])
