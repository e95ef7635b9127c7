"""Build a wheel of the running evox, for a pool that has no URL to install it from."""

import base64
import hashlib
import io
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import evox_git
from evox_git.scaffold.install_source import DISTRIBUTION_NAME
from evox_git.scaffold.template import find_template_directory, read_directory_files

_NAME_AND_VERSION = f"evox_git-{evox_git.__version__}"
WHEEL_NAME = f"{_NAME_AND_VERSION}-py3-none-any.whl"
_DIST_INFO = f"{_NAME_AND_VERSION}.dist-info"
_WHEEL_METADATA = b"Wheel-Version: 1.0\nGenerator: evox\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def build_wheel() -> bytes:
    """Return a reproducible wheel, which contains no timestamp and no local path."""
    files = {}
    for name, content in read_directory_files(Path(evox_git.__file__).parent).items():
        files[f"evox_git/{name}"] = content
    for name, content in read_directory_files(find_template_directory()).items():
        files[f"evox_git/pool-template/{name}"] = content
    installed_distribution = distribution(DISTRIBUTION_NAME)
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        files[f"{_DIST_INFO}/{name}"] = (installed_distribution.read_text(name) or "").encode()
    files[f"{_DIST_INFO}/WHEEL"] = _WHEEL_METADATA
    files[f"{_DIST_INFO}/RECORD"] = _build_record_file(files)

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _build_record_file(files: dict[str, bytes]) -> bytes:
    """Return the wheel's RECORD, which has the hash and the size of each of `files`."""
    rows = []
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        rows.append(f"{name},sha256={digest},{len(content)}\n")
    rows.append(f"{_DIST_INFO}/RECORD,,\n")
    return "".join(rows).encode()
