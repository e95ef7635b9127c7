"""Leak detection in a commit range. A merge publishes every commit, not only the final tree."""

import re
from collections.abc import Collection, Iterator

from evox_git import gates
from evox_git.errors import StorageError
from evox_git.git.repository import Repository
from evox_git.pool.findings import Finding, convert_gate_findings
from evox_git.pool.sources import GitTreeSource
from evox_git.pool.trust import TrustChain
from evox_git.verification.content_scan import scan_file_content, scan_file_name
from evox_git.verification.diffs import list_commit_edits

# The addresses in trailers and in git's merge messages. They disclose no more than the commit's
# author line and the remote URL. The groups capture the text before the address.
_GIT_GENERATED_ADDRESS = re.compile(
    r"(?im)^((?:[\w-]+-by|cc): [^<\n]*)<[^<>\s]+@[^<>\s]+>"
    r"|^((?:\* )?Merge branch '\S+') of [^\s@]+(?= |$)"
)
_NON_SECRET_RULES = ("email", "home-path", "internal-host", "private-address", "personal-login")
_REWRITE_REMEDY = (
    "A later commit does not remove it from the history: rewrite the branch, "
    "and rotate the value if it is a secret."
)


def is_shallow(repository: Repository) -> bool:
    """Return whether `repository` is a shallow clone."""
    return repository.run("rev-parse", "--is-shallow-repository") == "true"


def is_truncated(repository: Repository, base: str | None, head: str) -> bool:
    """Return whether `repository` is a shallow clone that lacks commits of `base`..`head`."""
    if not is_shallow(repository):
        return False
    return bool(repository.run("rev-list", "--max-parents=0", *_format_range(base, head), "--"))


def require_history(repository: Repository, base: str | None, head: str) -> None:
    """Raise StorageError unless `repository` contains every commit of `base`..`head`."""
    if is_truncated(repository, base, head):
        raise StorageError(
            f"The shallow clone lacks commits of the change {head[:12]}, so it cannot be verified.",
            "Run `git fetch --unshallow`, then repeat the command.",
        )


def scan_history(
    trust: TrustChain,
    head_tree: GitTreeSource,
    base: str | None,
    skipped_blob_ids: Collection[str] = (),
) -> Iterator[Finding]:
    """Report the leaks in the files and messages of the commits from `base` to `head_tree`.

    For the blobs in `skipped_blob_ids`, only the file names are scanned. For an embedded pool, only
    the commits that change the pool are scanned.
    """
    repository = head_tree.repository
    commits = _list_commits(head_tree, base)
    commit_edits = list_commit_edits(repository, commits, head_tree.prefix)

    reported: set[Finding] = set()
    for commit, edit in commit_edits:
        if not edit.new:
            continue
        findings: list[Finding] = []
        if not edit.old:
            findings += scan_file_name(trust, head_tree, edit.new)
        if edit.new.version not in skipped_blob_ids:
            findings += scan_file_content(trust, head_tree, edit.new, edit.old)
        for finding in findings:
            if finding.gate == "redaction" and finding not in reported:
                reported.add(finding)
                yield _add_commit_context(finding, f"In commit {commit[:12]}")

    if head_tree.prefix:
        pool_commits = {commit for commit, _ in commit_edits}
        commits = [commit for commit in commits if commit in pool_commits]
    for commit in commits:
        message = repository.read_object(commit).partition(b"\n\n")[2].decode(errors="replace")
        for finding in scan_commit_message(trust, message):
            yield _add_commit_context(finding, f"In the message of commit {commit[:12]}")


def scan_commit_message(trust: TrustChain, message: str) -> list[Finding]:
    """Report the leaks in `message`, except the addresses that git generates."""
    stripped_message = _GIT_GENERATED_ADDRESS.sub(r"\1\2", message)
    leaks = gates.check_leaks(stripped_message, trust.terms)
    if not leaks and stripped_message != message:
        # Git never generates a secret, so one in an address is still reported.
        leaks = [leak for leak in gates.check_leaks(message) if leak.rule not in _NON_SECRET_RULES]
    return convert_gate_findings("", leaks, {})


def _format_range(base: str | None, head: str) -> list[str]:
    return [head, f"^{base}"] if base else [head]


def _list_commits(head_tree: GitTreeSource, base: str | None) -> list[str]:
    """List the commits from `base` to `head_tree`, oldest first."""
    path_filter = ["--full-history", "--", head_tree.prefix] if head_tree.prefix else ["--"]
    revisions = _format_range(base, head_tree.revision)
    return head_tree.repository.run("rev-list", "--reverse", *revisions, *path_filter).split()


def _add_commit_context(finding: Finding, context: str) -> Finding:
    return finding._replace(message=f"{context}: {finding.message} {_REWRITE_REMEDY}")
