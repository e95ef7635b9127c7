"""The commit range of a GitHub Actions or GitLab CI job."""

import base64
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from evox_git.errors import UsageError
from evox_git.git.repository import FETCH_OPTIONS, GitError, Repository
from evox_git.verification import history

_DEEPEN_OPTIONS = ("--deepen=50", "--deepen=1000", "--unshallow")
_MISSING_BASE_WARNING = (
    "The commit that this push replaced can no longer be fetched. The whole pool was verified, "
    "but records that the push removed cannot be detected. Block forced pushes to this branch."
)


class CommitRange(NamedTuple):
    """The commits to verify. If `base` is None, every commit is new.

    `replaces_base` is true if `head` replaced `base` in a push, and false if it is to be merged.
    """

    base: str | None
    head: str
    replaces_base: bool = False
    warnings: tuple[str, ...] = ()


class _JobCheckout:
    """The checkout of a CI job, which fetches missing commits from its remote."""

    def __init__(self, repository: Repository, environment: Mapping[str, str]) -> None:
        self.head = repository.run("rev-parse", "HEAD")
        self._repository = repository
        self._remote = repository.remote or "origin"
        self._git_environment = {"GIT_TERMINAL_PROMPT": "0", **build_auth_config(environment)}
        # The URL of each commit that is not from the checkout's remote.
        self._urls_by_commit: dict[str, str] = {}

    def run_fetch(self, options: Sequence[str], *revisions: str, url: str | None = None) -> None:
        """Fetch `revisions` from `url`, by default from the checkout's remote."""
        command = ("fetch", *FETCH_OPTIONS, *options, "--", url or self._remote, *revisions)
        self._repository.run_remote(*command, env=self._git_environment)

    def deepen_history(self, option: str, commits: Sequence[str]) -> None:
        """Fetch more of the history of `commits`, each from the repository that it came from."""
        commits_by_url = defaultdict(list)
        for commit in commits:
            commits_by_url[self._urls_by_commit.get(commit)].append(commit)
        for url, revisions in commits_by_url.items():
            if history.is_shallow(self._repository):
                self.run_fetch([option], *revisions, url=url)

    def fetch_foreign_branch(self, url: str, branch: str) -> str:
        """Return the current tip of `branch` in the repository at `url`."""
        commit = self._fetch_commit(f"refs/heads/{branch}", url)
        self._urls_by_commit[commit] = url
        return commit

    def resolve_commit(self, revision: str) -> str:
        """Return the commit id of `revision`, fetching it if the checkout lacks it."""
        if commit := self._repository.resolve_commit(revision):
            return commit
        return self._fetch_commit(revision.removeprefix(f"{self._remote}/"))

    def resolve_branch(self, branch: str) -> str:
        """Return the current tip of `branch` or, if the job cannot fetch, the last fetched tip."""
        try:
            return self._fetch_commit(f"refs/heads/{branch}")
        except GitError:
            if commit := self._repository.resolve_commit(f"refs/remotes/{self._remote}/{branch}"):
                return commit
            raise

    def read_head_parents(self) -> list[str]:
        """Read HEAD's parents from the commit object. A shallow clone hides them from git log."""
        header = self._repository.read_object(self.head).partition(b"\n\n")[0].split(b"\n")
        return [line.split()[1].decode() for line in header if line.startswith(b"parent ")]

    def _fetch_commit(self, revision: str, url: str | None = None) -> str:
        depth_options = ["--depth=1"] if history.is_shallow(self._repository) else []
        self.run_fetch(depth_options, revision, url=url)
        return self._repository.run("rev-parse", "FETCH_HEAD^{commit}")


def find_commit_range(
    repository: Repository, environment: Mapping[str, str], base: str | None
) -> CommitRange:
    """Return the range that the job's `environment` describes, or `base`..HEAD if `base` is given.

    A shallow `repository` is deepened until it contains the whole range.
    """
    checkout = _JobCheckout(repository, environment)
    if base:
        commits = CommitRange(checkout.resolve_commit(base), checkout.head)
    elif environment.get("GITHUB_ACTIONS"):
        commits = _find_github_range(checkout, environment)
    elif environment.get("GITLAB_CI"):
        commits = _find_gitlab_range(checkout, environment)
    else:
        raise UsageError(
            "--ci cannot find the base, because neither GITHUB_ACTIONS nor GITLAB_CI is set.",
            "Pass --base.",
        )

    endpoints = [commits.base, commits.head] if commits.base else [commits.head]
    for option in _DEEPEN_OPTIONS:
        if not history.is_truncated(repository, commits.base, commits.head):
            return commits
        checkout.deepen_history(option, endpoints)
    history.require_history(repository, commits.base, commits.head)
    return commits


