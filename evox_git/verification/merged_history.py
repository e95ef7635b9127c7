"""Review a series of merged changes as one, for `pull`.

Changes that each passed the pull request check can conflict once all are merged: a later link bans
a word in an earlier gene, or a record merges just after its author's removal. Readers omit such a
record, so it must not stop the pull, which would also withhold every later withdrawal. A forged
record, a record that was never permitted, and the loss of a valid one remain errors.
"""

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property

from evox_git.errors import InputError
from evox_git.git.repository import Repository
from evox_git.pool import layout
from evox_git.pool.findings import Finding, FindingLevel, has_errors
from evox_git.pool.sources import GitTreeSource, read_record_bytes
from evox_git.pool.trust import TrustChain, load_trust, read_trust_files
from evox_git.verification.change_review import ChangeReview, review_change
from evox_git.verification.diffs import get_top_directory
from evox_git.verification.record_files import validate_files

# The rules that two concurrent changes can break together, whatever the trust chain was.
_CONCURRENCY_RULES = ("purged", "self-approval", "incomplete-standing")
_REMOVAL_RULES = ("deleted-gene", "deleted-entries", "deleted-quarantine")


def review_merged_history(
    repository: Repository, base: str, tip: str, prefix: str, now: datetime
) -> list[Finding]:
    """Return the findings from `base` to `tip`, with conflicts of valid changes as warnings."""
    review = review_change(repository, base, tip, prefix, is_merged=True, now=now)
    history = _MergedHistory(review, GitTreeSource(repository, base, prefix))
    return [
        finding._replace(level=FindingLevel.WARNING) if history.is_conflict(finding) else finding
        for finding in review.findings
    ]


class _MergedHistory:
    def __init__(self, review: ChangeReview, base_tree: GitTreeSource) -> None:
        self._review = review
        self._base_tree = base_tree
        self._edits = {edit.path: edit for edit in review.edits}

    def is_conflict(self, finding: Finding) -> bool:
        """Return whether a series of valid changes can cause the error `finding`."""
        if finding.level != FindingLevel.ERROR:
            return False
        directory = get_top_directory(finding.path)
        # An invalid skill is not installed, and two valid edits of one skill can invalidate it.
        is_skill_finding = finding.gate == "skill" or directory in layout.SKILL_DIRECTORIES
        if is_skill_finding or finding.rule in _CONCURRENCY_RULES:
            return True
        edit = self._edits.get(finding.path)
        if not edit:
            return False
        if edit.old and finding.rule == "deleted-ruling":
            data = read_record_bytes(self._base_tree, edit.old)
            return _is_rejected(self._trust_files | {edit.path: data}, edit.path)
        if edit.old and finding.rule in _REMOVAL_RULES:
            # An invalid record may be deleted.
            return any(
                not (record.gene or record.entries)
                for trust in self._chains[len(self._review.base_trust.links) :]
                for record in validate_files(trust, self._base_tree, [edit.old])
            )
        if edit.old or not edit.new:
            return False
        if edit.path.startswith(f"{layout.RULINGS_DIRECTORY}/"):
            return not all(_is_rejected(files, edit.path) for files in self._list_trust_versions())
        if directory not in ("genes", "ledger"):
            return False
        findings_by_chain = [
            record.findings
            for trust in self._chains
            for record in validate_files(trust, self._review.head_tree, [edit.new])
        ]
        return finding in findings_by_chain[-1] and not all(map(has_errors, findings_by_chain))

    @cached_property
    def _trust_files(self) -> dict[str, bytes | InputError]:
        return read_trust_files(self._review.head_tree)

    def _list_trust_versions(self) -> Iterator[dict[str, bytes | InputError]]:
        """Yield the trust files with the chain cut after each of its links, oldest first."""
        for link_count in range(1, len(self._review.head_trust.links) + 1):
            next_path = layout.get_link_path(link_count + 1)
            yield {path: data for path, data in self._trust_files.items() if path != next_path}

    @cached_property
    def _chains(self) -> list[TrustChain]:
        return [load_trust(files)[0] for files in self._list_trust_versions()]


def _is_rejected(trust_files: dict[str, bytes | InputError], path: str) -> bool:
    return any(finding.path == path for finding in load_trust(trust_files)[1])
