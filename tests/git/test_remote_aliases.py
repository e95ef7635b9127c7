"""The web host of a remote whose URL has an SSH alias or an `insteadOf` prefix."""

import shutil

import pytest

from evox_git.git.remotes import get_web_url, resolve_remote_url
from evox_git.git.repository import Repository
from tests.support.users import run_git


@pytest.mark.skipif(not shutil.which("ssh"), reason="requires OpenSSH")
@pytest.mark.parametrize(
    ("remote_url", "expected_url"),
    [
        ("git@Work:o/p.git", "https://github.com/o/p"),
        ("ssh://git@ssh.github.com:443/o/p.git", "https://github.com/o/p"),
        ("short:o/p", "https://github.com/o/p"),
        ("git@git.example.com:o/p.git", "https://git.example.com/o/p"),
    ],
)
def test_resolve_remote_url_finds_web_host_when_url_has_alias(tmp_path, remote_url, expected_url):
    ssh_config = tmp_path / "ssh_config"
    hosts = "Host Work\n HostName ssh.github.com\nHost git.example.com\n HostName 192.0.2.1\n"
    ssh_config.write_text(hosts, "utf-8")
    run_git(tmp_path, "init", "--quiet")
    run_git(tmp_path, "config", "core.sshCommand", f"ssh -F '{ssh_config}'")
    run_git(tmp_path, "config", "url.git@Work:.insteadOf", "short:")
    run_git(tmp_path, "remote", "add", "origin", remote_url)
    assert get_web_url(resolve_remote_url(Repository(str(tmp_path)), "origin")) == expected_url
