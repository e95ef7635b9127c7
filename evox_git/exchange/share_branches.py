"""Push and inspect the user's share branches, without modifying any work tree."""

import hashlib
from collections.abc import Mapping

from evox_git.exchange.pull_requests import PullRequestTarget
from evox_git.git import remotes
from evox_git.git.commits import create_commit
from evox_git.pool.change import Change
from evox_git.pool.discovery import find_pool_prefix
from evox_git.pool.fold import SignedEntry
from evox_git.pool.trust import TrustChain
from evox_git.pool.validation import validate_record
from evox_git.records.verbs import SKILL_VERBS, Verb
from evox_git.store.sent_refs import SENT_REF_PREFIX, list_sent_refs

# The payload field of a re-dated copy of an entry that has the timestamp of the original.
ORIGINAL_TIMESTAMP_FIELD = "recorded_at"


def get_entry_key(entry: SignedEntry) -> str:
    """Return the key that one user's `entry` has in common with its masked or re-dated copies."""
    if entry.verb in SKILL_VERBS:
        version = entry.payload.get("digest") or entry.payload.get("candidate") or ""
    else:
        version = entry.payload.get(ORIGINAL_TIMESTAMP_FIELD, entry.timestamp)
    return f"{entry.verb} {entry.subject} {version}"


class ShareBranches:
    """The branches of the key `public_key` that propose changes to `target`."""

    def __init__(self, target: PullRequestTarget, public_key: str) -> None:
        self._target = target
        self._repository = target.repository
        self._name_prefix = f"evox/share-{hashlib.sha256(public_key.encode()).hexdigest()[:8]}-"
        self._pool_prefix = find_pool_prefix(self._repository, target.base_commit) or ""

    def fetch_unmerged_ids(self, trust: TrustChain) -> dict[str, set[str]]:
        """Fetch the branches. Map each unmerged one to its gene ids, session ids and entry keys."""
        refspec = f"+refs/heads/{self._name_prefix}*:{SENT_REF_PREFIX}*"
        remotes.fetch_refspec(self._repository, self._target.push_remote, refspec, "--prune")
        ids_by_branch = {}
        for ref in list_sent_refs(self._repository):
            if added_ids := self._read_added_ids(trust, ref):
                ids_by_branch[self._name_prefix + ref.removeprefix(SENT_REF_PREFIX)] = added_ids
        self._repository.close()
        return ids_by_branch

    def _read_added_ids(self, trust: TrustChain, ref: str) -> set[str]:
        directories = (f"{self._pool_prefix}genes", f"{self._pool_prefix}ledger")
        options = ("-r", "-z", "--name-only", "--diff-filter=A")
        added_paths = self._repository.query_list(
            "diff-tree", *options, self._target.base_commit, ref, "--", *directories
        )
        added_ids = set()
        for path in added_paths:
            content = self._repository.read_object(f"{ref}:{path}")
            record = validate_record(trust, path.removeprefix(self._pool_prefix), content)
            if record.gene:
                added_ids.add(record.id)
            for entry in record.entries:
                added_ids.add(get_entry_key(entry))
                if entry.verb == Verb.OPEN:
                    added_ids.add(entry.subject)
        return added_ids

    def push_change(self, change: Change, identity: Mapping[str, str] | None) -> tuple[str, str]:
        """Commit `change` and push it as a new branch. Return the branch name and the commit id.

        `identity` replaces git's author and committer, unless it is None.
        """
        message = change.finalize()
        edits = {self._pool_prefix + path: content for path, content in change.files.items()}
        executable = {self._pool_prefix + path for path in change.executable}
        commit = create_commit(
            self._repository, self._target.base_commit, edits, message, executable, identity
        )
        self._repository.close()
        branch = self._name_prefix + commit[:8]
        self._target.push_commit(commit, branch)
        self._repository.run("update-ref", SENT_REF_PREFIX + commit[:8], commit)
        return branch, commit
