"""The pool files that the next commit changes. For a fast start, this imports no record model."""

import os
import stat
from collections.abc import Iterator, Sequence
from functools import cached_property

from evox_git import gates
from evox_git.errors import InputError
from evox_git.files import decode_text
from evox_git.git.repository import Repository
from evox_git.pool import layout
from evox_git.pool.discovery import find_pool_prefix
from evox_git.pool.sources import (
    DirectorySource,
    FileInfo,
    FileSource,
    GitTreeSource,
    read_record_bytes,
)
from evox_git.records import yaml_reader
from evox_git.verification.diffs import FileEdit, get_empty_tree, list_tree_edits


class StagedChange:
    """The difference between HEAD and git's index, and the work tree files in `paths`.

    `paths` are relative to the repository root. `pre-commit run --all-files` passes every file.
    """

    def __init__(self, repository: Repository, paths: Sequence[str] = ()) -> None:
        self.repository = repository
        # Git prints only the revisions that exist, and MERGE_HEAD cannot exist without HEAD.
        self.parents = repository.run("rev-parse", "--revs-only", "HEAD", "MERGE_HEAD").split()[:2]
        self.head = self.parents[0] if self.parents else None
        self.merge_head = self.parents[1] if len(self.parents) > 1 else None

        tree_id = repository.run("write-tree")
        self.prefix = self._find_prefix(tree_id)
        self.tree = GitTreeSource(repository, tree_id, self.prefix)
        self.work_tree = DirectorySource(os.path.join(repository.directory, self.prefix))
        self.edits = self._list_edits(tree_id)
        self._pool_paths = [
            path.removeprefix(self.prefix) for path in paths if path.startswith(self.prefix)
        ]

    @cached_property
    def work_tree_files(self) -> list[FileInfo]:
        """The files in `paths`, except those whose staged edit equals the work tree content."""
        staged_files = {edit.path: edit.new for edit in self.edits}
        files = []
        for path in self._pool_paths:
            status = os.lstat(os.path.join(self.work_tree.root, path))
            file = FileInfo(path, "", status.st_size, stat.S_ISREG(status.st_mode))
            staged_file = staged_files.get(path)
            if not staged_file or self._has_unstaged_edits(staged_file, file):
                files.append(file)
        return files

    def iter_files(self) -> Iterator[tuple[FileSource, FileInfo, FileInfo | None]]:
        """Yield (source, file, previous version) for each file to check."""
        for edit in self.edits:
            if edit.new:
                yield self.tree, edit.new, edit.old
        for file in self.work_tree_files:
            yield self.work_tree, file, None

    def has_only_clean_genes(self) -> bool:
        """Return whether every file is a gene that passes the gates under the strictest policy.

        That policy has the redaction terms of every link and no exceptions, so it can be built
        without verifying a signature. False means only that the full check is necessary.
        """
        try:
            return all(self._is_clean_gene(source, file) for source, file, _ in self.iter_files())
        except InputError, LookupError, TypeError:
            return False

    def _find_prefix(self, tree_id: str) -> str:
        for revision in filter(None, (self.head, tree_id)):
            prefix = find_pool_prefix(self.repository, revision)
            if prefix is not None:
                return prefix
        return ""

    def _list_edits(self, tree_id: str) -> list[FileEdit]:
        base = self.head or get_empty_tree(self.repository)
        edits = list_tree_edits(self.repository, base, tree_id, self.prefix)
        if not self.merge_head:
            return edits
        # A merge commit is not responsible for the files that it takes from MERGE_HEAD.
        merge_edits = list_tree_edits(self.repository, self.merge_head, tree_id, self.prefix)
        edited_paths = {edit.path for edit in merge_edits}
        return [edit for edit in edits if edit.path in edited_paths]

    def _has_unstaged_edits(self, staged_file: FileInfo, file: FileInfo) -> bool:
        if not staged_file.is_regular or not file.is_regular or file.size > layout.MAX_LINK_SIZE:
            return False  # The contents cannot be compared, and `staged_file` is checked anyway.
        staged_lines = self.tree.read_file(staged_file).splitlines()
        return staged_lines != self.work_tree.read_file(file).splitlines()

    def _is_clean_gene(self, source: FileSource, file: FileInfo) -> bool:
        if not file.path.startswith("genes/"):
            return False
        text = _read_text(source, file)
        terms = self._strictest_terms
        fields = yaml_reader.parse(text)
        return (
            isinstance(fields, dict)
            and not gates.check_gene(fields, terms)
            and not gates.check_leaks(f"{file.path}\n{text}", terms)
            and not yaml_reader.extract_comments(text).strip()
        )

    @cached_property
    def _strictest_terms(self) -> gates.PolicyTerms:
        terms: dict[str, list[str]] = {"domains": [], "code_names": []}
        for file in self.tree.list_files("trust"):
            # The link is not validated, so it can be any YAML value.
            link = yaml_reader.parse(_read_text(self.tree, file))
            if "policy" not in link:
                continue
            for field, values in terms.items():
                if field in link["policy"]:
                    values.extend(map(str, link["policy"][field]))
        return gates.PolicyTerms(tuple(terms["domains"]), tuple(terms["code_names"]))


def _read_text(source: FileSource, file: FileInfo) -> str:
    data = read_record_bytes(source, file)
    if isinstance(data, InputError):
        raise data
    return decode_text(data)
