"""Open a pull request for a pushed branch, or build the URL that opens one."""

import shutil
import subprocess
from functools import cached_property
from typing import NamedTuple

from evox_git.git import remotes
from evox_git.git.repository import Repository

# Set to `gitlab` in a repository's git configuration once its remote has answered as GitLab does.
_FORGE_SETTING = "evox.forge"
_GH_TIMEOUT_SECONDS = 60


class PullRequestResult(NamedTuple):
    """The `url` of the new pull request, or the `error` of `gh`. Both are None without `gh`."""

    url: str | None = None
    error: str | None = None


class PullRequestTarget:
    """The branch `base_branch`, at `base_commit`, of the remote of `repository`.

    Proposed branches are stored in `push_to`, a remote name or URL, which defaults to that remote.
    """

    def __init__(
        self, repository: Repository, base_branch: str, base_commit: str, push_to: str | None = None
    ) -> None:
        self.repository = repository
        self.base_branch = base_branch
        self.base_commit = base_commit
        self._base_remote = repository.remote or "origin"
        self.push_remote = push_to or self._base_remote
        self._printed_urls: dict[str, str] = {}  # by branch

    @cached_property
    def _base_url(self) -> str:
        return remotes.resolve_remote_url(self.repository, self._base_remote)

    @cached_property
    def _push_url(self) -> str:
        if self.push_remote == self._base_remote:
            return self._base_url
        return remotes.resolve_remote_url(self.repository, self.push_remote)

    def push_commit(self, commit: str, branch: str) -> None:
        """Push `commit` as `branch`, and keep the merge request URL if the server prints one."""
        refspec = f"{commit}:refs/heads/{branch}"
        remotes.run_with_retries(
            self.repository, "push", "--progress", "--", self.push_remote, refspec
        )
        if url := remotes.find_merge_request_url(self.repository.remote_messages):
            self._printed_urls[branch] = url
            self.repository.run("config", _FORGE_SETTING, "gitlab")

    def open_pull_request(self, branch: str, title: str, body: str) -> PullRequestResult:
        """Open a pull request for `branch` with `gh`, unless the remote is on GitLab."""
        if self._is_gitlab():
            return PullRequestResult()
        return _create_with_gh(
            self.repository.directory,
            self._base_url,
            base=self.base_branch,
            head=remotes.qualify_branch(self._base_url, self._push_url, branch),
            title=title,
            body=body,
        )

    def build_url(self, branch: str) -> str | None:
        """Return the URL that opens a pull request for `branch`, or None for a local remote."""
        return self._printed_urls.get(branch) or remotes.build_pull_request_url(
            self._base_url, self.base_branch, self._push_url, branch, self._is_gitlab()
        )

    def _is_gitlab(self) -> bool:
        if self._printed_urls or self.repository.config.get(_FORGE_SETTING) == "gitlab":
            return True
        web_url = remotes.get_web_url(self._base_url)
        if not web_url or web_url.startswith("https://github.com/"):
            return False
        if remotes.is_gitlab_url(self._base_url):
            return True
        arguments = ("-z", "--name-only", self.base_commit, "--", ".gitlab-ci.yml", ".github")
        return self.repository.query_list("ls-tree", *arguments) == [".gitlab-ci.yml"]


def _create_with_gh(
    directory: str, remote_url: str, *, base: str, head: str, title: str, body: str
) -> PullRequestResult:
    """Open a pull request from `head` into `base` at `remote_url`, running `gh` in `directory`."""
    executable = shutil.which("gh")
    if not executable:
        return PullRequestResult()
    command = [executable, "pr", "create", "--base", base, "--head", head, "--title", title]
    command += ["--body-file", "-"]
    if web_url := remotes.get_web_url(remote_url):
        command += ["--repo", web_url]
    try:
        process = subprocess.run(
            command,
            input=body,
            cwd=directory,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_GH_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return PullRequestResult(error=f"`gh` did not finish within {_GH_TIMEOUT_SECONDS} s.")
    if process.returncode != 0:
        message = process.stderr.strip() or f"exit status {process.returncode}"
        return PullRequestResult(error=f"`gh` could not open the pull request: {message}")
    last_line = process.stdout.strip().rpartition("\n")[2]
    return PullRequestResult(url=last_line or None)
