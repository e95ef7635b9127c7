"""Review of the difference between two git trees. A change must satisfy these rules:

1. The pool id is unchanged, the trust chain is only extended, and no ruling is removed.
2. No valid record is edited or removed, unless a maintainer purged it.
3. Every added record is authentic, is permitted by the policy and passes the gates.
4. Added entries are not self-approvals or dated in the future, their sessions are paired, and
   approvals name the quarantines that they override.
5. A link that revokes a permission lists the records that remain valid.
6. The changed skills are valid, and promotions satisfy the base's policy.

Errors that the base already contains are not reported.

Skill validation is imported on first use: it loads slowly, and the pre-commit hooks seldom need it.
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from evox_git.git.repository import Repository
from evox_git.pool import layout
from evox_git.pool.findings import Finding
from evox_git.pool.fold import SignedEntry
from evox_git.pool.sources import GitTreeSource
from evox_git.pool.trust import TrustChain, load_trust, read_trust_files
from evox_git.pool.validation import ValidationResult
from evox_git.records.signed import Signed
from evox_git.records.trust import Link, Ruling
from evox_git.records.verbs import ID_VERBS
from evox_git.verification import ledger_rules, trust_rules
from evox_git.verification.diffs import FileEdit, get_empty_tree, get_top_directory, list_tree_edits
from evox_git.verification.record_files import downgrade_after_merge, validate_files
from evox_git.verification.record_lookup import RecordLookup
from evox_git.verification.removal_rules import check_removals


class ChangeReview(NamedTuple):
    """A reviewed change. `records` are the authentic genes and ledger files that it adds."""

    base_trust: TrustChain
    head_trust: TrustChain
    edits: list[FileEdit]
    records: list[ValidationResult]
    findings: list[Finding]
    base_lookup: RecordLookup
    head_tree: GitTreeSource

    @property
    def genes(self) -> list[ValidationResult]:
        """The valid genes that the change adds."""
        return [record for record in self.records if record.gene]

    @property
    def entries(self) -> list[SignedEntry]:
        """The valid ledger entries that the change adds."""
        return [entry for record in self.records for entry in record.entries]

    @property
    def links(self) -> list[Signed[Link]]:
        """The trust links that the change adds."""
        base_ids = {link.id for link in self.base_trust.links}
        return [link for link in self.head_trust.links if link.id not in base_ids]

    @property
    def rulings(self) -> list[Signed[Ruling]]:
        """The rulings that the change adds."""
        base_ids = {ruling.id for ruling in self.base_trust.rulings}
        return [ruling for ruling in self.head_trust.rulings if ruling.id not in base_ids]


def review_change(
    repository: Repository,
    base: str | None,
    head: str,
    prefix: str = "",
    *,
    is_merged: bool = False,
    run_gates: bool = True,
    now: datetime | None = None,
    edits: list[FileEdit] | None = None,
) -> ChangeReview:
    """Review the change from `base` to `head` of the pool at `prefix`.

    Args:
        base: A commit or tree. If it is None or contains no pool, every file of `head` is new.
        is_merged: Whether the change is already merged. It may then span many pull requests, so
            its sessions need not be paired.
        run_gates: Whether to run the content gates on added genes, or leave that to the caller.
        now: The time against which entries are checked; by default, the current time.
        edits: The difference between `base` and `head`, if the caller has already computed it.
    """
    base_tree = GitTreeSource(repository, base or get_empty_tree(repository), prefix)
    head_tree = GitTreeSource(repository, head, prefix)
    base_trust, _ = load_trust(read_trust_files(base_tree))
    if base and not base_trust.links:
        base_tree = GitTreeSource(repository, get_empty_tree(repository), prefix)
        edits = None
    if not edits:
        edits = list_tree_edits(repository, base_tree.revision, head, prefix)

    # Rule 1. The other rules apply only if `head` contains the same pool.
    head_trust, findings = trust_rules.review_trust_change(base_trust, base_tree, head_tree, edits)
    base_lookup = RecordLookup(base_tree, head_trust)
    if not head_trust.links or (base_trust.links and base_trust.pool_id != head_trust.pool_id):
        return ChangeReview(base_trust, head_trust, edits, [], findings, base_lookup, head_tree)

    record_edits = [edit for edit in edits if get_top_directory(edit.path) in ("genes", "ledger")]
    old_files = [edit.old for edit in record_edits if edit.old]
    new_files = [edit.new for edit in record_edits if edit.new]
    old_records = list(validate_files(base_trust, base_tree, old_files))
    new_records = list(validate_files(head_trust, head_tree, new_files, run_gates))
    added_records = _select_added_records(old_records, new_records)

    # Rule 2.
    head_lookup = RecordLookup(head_tree, head_trust)
    removal_findings = check_removals(head_trust, old_records, new_records, head_lookup)
    findings += removal_findings

    # Rule 3.
    findings += _check_case_collisions(edits)
    replaced_paths = {finding.path for finding in removal_findings}
    findings += _select_new_findings(old_records, new_records, replaced_paths)

    # Rule 4.
    entries = {entry: record.path for record in added_records for entry in record.entries}
    findings += ledger_rules.check_self_approvals(head_trust, added_records, entries, base_lookup)
    findings += ledger_rules.check_future_entries(entries, base_lookup, now or datetime.now(UTC))
    if not is_merged:
        findings += ledger_rules.check_session_pairing(entries, base_lookup)
        findings += ledger_rules.check_stale_approvals(added_records, entries, base_lookup)
        findings += ledger_rules.check_skill_names(head_trust, entries)

    # Rule 5.
    findings += trust_rules.check_effects_on_base(base_trust, head_trust, base_tree)

    # Rule 6.
    review = ChangeReview(base_trust, head_trust, edits, added_records, [], base_lookup, head_tree)
    findings += _check_changed_skills(review, base_tree, head_tree)
    if not is_merged and _can_affect_skills(review):
        from evox_git.verification.promotion_rules import check_promotions

        findings += check_promotions(base_trust, head_trust, base_tree, head_tree, review.entries)

    if is_merged:
        findings = [downgrade_after_merge(finding) for finding in findings]
    return review._replace(findings=list(dict.fromkeys(findings)))


def build_case_collision_finding(path: str, directory: str) -> Finding:
    """Report that the name of `directory` differs from a pool directory's only in case.

    On macOS and Windows, its files would be checked out among the records without verification.
    """
    message = (
        f"The directory {directory}/ collides with {directory.casefold()}/ on case-insensitive "
        "file systems. Rename it."
    )
    return Finding(path, 1, "record", "stray-file", message)


def _select_added_records(
    old_records: list[ValidationResult], new_records: list[ValidationResult]
) -> list[ValidationResult]:
    """Return the authentic `new_records`, one per id, except those that were only moved."""
    old_ids = {record.id for record in old_records}
    added = {record.id: record for record in new_records if record.id and record.id not in old_ids}
    return list(added.values())


def _select_new_findings(
    old_records: list[ValidationResult],
    new_records: list[ValidationResult],
    replaced_paths: set[str],
) -> Iterator[Finding]:
    """Yield the findings of `new_records`, except those that a moved or reformatted record had."""
    old_findings = {
        (record.id, finding.rule, finding.message)
        for record in old_records
        if record.id
        for finding in record.findings
    }
    for record in new_records:
        for finding in record.findings:
            if finding.rule == "misnamed" and record.path in replaced_paths:
                continue  # The replacement is already reported, and causes the wrong name.
            if (record.id, finding.rule, finding.message) not in old_findings:
                yield finding


def _check_case_collisions(edits: list[FileEdit]) -> Iterator[Finding]:
    for edit in edits:
        directory = get_top_directory(edit.path)
        folded_name = directory.casefold()
        if edit.new and directory != folded_name and folded_name in layout.SIGNED_DIRECTORIES:
            yield build_case_collision_finding(edit.path, directory)


def _can_affect_skills(review: ChangeReview) -> bool:
    directories = {get_top_directory(edit.path) for edit in review.edits}
    return (
        review.head_trust is not review.base_trust
        or not directories.issubset(layout.RECORD_DIRECTORIES)
        or any(entry.verb not in ID_VERBS for entry in review.entries)
    )


def _check_changed_skills(
    review: ChangeReview, base_tree: GitTreeSource, head_tree: GitTreeSource
) -> list[Finding]:
    if not _can_affect_skills(review):
        return []
    from evox_git.pool.skills import validation as skill_validation

    paths = [edit.path for edit in review.edits]
    if review.head_trust is not review.base_trust:
        paths += [file.path for file in head_tree.list_files(*layout.SKILL_DIRECTORIES)]
    skill_names = skill_validation.find_changed_skills(paths, review.entries)

    def check_tree(tree: GitTreeSource, trust: TrustChain) -> list[Finding]:
        entries = RecordLookup(tree, trust).find_entries(skill_names)
        return skill_validation.check_skills(tree, trust, entries, skill_names)

    head_findings = check_tree(head_tree, review.head_trust)
    if not head_findings:
        return []
    base_findings = set(check_tree(base_tree, review.base_trust))
    return [finding for finding in head_findings if finding not in base_findings]
