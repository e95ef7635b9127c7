"""The git repository from which a pool's CI and members install evox, which is on no index."""

import json
import re
import shlex
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from evox_git.errors import InputError
from evox_git.git.repository import Repository

DISTRIBUTION_NAME = "evox-git"
# An @ before the path ends the user name, as in git@host:path.
_SOURCE_PATTERN = re.compile(
    r"(?:git\+)?(?P<url>(?:\w+://[^/]*|[\w.-]+@[\w.-]+:)?[^@]+)(?:@(?P<revision>\w[\w./+-]*))?"
)
_SCP_STYLE_PREFIX = re.compile(r"([\w.-]+@[\w.-]+):/?")
_GITHUB_URL = re.compile(r"https://github\.com/(?P<repository>[\w.-]+/[\w.-]+?)(?:\.git)?/?")
_URL_REMEDY = "Give the URL of evox's git repository."


class InstallSource(NamedTuple):
    """A git repository of evox, at a fixed revision."""

    url: str
    revision: str

    @property
    def requirement(self) -> str:
        """The pip requirement, quoted as one shell word."""
        url = self.url
        if Path(url).is_absolute():
            url = Path(url).as_uri()
        elif "://" not in url:
            url = _SCP_STYLE_PREFIX.sub(r"ssh://\1/", url)
        return shlex.quote(f"{DISTRIBUTION_NAME} @ git+{url}@{self.revision}")

    @property
    def action(self) -> str | None:
        """The `uses` value of the GitHub Action, or None if the repository is not on GitHub."""
        match = _GITHUB_URL.fullmatch(self.url)
        return f"{match['repository']}@{self.revision}" if match else None


def parse_install_source(source: str) -> InstallSource:
    """Parse `URL[@REVISION]`. Without a revision, query the repository and pin its HEAD."""
    match = _SOURCE_PATTERN.fullmatch(source.strip())
    # The value is written to workflow files and passed to git. The first two errors omit it,
    # because it can contain a password.
    if not match or not source.isprintable() or "${{" in source or match["url"].startswith("-"):
        raise InputError("The --source value is not of the form URL[@REVISION].", _URL_REMEDY)
    url = match["url"]
    if Path(url).is_dir():
        url = str(Path(url).resolve())
    if _has_credentials(url):
        raise InputError(
            "The --source value contains a user name or a password.", "Remove them from the URL."
        )
    if not (Path(url).is_absolute() or "://" in url or _SCP_STYLE_PREFIX.match(url)):
        raise InputError(f"The --source value {url} is not a git URL or a directory.", _URL_REMEDY)
    return InstallSource(url, match["revision"] or _query_head_commit(url))


def _query_head_commit(url: str) -> str:
    commit = Repository(".").run_remote("ls-remote", url, "HEAD").partition("\t")[0]
    if not commit:
        raise InputError(f"{url} has no default branch.", "Give --source URL@REVISION.")
    return commit


def detect_install_source() -> InstallSource | None:
    """Return the source of the running evox, if others can fetch it without credentials."""
    metadata = json.loads(distribution(DISTRIBUTION_NAME).read_text("direct_url.json") or "{}")
    url = metadata.get("url", "")
    vcs_info = metadata.get("vcs_info", {})
    if not url.startswith("https://") or _has_credentials(url):
        return None
    if vcs_info.get("vcs") != "git" or "subdirectory" in metadata:
        return None
    return InstallSource(url, vcs_info["commit_id"])


def _has_credentials(url: str) -> bool:
    parts = urlsplit(url)
    return bool(parts.password or (parts.username and parts.scheme != "ssh"))
