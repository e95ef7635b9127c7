"""Restore the home that evox 0.1.0 wrote. See tests/data/frozen-home/README.md."""

import hashlib
import json
import os
import re
import sys
import sysconfig
import zlib
from pathlib import Path

import pytest

from tests.support.users import run_git

FROZEN_HOME = Path(__file__).parents[1] / "data" / "frozen-home"
HOST_DIRECTORY_VARIABLES = (
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "HERMES_HOME",
    "OPENCLAW_CONFIG_PATH",
    "OPENCLAW_STATE_DIR",
    "PI_CODING_AGENT_DIR",
)


def compute_path_key(path):
    """Return the file name that 0.1.0 derives from a pool's `path` or URL."""
    encoded_path = os.fsencode(path)
    return f"{zlib.crc32(encoded_path):08x}{zlib.adler32(encoded_path):08x}"


def load_manifest(root):
    """Return home.json with its path placeholders filled in for `root`."""
    team_url_key = compute_path_key(root / "team.git")
    values = {
        "root": str(root),
        "team_url_key": team_url_key,
        "team_pin_key": compute_path_key(root / "evox-home" / "pools" / f"{team_url_key}.git"),
        "product_pin_key": compute_path_key(root / "product" / ".evox"),
    }
    template = (FROZEN_HOME / "home.json").read_text("utf-8")
    return json.loads(
        re.sub(r"\{\{(\w+)\}\}", lambda match: values.get(match[1], match[0]), template)
    )


def write_file(path, text, mode):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    path.chmod(mode)


def restore_objects(git_directory, bundle_path):
    """Create a repository in `git_directory` with the objects of `bundle_path` and no refs."""
    git_directory.mkdir(parents=True)
    init_options = ("--bare", "--object-format=sha1", "--template=")
    run_git(git_directory, "-c", "init.defaultRefFormat=files", "init", *init_options)
    run_git(git_directory, "bundle", "unbundle", bundle_path)


def restore_receipt(home, installed_path, receipt):
    """Write the install receipt for `installed_path` with the name and digest that 0.1.0 gives."""
    name = hashlib.sha256(bytes(installed_path)).hexdigest()[:32]
    digest = hashlib.sha256(installed_path.read_bytes()).hexdigest()
    write_file(home / "installs" / f"{name}.json", json.dumps(receipt | {"after": digest}), 0o600)


def restore_home(root):
    manifest = load_manifest(root)
    home = root / "evox-home"
    for name, bundle_name in manifest["repositories"].items():
        restore_objects(root / name, FROZEN_HOME / bundle_name)
    for name, file in manifest["files"].items():
        write_file(root / name, file["text"], int(file["mode"], 8))
    for directory in (home, home / "journal"):
        directory.chmod(0o700)
    for work_tree in (home / "personal", root / "product"):
        run_git(work_tree, "reset", "--hard")
    run_git(root / "project", "init")
    for name, receipt in manifest["receipts"].items():
        restore_receipt(home, root / name, receipt)
    for directory in (root / "venv" / "bin", home / "bin"):
        directory.mkdir(parents=True)
        (directory / "evox").symlink_to(Path(sysconfig.get_path("scripts"), "evox"))


@pytest.fixture
def frozen_root(tmp_path, monkeypatch):
    """Restore the frozen home, point the environment at it and return the directory holding it."""
    if sys.platform == "win32":
        pytest.skip("the frozen home holds POSIX paths and hook commands")
    root = tmp_path.resolve() / "frozen"
    restore_home(root)
    for name in HOST_DIRECTORY_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(root / "os-home"))
    monkeypatch.setenv("EVOX_HOME", str(root / "evox-home"))
    return root


@pytest.fixture
def member(frozen_root, user):
    """Return the owner of the frozen home, with its project as the current directory."""
    user.home = frozen_root / "evox-home"
    user.cwd = frozen_root / "project"
    return user
