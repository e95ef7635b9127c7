"""Query and fetch from remotes, with retries. Hooks never import this module."""

import ipaddress
import os
import re
import shlex
import subprocess
import time
from typing import NamedTuple
from urllib.parse import SplitResult, quote, urlsplit

from evox_git.errors import NotFoundError
from evox_git.git.repository import (
    COMMON_DEFAULT_BRANCHES,
    FETCH_OPTIONS,
    GitError,
    Repository,
    get_object_format,
    strip_credentials,
)

RETRY_DELAYS = (0.3, 1.0, 2.0)
_TRANSIENT_ERROR = re.compile(
    "could not resolve|timed out|connection (refused|reset|closed)|failed to connect|"
    "couldn't connect|unreachable|early eof|hung up unexpectedly|rpc failed|empty reply|"
    "unexpected disconnect|too slow|temporar|error: (429|5\\d\\d)|cannot lock ref",
    re.I,
)
# The hosts that serve SSH on port 443, and their web hosts.
_WEB_HOSTS_BY_SSH_HOST = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}
_SSH_CONFIG_TIMEOUT_SECONDS = 5
_PUSH_MESSAGE_URL = re.compile(
    r"^remote: +(https?://[!-~]+/merge_requests/(?:new\?[!-~]+|\d+))\s*$", re.M
)


class RemoteBranch(NamedTuple):
    name: str
    commit: str

    @property
    def object_format(self) -> str:
        return get_object_format(self.commit)


def run_with_retries(repository: Repository, *arguments: str) -> str:
    """Run a git command that contacts a remote, and retry it after a transient failure."""
    for delay in RETRY_DELAYS:
        try:
            return repository.run_remote(*arguments)
        except GitError as error:
            if not _TRANSIENT_ERROR.search(error.stderr):
                raise
        time.sleep(delay)
    return repository.run_remote(*arguments)


def fetch_refspec(repository: Repository, remote: str, refspec: str, *options: str) -> None:
    options = (*FETCH_OPTIONS, "--no-write-fetch-head", *options)
    run_with_retries(repository, "fetch", *options, "--", remote, refspec)


def fetch_branch(repository: Repository, remote: str, branch: RemoteBranch) -> None:
    """Fetch the objects of `branch`. No ref is written, so concurrent fetches need no lock."""
    fetch_refspec(repository, remote, f"refs/heads/{branch.name}", "--refmap=")


def query_default_branch(repository: Repository, remote: str) -> RemoteBranch:
    """Ask `remote`, a name or a URL, for its default branch; `evox.defaultBranch` overrides it."""
    configured = repository.config.get("evox.defaultbranch")
    refs = [
        f"refs/heads/{name}" for name in ([configured] if configured else COMMON_DEFAULT_BRANCHES)
    ]
    listing = run_with_retries(repository, "ls-remote", "--symref", "--", remote, "HEAD", *refs)
    commits = {ref: commit for commit, ref in re.findall(r"^(\w+)\t(.+)$", listing, re.M)}
    # The HEAD of a bare repository often names a branch that was never pushed.
    if (head := re.search(r"^ref: (\S+)\tHEAD$", listing, re.M)) and "HEAD" in commits:
        commits[head[1]] = commits["HEAD"]
        refs = refs if configured else [head[1]]
    for ref in refs:
        if ref in commits:
            return RemoteBranch(ref.removeprefix("refs/heads/"), commits[ref])
    raise NotFoundError(
        f"Remote {strip_credentials(remote)} has no {configured or 'default'} branch.",
        "Push the pool there first.",
    )


def resolve_remote_url(repository: Repository, name_or_url: str) -> str:
    """Return the URL of a remote for use in links, with `insteadOf` and SSH aliases expanded."""
    url = repository.config.get(f"remote.{name_or_url}.url", name_or_url)
    expanded_url = repository.try_query("ls-remote", "--get-url", "--", name_or_url)
    if expanded_url and get_web_url(expanded_url):
        url = expanded_url
    parts = _split_url(url)
    if "ssh" not in parts.scheme or not parts.hostname:
        return url
    alias = parts.netloc.rpartition("@")[2].partition(":")[0]  # `Host` patterns are case-sensitive
    host = _query_ssh_host_name(repository, alias)
    if not host or ("." in alias and _is_ip_address(host)):
        return url
    return f"ssh://{host}{parts.path}"


def _query_ssh_host_name(repository: Repository, alias: str) -> str | None:
    """Return the `HostName` of `alias` in the SSH configuration. `ssh -G` does not connect."""
    command = os.environ.get("GIT_SSH_COMMAND") or repository.config.get("core.sshcommand", "ssh")
    if not re.fullmatch(r"\w[\w.-]*", alias):
        return None
    try:
        process = subprocess.run(
            [*map(os.path.expanduser, shlex.split(command)), "-G", alias],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SSH_CONFIG_TIMEOUT_SECONDS,
        )
    except OSError, ValueError, subprocess.TimeoutExpired:
        return None
    match = re.search(r"^hostname ([\w.-]+)$", process.stdout, re.M)
    return match[1] if match else None


def _is_ip_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _split_url(url: str) -> SplitResult:
    scp_style = re.fullmatch(r"(?:[^@/]+@)?([^:/\\]{2,}):(.+)", url)
    if scp_style and "://" not in url:
        url = f"ssh://{scp_style[1]}/{scp_style[2]}"
    return urlsplit(url)


def get_web_url(url: str) -> str | None:
    """Return `https://host/owner/name` for the remote `url`, or None if it is local."""
    parts = _split_url(url)
    if not parts.hostname or parts.scheme == "file":
        return None
    port = f":{parts.port}" if parts.port and parts.scheme.startswith("http") else ""
    host = _WEB_HOSTS_BY_SSH_HOST.get(parts.hostname, parts.hostname)
    return f"https://{host}{port}/{parts.path.strip('/').removesuffix('.git')}"


def is_gitlab_url(url: str) -> bool:
    """Return whether the remote `url` has GitLab's name, or subgroups, which GitHub lacks."""
    parts = urlsplit(get_web_url(url) or "")
    return "gitlab" in parts.netloc or parts.path.count("/") > len(("owner", "name"))


def find_merge_request_url(push_messages: str) -> str | None:
    """Return the merge request URL that GitLab printed in `push_messages`, the push's stderr."""
    match = _PUSH_MESSAGE_URL.search(push_messages)
    return match[1] if match else None


def build_pull_request_url(
    base_url: str, base: str, head_url: str, head: str, is_gitlab: bool = False
) -> str | None:
    """Return the URL that opens a pull request from `head` into `base`, on GitLab or GitHub.

    Set `is_gitlab` for a GitLab server that `is_gitlab_url` cannot identify.
    """
    target_url, source_url = get_web_url(base_url), get_web_url(head_url)
    if not (target_url and source_url):
        return None
    if is_gitlab or is_gitlab_url(head_url):
        query = f"merge_request%5Bsource_branch%5D={quote(head, safe='')}"
        return f"{source_url}/-/merge_requests/new?{query}"
    branch = quote(qualify_branch(base_url, head_url, head), safe="/:")
    return f"{target_url}/compare/{quote(base)}...{branch}?expand=1"


def qualify_branch(base_url: str, head_url: str, head: str) -> str:
    """Return `owner:head` if `head_url` is a fork of `base_url`, and otherwise `head`."""
    source_url = get_web_url(head_url)
    if not source_url or source_url == get_web_url(base_url):
        return head
    owner = urlsplit(source_url).path.split("/")[1]
    return f"{owner}:{head}"
