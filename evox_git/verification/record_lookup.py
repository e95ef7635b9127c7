"""Lookup of a few records in a git tree, without reading the others."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import batched

from evox_git.git.repository import GitError
from evox_git.pool import layout
from evox_git.pool.fold import SignedEntry, get_text_key
from evox_git.pool.sources import GitTreeSource, read_record_bytes
from evox_git.pool.trust import TrustChain
from evox_git.pool.validation import ValidationResult, validate_record

_MAX_PATHS_PER_COMMAND = 100
_ID_SUFFIX_LENGTH = len(layout.build_file_name("", "0" * 64))
_GREP_OPTIONS = ("-l", "-z", "-F", "--text", "--no-color", "--full-name", "-f", "-")


class RecordLookup:
    """The records of `tree`, validated against `trust` on demand."""

    def __init__(self, tree: GitTreeSource, trust: TrustChain) -> None:
        self._tree = tree
        self._trust = trust

    def find_records(self, ids: Collection[str]) -> dict[str, ValidationResult]:
        """Find the genes and ledger files with `ids`, by the id suffix of their file names."""
        if not ids:
            return {}
        suffixes = {layout.build_file_name("", record_id) for record_id in ids}
        paths = [path for path in self._record_paths if path[-_ID_SUFFIX_LENGTH:] in suffixes]
        return {record.id: record for record in self._validate_paths(paths) if record.id in ids}

    def find_entries(
        self, subjects: Collection[str], text_keys: Collection[str] = ()
    ) -> list[SignedEntry]:
        """Find the entries on `subjects`, and the quarantines of `text_keys`.

        This is slow: it searches the whole ledger.
        """
        if not subjects:
            return []
        records = self._validate_paths(self._grep_ledger([*subjects, *text_keys]))
        entries = (entry for record in records for entry in record.entries)
        return [
            entry
            for entry in entries
            if entry.subject in subjects or get_text_key(entry) in text_keys
        ]

    @cached_property
    def _record_paths(self) -> list[str]:
        tree = self._tree
        directories = (f"{tree.prefix}genes", f"{tree.prefix}ledger")
        return tree.repository.query_list(
            "ls-tree", "-r", "-z", "--name-only", tree.revision, "--", *directories
        )

    def _grep_ledger(self, strings: Collection[str]) -> list[str]:
        """Return the paths of the ledger files that contain any of `strings`."""
        tree = self._tree
        arguments = ("grep", *_GREP_OPTIONS, tree.revision, "--", f"{tree.prefix}ledger")
        try:
            output = tree.repository.run(*arguments, stdin="\n".join(strings).encode())
        except GitError as error:
            if error.stderr:
                raise
            return []  # Without a match, grep fails and prints nothing.
        return [match.partition(":")[2] for match in output.split("\0")[:-1]]

    def _validate_paths(self, paths: list[str]) -> Iterator[ValidationResult]:
        pool_paths = (path.removeprefix(self._tree.prefix) for path in paths)
        for batch in batched(pool_paths, _MAX_PATHS_PER_COMMAND, strict=False):
            for file in self._tree.list_files(*batch):
                yield validate_record(self._trust, file.path, read_record_bytes(self._tree, file))
