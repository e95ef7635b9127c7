"""Review of a branch as a pull request: the tree that a merge would produce, and its commits."""

from evox_git.errors import NotFoundError
from evox_git.git import merging
from evox_git.git.repository import Repository
from evox_git.pool import layout
from evox_git.pool.discovery import find_pool_prefix
from evox_git.pool.findings import Finding
from evox_git.pool.skills.validation import get_skill_name
from evox_git.pool.sources import GitTreeSource
from evox_git.verification import history
from evox_git.verification.change_review import (
    ChangeReview,
    build_case_collision_finding,
    review_change,
)
from evox_git.verification.trust_rules import REPLACED_POOL


def require_pool_prefix(repository: Repository, base: str | None, head: str) -> str:
    """Return the pool's path prefix in `base` or, if `base` has no pool, in `head`.

    `base` takes precedence so that a change cannot redirect the check to another pool.
    """
    for revision in filter(None, (base, head)):
        prefix = find_pool_prefix(repository, revision)
        if prefix is not None:
            return prefix
    raise NotFoundError(
        f"Neither commit {head[:12]} nor its base contains a pool.", "Create one with `evox init`."
    )


def review_merge(repository: Repository, base: str | None, head: str, prefix: str) -> ChangeReview:
    """Review the tree that merging `head` into `base` would produce."""
    if not base:
        return review_replacement(repository, base, head, prefix)
    merge = merging.merge_commits(repository, base, head)
    review = review_replacement(repository, base, merge.tree, prefix)
    conflicts = [path.removeprefix(prefix) for path in merge.conflicts if path.startswith(prefix)]
    if not conflicts:
        return review

    # The conflict markers may cause any other finding, except that the pool was replaced.
    if REPLACED_POOL in review.findings:
        findings = [
            finding
            for finding in review.findings
            if finding == REPLACED_POOL or finding.path not in conflicts
        ]
    else:
        findings = [_build_conflict_finding(path) for path in conflicts]
    return review._replace(findings=findings)


def review_replacement(
    repository: Repository, base: str | None, head: str, prefix: str
) -> ChangeReview:
    """Review a `head` that replaces `base` without a merge, as a forced push does."""
    review = review_change(repository, base, head, prefix, is_merged=not base)
    if not prefix:
        return review
    # A pool at the repository root takes precedence over the embedded pool.
    if find_pool_prefix(repository, head) == "":
        review.findings.append(REPLACED_POOL)
    collisions = _find_embedded_case_collisions(repository, head)
    if collisions and base:
        collisions -= _find_embedded_case_collisions(repository, base)
    review.findings.extend(build_case_collision_finding("", name) for name in sorted(collisions))
    return review


def add_history_findings(
    review: ChangeReview, head_tree: GitTreeSource, base: str | None
) -> ChangeReview:
    """Return `review` with the leaks of every commit from `base` to `head_tree`.

    A leak replaces an equal finding on the final tree, because its message has the full remedy.
    """
    leaks = list(history.scan_history(review.head_trust, head_tree, base, _find_safe_blobs(review)))
    leak_keys = {(leak.path, leak.line, leak.rule) for leak in leaks}
    other_findings = [
        finding
        for finding in review.findings
        if (finding.path, finding.line, finding.rule) not in leak_keys
    ]
    return review._replace(findings=other_findings + leaks)


def _find_safe_blobs(review: ChangeReview) -> set[str]:
    """Return the ids of the blobs that are in the base, or that `review` scanned without a leak."""
    clean_paths = {record.path for record in review.records if not record.findings}
    # An edited skill file is scanned again, because its findings in the base can hide a new one.
    clean_paths |= {
        edit.path for edit in review.edits if get_skill_name(edit.path) and not edit.old
    }
    clean_paths -= {finding.path for finding in review.findings if finding.gate == "redaction"}
    old_blob_ids = {edit.old.version for edit in review.edits if edit.old}
    return old_blob_ids | {
        edit.new.version for edit in review.edits if edit.new and edit.path in clean_paths
    }


def _find_embedded_case_collisions(repository: Repository, revision: str) -> set[str]:
    """Return the top-level names in `revision` that differ from `.evox` only in case."""
    names = repository.query_list("ls-tree", "-z", "--name-only", revision)
    matches = {name for name in names if name.casefold() == layout.EMBEDDED_DIRECTORY}
    return matches - {layout.EMBEDDED_DIRECTORY}


def _build_conflict_finding(path: str) -> Finding:
    if path.startswith("trust/") and not path.startswith(layout.RULINGS_DIRECTORY):
        message = (
            "The base has a different link with this number. "
            "Remove yours, merge the base, and repeat the command that created it."
        )
        return Finding(path, 1, "trust", "concurrent-link", message)
    message = "The base also changed this file. Merge the base and resolve the conflict."
    return Finding(path, 1, "record", "merge-conflict", message)