def _read_github_event(environment: Mapping[str, str]) -> dict[str, Any]:
    path = environment.get("GITHUB_EVENT_PATH", "")
    try:
        return dict(json.loads(Path(path).read_bytes()))
    except OSError, TypeError, ValueError:
        raise UsageError(
            f"GITHUB_EVENT_PATH={path!r} is not a readable JSON event file.", "Pass --base."
        ) from None


def _find_github_range(checkout: _JobCheckout, environment: Mapping[str, str]) -> CommitRange:
    event = _read_github_event(environment)
    if pull_request := event.get("pull_request"):
        return _find_pull_request_range(checkout, pull_request, event.get("action") == "edited")
    if merge_group := event.get("merge_group"):
        base = checkout.resolve_commit(merge_group["base_sha"])
        return CommitRange(base, checkout.resolve_commit(merge_group["head_sha"]))
    ref = event.get("ref") or environment.get("GITHUB_REF", "")
    return _find_push_range(
        checkout,
        branch=ref.removeprefix("refs/heads/"),
        default_branch=event.get("repository", {}).get("default_branch"),
        previous_commit=event.get("before", ""),
    )


def _find_pull_request_range(
    checkout: _JobCheckout, pull_request: dict[str, Any], is_edited: bool
) -> CommitRange:
    """After an edit, HEAD can still be the test merge into the previous base, so it is not used."""
    head = pull_request.get("head", {}).get("sha")
    parents = checkout.read_head_parents()
    if len(parents) == 2 and head in (parents[1], None) and not is_edited:
        # HEAD is GitHub's test merge, whose first parent can be newer than the event's base.
        return CommitRange(checkout.resolve_commit(parents[0]), checkout.head)
    target = pull_request["base"]
    if "ref" in target:
        base = checkout.resolve_branch(target["ref"])
    else:
        base = checkout.resolve_commit(target["sha"])
    return CommitRange(base, checkout.resolve_commit(head or checkout.head))


def _find_gitlab_range(checkout: _JobCheckout, environment: Mapping[str, str]) -> CommitRange:
    branch = environment.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
    target_url = environment.get("CI_MERGE_REQUEST_PROJECT_URL")
    if branch and target_url and target_url != environment.get("CI_PROJECT_URL"):
        # The job runs in a fork, whose own branch of that name the contributor controls.
        return CommitRange(checkout.fetch_foreign_branch(target_url, branch), checkout.head)
    if commit := environment.get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"):
        return CommitRange(checkout.resolve_commit(commit), checkout.head)
    if branch:
        return CommitRange(checkout.resolve_branch(branch), checkout.head)
    if commit := environment.get("CI_MERGE_REQUEST_DIFF_BASE_SHA"):
        return CommitRange(checkout.resolve_commit(commit), checkout.head)
    return _find_push_range(
        checkout,
        branch=environment.get("CI_COMMIT_REF_NAME", ""),
        default_branch=environment.get("CI_DEFAULT_BRANCH"),
        previous_commit=environment.get("CI_COMMIT_BEFORE_SHA", ""),
    )


def _find_push_range(
    checkout: _JobCheckout, branch: str, default_branch: str | None, previous_commit: str
) -> CommitRange:
    if default_branch and branch != default_branch:
        # The branch is a future pull request, so its author may rewrite it.
        return CommitRange(checkout.resolve_branch(default_branch), checkout.head)
    if not previous_commit.strip("0"):  # The first push has an all-zero id.
        return CommitRange(None, checkout.head)
    try:
        base = checkout.resolve_commit(previous_commit)
    except GitError:
        # This raises if the remote is unreachable, which must not pass as a missing commit.
        checkout.run_fetch([], checkout.head)
        return CommitRange(None, checkout.head, warnings=(_MISSING_BASE_WARNING,))
    return CommitRange(base, checkout.head, replaces_base=True)


def build_auth_config(environment: Mapping[str, str]) -> dict[str, str]:
    """Return GIT_CONFIG_* variables that send EVOX_FETCH_TOKEN to GITHUB_SERVER_URL only."""
    token = environment.get("EVOX_FETCH_TOKEN")
    server_url = environment.get("GITHUB_SERVER_URL")
    if not token or not server_url:
        return {}
    credentials = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    # The empty value clears any header that actions/checkout configured.
    headers = ("", f"Authorization: basic {credentials}")
    first_index = int(environment.get("GIT_CONFIG_COUNT", 0))
    config = {"GIT_CONFIG_COUNT": str(first_index + len(headers))}
    for index, header in enumerate(headers, first_index):
        config[f"GIT_CONFIG_KEY_{index}"] = f"http.{server_url}/.extraheader"
        config[f"GIT_CONFIG_VALUE_{index}"] = header
    return config
