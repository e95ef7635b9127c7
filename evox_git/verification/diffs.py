"""Differences between git trees. The cost depends on the size of the difference, not the pool."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from evox_git.git.repository import Repository
from evox_git.pool.sources import FileInfo

_ABSENT_MODE = "000000"
_DIFF_OPTIONS = ("-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")


class FileEdit(NamedTuple):
    """A changed file. `old` is None if it was added, and `new` is None if it was removed."""

    path: str
    old: FileInfo | None
    new: FileInfo | None


class _DiffRow(NamedTuple):
    """A row of `git diff-tree --raw`: a mode and a blob id for each parent, then the result's."""

    commit: str
    path: str
    modes: list[str]
    blob_ids: list[str]


def get_top_directory(path: str) -> str:
    """Return the first component of the pool-relative `path`."""
    return path.partition("/")[0]


def get_empty_tree(repository: Repository) -> str:
    """Return the id of the empty tree, which depends on the object format of `repository`."""
    return repository.run("hash-object", "-t", "tree", "--stdin")


def list_tree_edits(repository: Repository, base: str, head: str, prefix: str) -> list[FileEdit]:
    """List the files under `prefix` that differ between the trees `base` and `head`."""
    return [edit for _, edit in _run_diff_tree(repository, prefix, base, head)]


def list_commit_edits(
    repository: Repository, commits: Iterable[str], prefix: str
) -> list[tuple[str, FileEdit]]:
    """List the (commit, edit) pairs of `commits` under `prefix`.

    A merge commit edits only the files that differ from all of its parents.
    """
    stdin = _encode_lines(commits)
    return _run_diff_tree(repository, prefix, "--stdin", "--root", "-c", stdin=stdin)


def _run_diff_tree(
    repository: Repository, prefix: str, *arguments: str, stdin: bytes = b""
) -> list[tuple[str, FileEdit]]:
    pathspec = prefix or "."
    output = repository.run("diff-tree", *_DIFF_OPTIONS, *arguments, "--", pathspec, stdin=stdin)
    rows = list(_parse_diff_rows(output))
    # An absent file has an all-zero id.
    blob_ids = {blob_id for row in rows for blob_id in row.blob_ids if blob_id.strip("0")}
    sizes = _query_blob_sizes(repository, blob_ids)

    edits = []
    for row in rows:
        path = row.path.removeprefix(prefix)
        old = _build_file_info(path, row.modes[0], row.blob_ids[0], sizes)
        new = _build_file_info(path, row.modes[-1], row.blob_ids[-1], sizes)
        edits.append((row.commit, FileEdit(path, old, new)))
    return edits


def _build_file_info(path: str, mode: str, blob_id: str, sizes: dict[str, int]) -> FileInfo | None:
    if mode == _ABSENT_MODE:
        return None
    return FileInfo(
        path,
        blob_id,
        sizes.get(blob_id, 0),
        is_regular=mode.startswith("100"),
        is_executable=mode == "100755",
    )


def _parse_diff_rows(output: str) -> Iterator[_DiffRow]:
    """Parse NUL-terminated items: a commit id, or `:MODES IDS STATUS` followed by a path."""
    items = iter(output.split("\0")[:-1])
    commit = ""
    for item in items:
        if item.startswith(":"):
            columns = item.lstrip(":").split()[:-1]
            tree_count = len(columns) // 2
            yield _DiffRow(commit, next(items), columns[:tree_count], columns[tree_count:])
        else:
            commit = item


def _query_blob_sizes(repository: Repository, blob_ids: set[str]) -> dict[str, int]:
    if not blob_ids:
        return {}
    output = repository.run(
        "cat-file", "--batch-check=%(objectname) %(objectsize)", stdin=_encode_lines(blob_ids)
    )
    rows = (line.split() for line in output.splitlines())
    # For a submodule's commit, git prints "missing" instead of a size.
    return {blob_id: int(size) for blob_id, size in rows if size.isdigit()}


def _encode_lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
