"""Read the withdrawals on branches that may be the default branch under a new name.

Such a branch can also be anyone's unreviewed work, so it can withhold genes but not supply them.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from evox_git.git.repository import GitError
from evox_git.pool import fold
from evox_git.pool.sources import GitTreeSource, read_record_bytes
from evox_git.pool.trust import TrustChain
from evox_git.pool.validation import ValidationResult, validate_record
from evox_git.records.verbs import Verb

_MAX_BRANCHES = 20


def list_withdrawn_ids(base: GitTreeSource, refs: Sequence[str], trust: TrustChain) -> list[str]:
    """Return the ids of the genes that the records added from `base` to `refs` withdraw."""
    gene_ids: set[str] = set()
    for ref in refs[:_MAX_BRANCHES]:
        records = list(_read_added_records(base, ref, trust))
        predecessors = {r.id: r.gene.get("supersedes", ()) for r in records if r.gene}
        decisions = fold.resolve_decisions(entry for record in records for entry in record.entries)
        for gene_id, decision in decisions.items():
            is_quarantine = decision.verb == Verb.QUARANTINE
            gene_ids.update([gene_id] if is_quarantine else predecessors.get(gene_id, ()))
    return sorted(gene_ids)


def _read_added_records(
    base: GitTreeSource, ref: str, trust: TrustChain
) -> Iterator[ValidationResult]:
    repository = base.repository
    options = ("-r", "-z", "--name-only", "--no-renames", "--diff-filter=A")
    directories = (f"{base.prefix}genes", f"{base.prefix}ledger")
    paths = set(
        repository.query_list("diff-tree", *options, base.revision, ref, "--", *directories)
    )
    source = GitTreeSource(repository, ref, base.prefix)
    if not paths:
        return
    with suppress(GitError):  # a partial clone can lack the branch's files
        for file in source.list_files("genes", "ledger"):
            if base.prefix + file.path in paths:
                yield validate_record(trust, file.path, read_record_bytes(source, file))
