"""Disable LFS and other git content filters for the signed files of a pool."""

from pathlib import Path

from evox_git.git.commits import Edits
from evox_git.git.repository import Repository, encode_paths
from evox_git.pool.layout import SIGNED_DIRECTORIES

_CONVERSION_ATTRIBUTES = ("filter", "ident", "working-tree-encoding")
_COMMENT = (
    "# evox: signatures cover the exact content, so LFS and other filters must not rewrite it."
)
_UNSET_ATTRIBUTES = " ".join(f"-{attribute}" for attribute in _CONVERSION_ATTRIBUTES)
_RULES = [f"/{directory}/** {_UNSET_ATTRIBUTES}" for directory in SIGNED_DIRECTORIES]


def build_edits(repository: Repository, prefix: str, edits: Edits) -> dict[str, bytes]:
    """Return an edit of the pool's `.gitattributes` if a filter applies to a path in `edits`.

    Otherwise the user's next `git commit -a` would replace the file with the filter's output.
    The last matching line wins, so the rules are appended even if they also occur earlier.
    """
    command = ("check-attr", "-z", "--stdin", *_CONVERSION_ATTRIBUTES)
    output = repository.run_binary(*command, stdin=encode_paths(edits))
    values = output.split(b"\0")[2::3]  # each row is a path, an attribute and a value
    if set(values) <= {b"unspecified", b"unset"}:
        return {}
    path = f"{prefix}.gitattributes"
    file = Path(repository.directory, path)
    lines = file.read_bytes().splitlines() if file.is_file() and not file.is_symlink() else []
    block = [line.encode() for line in (_COMMENT, *_RULES)]
    if lines[-len(block) :] == block:
        return {}
    return {path: b"\n".join([*lines, *block, b""])}
