"""The full checks of a staged change, which need the record models.

The whole-pool check is imported on first use: it loads the skill checks, which are slow to import.
"""

import os
from collections.abc import Collection, Iterator

from evox_git.files import read_file
from evox_git.git import merging
from evox_git.pool import layout
from evox_git.pool.findings import Finding, FindingLevel
from evox_git.pool.trust import TrustChain, load_trust, read_trust_files
from evox_git.verification import content_scan, history
from evox_git.verification.change_review import review_change
from evox_git.verification.diffs import get_top_directory
from evox_git.verification.record_files import downgrade_after_merge, validate_files
from evox_git.verification.results import CheckResult, build_check_result
from evox_git.verification.staged_change import StagedChange

_CONTENT_GATES = ("deposition", "injection", "redaction")
# Git discards the message below this line, where `commit --verbose` puts the diff.
_SCISSORS_LINE = b" ------------------------ >8 ------------------------"


def run_staged_checks(
    staged: StagedChange, gate_names: Collection[str], check_signatures: bool
) -> CheckResult:
    """Run the content gates in `gate_names` on `staged`, and the other rules if requested."""
    findings: list[Finding] = []
    if gate_names:
        findings += [finding for finding in _check_content(staged) if finding.gate in gate_names]
    if check_signatures:
        findings += _check_records(staged)
    if not findings:
        return {"ok": True, "findings": []}
    return build_check_result(_load_staged_trust(staged), findings, staged.prefix)


def run_message_check(staged: StagedChange, message_path: str) -> CheckResult:
    """Run the redaction gate on the part of the file `message_path` that git will commit."""
    message = read_file(message_path, content_scan.MAX_SCANNED_SIZE)
    # Git sets GIT_EDITOR to ":" if it opens no editor, as with -m. It then keeps `#` lines.
    if os.environ.get("GIT_EDITOR") != ":":
        message = message.partition(_SCISSORS_LINE)[0]
        message = staged.repository.run_binary("stripspace", "--strip-comments", stdin=message)
    trust = _load_staged_trust(staged)
    leaks = history.scan_commit_message(trust, message.decode(errors="replace"))
    return build_check_result(trust, [leak._replace(path="commit message") for leak in leaks], "")


def _load_staged_trust(staged: StagedChange) -> TrustChain:
    trust, _ = load_trust(read_trust_files(staged.tree))
    return trust


def _check_content(staged: StagedChange) -> Iterator[Finding]:
    trust = _load_staged_trust(staged)
    for source, new, old in staged.iter_files():
        if not old:
            yield from content_scan.scan_file_name(trust, source, new)
        # In a git tree, the content of a symbolic link is its target, which is safe to read.
        if new.is_regular or source is staged.tree:
            yield from content_scan.scan_file_content(trust, source, new, old)


def _check_records(staged: StagedChange) -> Iterator[Finding]:
    """Yield the findings of `verify --base` for `staged`, except those of `_check_content`."""
    # Only a later commit can close the session or sign the merged skill.
    warning_rules = ["open-without-close"]
    if staged.merge_head:
        warning_rules.append("edited-skill")
    for finding in _check_staged_edits(staged) + _check_work_tree_files(staged):
        if finding.gate in _CONTENT_GATES and _is_record_path(finding.path):
            continue
        if finding.rule in warning_rules:
            yield finding._replace(level=FindingLevel.WARNING)
        else:
            yield finding


def _check_staged_edits(staged: StagedChange) -> list[Finding]:
    if not staged.edits:
        return []
    base, head = _select_compared_revisions(staged)
    can_reuse_edits = base == staged.head and head == staged.tree.revision and not staged.merge_head
    edits = staged.edits if can_reuse_edits else None
    review = review_change(
        staged.repository, base, head, staged.prefix, run_gates=False, edits=edits
    )
    paths = {edit.path for edit in staged.edits}
    if review.head_trust.links:
        return _filter_findings(review.findings, paths)
    # The repository contains no valid pool, which matters only if the commit changes a record.
    return review.findings if any(map(_is_record_path, paths)) else []


def _select_compared_revisions(staged: StagedChange) -> tuple[str | None, str]:
    """Return the base, and the tree that merging `staged` into the default branch would produce.

    The base is the default branch, not HEAD, because unmerged records may still be changed.
    """
    repository = staged.repository
    tree_id = staged.tree.revision
    default_branch = repository.find_default_branch() if staged.head else None
    base = repository.resolve_commit(default_branch) if default_branch else None
    if not base or base == staged.head:
        return staged.head, tree_id

    merge_base = repository.try_query("merge-base", base, *staged.parents)
    if merge_base is None:
        return staged.head, tree_id
    if merge_base == base:
        return base, tree_id
    commit = merging.create_dangling_commit(repository, tree_id, *staged.parents)
    merge = merging.merge_commits(repository, base, commit)
    return (merge_base, tree_id) if merge.conflicts else (base, merge.tree)


def _check_work_tree_files(staged: StagedChange) -> list[Finding]:
    paths = {file.path for file in staged.work_tree_files}
    if any(get_top_directory(path) in ("trust", *layout.SKILL_DIRECTORIES) for path in paths):
        from evox_git.verification.full_pool import verify_pool

        return _filter_findings(verify_pool(staged.work_tree).findings, paths)

    files = [file for file in staged.work_tree_files if _is_record_path(file.path)]
    if not files:
        return []
    records = validate_files(_load_staged_trust(staged), staged.work_tree, files, run_gates=False)
    return [downgrade_after_merge(finding) for record in records for finding in record.findings]


def _filter_findings(findings: list[Finding], paths: set[str]) -> list[Finding]:
    """Drop the findings on records outside `paths`.

    Findings on skills are retained, because they may name another file than the changed one.
    """
    return [
        finding
        for finding in findings
        if finding.path in paths or not _is_record_path(finding.path)
    ]


def _is_record_path(path: str) -> bool:
    return get_top_directory(path) in layout.RECORD_DIRECTORIES
