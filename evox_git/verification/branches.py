"""Verification of a branch, for `evox verify --base` and `evox verify --ci`."""

from collections.abc import Mapping

from evox_git.errors import NotFoundError
from evox_git.git import merging
from evox_git.git.repository import Repository
from evox_git.pool import layout
from evox_git.pool.findings import has_errors
from evox_git.pool.sources import GitTreeSource
from evox_git.verification import ci, history, pull_request
from evox_git.verification.change_review import ChangeReview
from evox_git.verification.change_summary import ChangeSummary, summarize_change
from evox_git.verification.results import CheckResult, build_check_result

_UNCOMMITTED_WARNING = "Some records are not committed, so a pull request would not include them."


class ChangeResult(CheckResult):
    """The result of verifying a change. `records` is the number of added records."""

    pool: str
    base: str | None
    head: str
    records: int
    change: ChangeSummary
    warnings: list[str]


def verify_branch(repository: Repository, base: str, head: str | None) -> ChangeResult:
    """Verify the merge of the revision `head` into the revision `base`.

    If `head` is None, verify HEAD and then its uncommitted records and skills.
    """
    base_commit = _resolve_revision(repository, base)
    head_commit = _resolve_revision(repository, head or "HEAD")
    history.require_history(repository, base_commit, head_commit)
    prefix = pull_request.require_pool_prefix(repository, base_commit, head_commit)
    uncommitted_paths = [] if head else _list_uncommitted_pool_paths(repository, prefix)

    review = pull_request.review_merge(repository, base_commit, head_commit, prefix)
    # A push sends only the commits, so an uncommitted fix must not hide an error in them.
    if uncommitted_paths and not has_errors(review.findings):
        snapshot = merging.snapshot_uncommitted_paths(repository, head_commit, uncommitted_paths)
        review = pull_request.review_merge(repository, base_commit, snapshot, prefix)

    head_tree = GitTreeSource(repository, head_commit, prefix)
    warnings = [_UNCOMMITTED_WARNING] if uncommitted_paths else []
    return _build_result(review, head_tree, base_commit, warnings, search_base_ledger=False)


def verify_ci_job(
    repository: Repository, environment: Mapping[str, str], base: str | None
) -> ChangeResult:
    """Verify the change that the CI job's `environment` describes. `base` overrides its base."""
    commits = ci.find_commit_range(repository, environment, base)
    prefix = pull_request.require_pool_prefix(repository, commits.base, commits.head)
    if commits.replaces_base:
        review = pull_request.review_replacement(repository, commits.base, commits.head, prefix)
    else:
        review = pull_request.review_merge(repository, commits.base, commits.head, prefix)
    head_tree = GitTreeSource(repository, commits.head, prefix)
    warnings = list(commits.warnings)
    return _build_result(review, head_tree, commits.base, warnings, search_base_ledger=True)


def _resolve_revision(repository: Repository, revision: str) -> str:
    """Return the commit id of `revision`, or of the remote-tracking branch with that name."""
    for name in (revision, f"{repository.remote}/{revision}"):
        if commit := repository.resolve_commit(name):
            return commit
    raise NotFoundError(
        f"The revision `{revision}` is not a commit in this repository.",
        "Fetch it, or pass a branch such as origin/main.",
    )


def _list_uncommitted_pool_paths(repository: Repository, prefix: str) -> list[str]:
    directories = [prefix + name for name in layout.SIGNED_DIRECTORIES]
    return repository.list_changed_paths(directories)


def _build_result(
    review: ChangeReview,
    head_tree: GitTreeSource,
    base: str | None,
    warnings: list[str],
    *,
    search_base_ledger: bool,
) -> ChangeResult:
    review = pull_request.add_history_findings(review, head_tree, base)
    return {
        **build_check_result(review.head_trust, review.findings, head_tree.prefix),
        "pool": review.head_trust.pool_id,
        "base": base,
        "head": head_tree.revision,
        "records": len(review.records),
        "change": summarize_change(review, head_tree.prefix, search_base_ledger, base),
        "warnings": warnings,
    }
