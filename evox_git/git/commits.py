"""Create a commit from file contents, without an index or a work tree."""

from collections.abc import Collection, Mapping

from evox_git.git.repository import GitError, Repository

# Maps a path to its new content. None deletes the file.
type Edits = Mapping[str, bytes | None]

# Git creates no commit without an identity.
FALLBACK_IDENTITY = {
    "GIT_AUTHOR_NAME": "evox",
    "GIT_AUTHOR_EMAIL": "evox@localhost",
    "GIT_COMMITTER_NAME": "evox",
    "GIT_COMMITTER_EMAIL": "evox@localhost",
}
_TEMPORARY_REF = b"refs/evox/scratch"


def create_commit(
    repository: Repository,
    parent: str | None,
    edits: Edits,
    message: str,
    executable: Collection[str] = (),
    identity: Mapping[str, str] | None = None,
) -> str:
    """Apply `edits` to `parent` and return the id of the new commit, which no ref points to.

    `executable` lists the paths that get mode 755. The cost depends on `edits`, not on the tree.
    `identity` has the environment variables that override git's author and committer.
    """
    # A signature would reveal the identity that the caller has replaced.
    may_sign = identity is None
    identity = identity or {}
    try:
        identity_lines = _format_identity(repository, identity)
    except GitError:
        identity = FALLBACK_IDENTITY
        identity_lines = _format_identity(repository, identity)

    stream = [b"commit %s\nmark :1\n" % _TEMPORARY_REF, identity_lines]
    stream.append(_format_data(message.encode()))
    if parent:
        stream.append(f"from {parent}\n".encode())
    for path, content in edits.items():
        if content is None:
            stream.append(b"D %s\n" % _quote_path(path))
        else:
            mode = b"755" if path in executable else b"644"
            stream += [b"M %s inline %s\n" % (mode, _quote_path(path)), _format_data(content)]
    stream.append(b"\nget-mark :1\nreset %s\n\ndone\n" % _TEMPORARY_REF)
    commit = repository.run("fast-import", "--quiet", "--done", stdin=b"".join(stream))

    if not may_sign or repository.try_query("config", "--type=bool", "commit.gpgSign") != "true":
        return commit
    parent_options = ["-p", parent] if parent else []
    command = ("commit-tree", "-S", *parent_options, f"{commit}^{{tree}}")
    return repository.run(*command, stdin=message.encode(), env=identity)


def _format_identity(repository: Repository, env: Mapping[str, str]) -> bytes:
    author = repository.run_binary("var", "GIT_AUTHOR_IDENT", env=env)
    committer = repository.run_binary("var", "GIT_COMMITTER_IDENT", env=env)
    return b"author " + author + b"committer " + committer


def _format_data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def _quote_path(path: str) -> bytes:
    escaped = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'.encode(errors="surrogateescape")
