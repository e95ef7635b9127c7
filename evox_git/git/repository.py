"""Run git commands in one repository.

GitPython creates repositories and runs the commands that contact a remote. Local commands use
`subprocess`, because importing GitPython takes longer than most of them.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from evox_git.errors import StorageError
from evox_git.git.process import (
    FIXED_ENVIRONMENT,
    OFFLINE_ENVIRONMENT,
    REPOSITORY_VARIABLES,
    Environment,
    GitResult,
    apply_overrides,
    communicate_until_idle,
    find_git_executable,
    terminate_process_tree,
)

COMMON_DEFAULT_BRANCHES = ("main", "master", "trunk", "develop")
# Seconds without output from a remote command. At a terminal, the user may be typing a password.
REMOTE_IDLE_TIMEOUT = 60.0
INTERACTIVE_IDLE_TIMEOUT = 300.0
# Seconds for a local command, which in a partial clone can fetch objects.
LOCAL_TIMEOUT = 600.0
# Progress output resets the idle timeout. Git prints it for a small pack only with `--keep`.
FETCH_OPTIONS = ("--progress", "--keep", "--no-tags", "--no-recurse-submodules")
_PROGRESS_LINE = re.compile(r"(remote: )?([A-Z][a-z ]+: +\d|Total \d|Delta compression)")


def strip_credentials(text: str) -> str:
    """Remove user names and tokens from the URLs in `text`."""
    return re.sub(r"(?<=://)[^/@\s]+@", "", text)


class GitError(StorageError):
    """A git command failed."""

    def __init__(self, command: str, directory: str, stderr: str) -> None:
        stderr = strip_credentials(stderr)
        super().__init__(
            f"`git {command}` failed in {directory}: {stderr.strip() or 'no error output'}",
            "Fix the error that git reports, then repeat the command.",
        )
        self.stderr = stderr


def get_object_format(object_id: str) -> str:
    """Return the name of the hash function that produced `object_id`."""
    return "sha256" if len(object_id) == 64 else "sha1"


def encode_paths(paths: Iterable[str]) -> bytes:
    """Return `paths` as the NUL-terminated input of a command such as `update-index -z`."""
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def _get_subcommand(arguments: Sequence[str]) -> str:
    return next(word for word in arguments if word[0] != "-" and "=" not in word)


class Repository:
    """The repository at `directory`. Call `close` after `read_object`.

    Set `bare` if `directory` is a git directory, as `safe.bareRepository=explicit` forbids
    discovering one. With `offline`, local commands in a partial clone fail instead of fetching.
    With `in_hook`, commands inherit git's variables, and so read the index being committed.
    """

    def __init__(
        self,
        directory: str | os.PathLike[str],
        *,
        bare: bool = False,
        offline: bool = False,
        in_hook: bool = False,
    ) -> None:
        self.directory = os.fspath(directory)
        # The stderr of the last command that contacted a remote.
        self.remote_messages = ""
        self.is_offline = offline
        self._environment = FIXED_ENVIRONMENT.copy()
        if not in_hook:
            self._environment |= dict.fromkeys(REPOSITORY_VARIABLES)
        if bare:
            self._environment["GIT_DIR"] = os.path.abspath(self.directory)
        self._object_reader: subprocess.Popen[bytes] | None = None

    def create(self, *options: str, use_template: bool = True) -> None:
        """Run `git init`. Without `use_template`, the user's template hooks are not copied."""
        template = () if use_template else ("--template=",)
        arguments = ("init", "--quiet", *template, *options)
        self._run_with_gitpython(arguments, {}, LOCAL_TIMEOUT, allow_unsafe_options=bool(template))

    def run_remote(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> str:
        """Run a command that contacts a remote. Pass `--progress` to one that transfers objects."""
        overrides: Environment = dict(env or {})
        idle_timeout = INTERACTIVE_IDLE_TIMEOUT
        if not (sys.stdin and sys.stdin.isatty()):
            overrides["GIT_TERMINAL_PROMPT"] = "0"
            idle_timeout = REMOTE_IDLE_TIMEOUT
        return self._run_with_gitpython(arguments, overrides, idle_timeout, stdin)

    def _run_with_gitpython(
        self,
        arguments: Sequence[str],
        overrides: Environment,
        idle_timeout: float,
        stdin: bytes = b"",
        allow_unsafe_options: bool = False,
    ) -> str:
        command, subcommand = [find_git_executable(), *arguments], _get_subcommand(arguments)
        if not os.path.isdir(self.directory):  # GitPython would use the current directory instead
            raise GitError(subcommand, self.directory, "the directory does not exist")
        import git

        with tempfile.TemporaryFile() as input_file:
            input_file.write(stdin)
            input_file.seek(0)
            try:
                handle = git.Git(self.directory).execute(
                    command,
                    istream=input_file.fileno(),
                    as_process=True,
                    env=self._environment | overrides,
                    allow_unsafe_options=allow_unsafe_options,
                )
            except git.GitError as error:
                raise GitError(subcommand, self.directory, str(error)) from error
        assert handle.proc
        try:
            result = communicate_until_idle(handle.proc, idle_timeout)
        except subprocess.TimeoutExpired:
            terminate_process_tree(handle.proc)
            reason = f"no response for {idle_timeout:g} s"
            raise GitError(subcommand, self.directory, reason) from None
        self.remote_messages = result.stderr
        self._raise_on_unsafe_directory(result)
        if result.status:
            lines = (line for line in result.stderr.splitlines() if not _PROGRESS_LINE.match(line))
            raise GitError(subcommand, self.directory, "\n".join(lines))
        return result.stdout.decode(errors="surrogateescape").removesuffix("\n")

    def _start_process(
        self, arguments: Sequence[str], overrides: Environment, stderr: int = subprocess.PIPE
    ) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [find_git_executable(), "-C", self.directory, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=apply_overrides(self._environment | overrides),
        )

    def _raise_on_unsafe_directory(self, result: GitResult) -> None:
        """Raise an error other than GitError, which `try_query` would turn into None."""
        if result.status and (
            remedy := re.search(r"git config .*safe\.directory .*", result.stderr)
        ):
            raise StorageError(
                f"Git refuses a repository that another user owns: {result.stderr.splitlines()[0]}",
                f"If you trust that user, run: {remedy[0]}",
            )

    def run_unchecked(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> GitResult:
        """Run a local command, and return its result whatever the exit status."""
        overrides = {**(OFFLINE_ENVIRONMENT if self.is_offline else {}), **(env or {})}
        with self._start_process(arguments, overrides) as process:
            try:
                stdout, stderr = process.communicate(stdin, LOCAL_TIMEOUT)
            except subprocess.TimeoutExpired:
                terminate_process_tree(process)
                raise StorageError(
                    f"`git {_get_subcommand(arguments)}` in {self.directory} did not finish within "
                    f"{LOCAL_TIMEOUT:g} s.",
                    "In a partial clone, check the remote. Then repeat the command.",
                ) from None
        result = GitResult(process.returncode, stdout, stderr.decode(errors="replace"))
        self._raise_on_unsafe_directory(result)
        return result

    def run_binary(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> bytes:
        """Run a local command and return its output. Raise GitError if it fails."""
        result = self.run_unchecked(*arguments, stdin=stdin, env=env)
        if result.status:
            raise GitError(_get_subcommand(arguments), self.directory, result.stderr)
        return result.stdout

    def run(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        """Return the output of `run_binary` as text, without the final newline."""
        output = self.run_binary(*arguments, stdin=stdin, env=env)
        return output.decode(errors="surrogateescape").removesuffix("\n")

    def try_query(self, *arguments: str) -> str | None:
        """Return the output of a command, or None if it fails."""
        try:
            return self.run(*arguments)
        except GitError:
            return None

    def query_list(self, *arguments: str) -> list[str]:
        """Return the NUL-terminated items in the output of a command."""
        return self.run(*arguments).split("\0")[:-1]

    def read_object(self, name: str) -> bytes:
        """Read the object `name` through one long-lived process, which `close` ends."""
        if not self._object_reader:
            # Reads from this process have no timeout, so it must not fetch.
            arguments = ("cat-file", "--batch")
            self._object_reader = self._start_process(
                arguments, OFFLINE_ENVIRONMENT, subprocess.DEVNULL
            )
        requests, replies = self._object_reader.stdin, self._object_reader.stdout
        assert requests
        assert replies
        with suppress(OSError):  # an exited process shows as an empty header
            requests.write(os.fsencode(name) + b"\n")
            requests.flush()
        header = replies.readline()
        if (size := header.rstrip().rpartition(b" ")[2]).isdigit():
            return replies.read(int(size) + 1)[:-1]
        if header and not self.promisor_remote:
            raise GitError("cat-file", self.directory, f"object {name} does not exist")
        self.close()
        return self.run_binary("cat-file", "blob", name)

    def close(self) -> None:
        if reader := self._object_reader:
            self._object_reader = None
            reader.communicate()

    @cached_property
    def promisor_remote(self) -> str | None:
        """The remote that supplies the missing objects of a partial clone; None in a full one."""
        for name, value in self.config.items():
            if (match := re.fullmatch(r"remote\.(.+)\.promisor", name)) and value != "false":
                return match[1]
        return self.config.get("extensions.partialclone")

    def ensure_objects(self, commit: str, paths: Iterable[str]) -> None:
        """Fetch the objects under `paths` in `commit` that a partial clone lacks, in one request.

        Raise GitError if that fails, or if objects are missing and the repository is offline.
        """
        if not self.promisor_remote:
            return
        options = ("--objects", "--no-object-names", "--missing=print", "--quiet")
        tree = self.run("rev-parse", "--verify", f"{commit}^{{tree}}")
        query = ("rev-list", *options, tree, "--", *paths)
        for _ in range(2):  # the blobs of a missing tree are listed only once it has arrived
            missing = [line[1:] for line in self.run(*query).split() if line.startswith("?")]
            if not missing:
                return
            if self.is_offline:
                raise GitError("rev-list", self.directory, f"{len(missing)} object(s) are missing")
            self.run_remote(
                *("-c", "fetch.negotiationAlgorithm=noop", "fetch", *FETCH_OPTIONS),
                *("--no-write-fetch-head", "--filter=blob:none", "--stdin", self.promisor_remote),
                stdin="\n".join(missing).encode(),
            )

    def resolve_commit(self, revision: str) -> str | None:
        """Return the id of the commit that `revision` names, or None."""
        options = ("--quiet", "--verify", "--end-of-options")
        return self.try_query("rev-parse", *options, f"{revision}^{{commit}}")

    def is_ancestor(self, ancestor: str, descendant: str) -> bool:
        return self.try_query("merge-base", "--is-ancestor", ancestor, descendant) is not None

    def get_commit_time(self, commit: str) -> datetime:
        seconds = self.run("rev-list", "-1", "--timestamp", commit).split()[0]
        return datetime.fromtimestamp(int(seconds), UTC)

    def list_changed_paths(self, paths: Iterable[str], ignored: bool = False) -> list[str]:
        """Return the uncommitted files under `paths`. With `ignored`, include ignored files."""
        options = ["--porcelain", "-z", "--untracked-files=all", "--no-renames"]
        if ignored:
            options.append("--ignored")
        rows = self.query_list("--no-optional-locks", "status", *options, "--", *paths)
        return [row[3:] for row in rows]  # after two status letters and a space

    @cached_property
    def git_directory(self) -> Path:
        return Path(self.run("rev-parse", "--absolute-git-dir"))

    @cached_property
    def common_directory(self) -> Path:
        """The directory of the refs and the configuration, which linked work trees share."""
        pointer = self.git_directory / "commondir"  # only a linked work tree has this file
        relative_path = os.fsdecode(pointer.read_bytes()).rstrip("\n") if pointer.exists() else ""
        return (self.git_directory / relative_path).resolve()

    @cached_property
    def config(self) -> dict[str, str]:
        """Git's configuration, read once. Section and key names are in lower case."""
        rows = (row.partition("\n") for row in self.query_list("config", "-z", "--list"))
        return {name: value for name, _, value in rows}

    @cached_property
    def remote(self) -> str | None:
        """`origin` if it exists, and otherwise the first remote."""
        matches = (re.fullmatch(r"remote\.(.+)\.url", name) for name in self.config)
        remotes = [match[1] for match in matches if match]
        if not remotes:
            # `git config` skips the settings of a repository that another user owns. This raises.
            self.run_unchecked("rev-parse", "--git-dir")
        return "origin" if "origin" in remotes else next(iter(remotes), None)

    @cached_property
    def default_branch_candidates(self) -> list[str]:
        """The refs that can be the default branch, in order of preference.

        Local branches are candidates only if nothing has been fetched.
        """
        if configured := self.config.get("evox.defaultbranch"):
            local_names = remote_names = [configured]
        else:
            local_names = [*COMMON_DEFAULT_BRANCHES, self.config.get("init.defaultbranch", "main")]
            remote_names = ["HEAD", *local_names]
        tracking_prefix = f"refs/remotes/{self.remote}"
        candidates = [f"{tracking_prefix}/{name}" for name in remote_names]
        if self.remote and self.run("for-each-ref", "--count=1", tracking_prefix):
            return candidates
        candidates += [f"refs/heads/{name}" for name in local_names]
        branches = self.run(
            "for-each-ref", "--count=2", "--format=%(refname)", "refs/heads"
        ).split()
        return candidates + branches if len(branches) == 1 else candidates

    def find_default_branch(self) -> str | None:
        """Return the ref of the first of `default_branch_candidates` that exists."""
        candidates = self.default_branch_candidates
        listing = self.run("for-each-ref", "--format=%(refname) %(symref)", *candidates)
        targets = {line.split()[0]: line.split()[-1] for line in listing.splitlines()}
        return next((targets[ref] for ref in candidates if ref in targets), None)
