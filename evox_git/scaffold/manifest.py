"""A pool's record of its template files as evox rendered them, before any local edit."""

import hashlib
import re
from pathlib import Path

from pydantic import BaseModel, ValidationError

import evox_git
from evox_git.errors import InputError
from evox_git.files import decode_text
from evox_git.scaffold.install_source import InstallSource
from evox_git.scaffold.template import find_template_directory, read_directory_files

MANIFEST_NAME = ".template.json"


class Manifest(BaseModel):
    """The options of the last `init` or `upgrade`, and the lines of each file that it rendered."""

    version: str
    template_digest: str
    source: InstallSource | None
    forges: list[str]
    workflows: list[str]
    files: dict[str, list[str]]

    def to_json(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"

    @property
    def is_from_newer_version(self) -> bool:
        return _parse_version(self.version) > _parse_version(evox_git.__version__)

    @property
    def is_current(self) -> bool:
        return (self.version, self.template_digest) == (evox_git.__version__, _hash_template())


def build_manifest(
    source: InstallSource | None, forges: list[str], workflows: list[str], files: dict[str, str]
) -> Manifest:
    """Return the manifest of `files`, which this evox rendered. It omits `CODEOWNERS`."""
    return Manifest(
        version=evox_git.__version__,
        template_digest=_hash_template(),
        source=source,
        forges=sorted(set(forges)),
        workflows=sorted(set(workflows)),
        files={
            path: text.splitlines()
            for path, text in files.items()
            if not path.endswith("CODEOWNERS")
        },
    )


def read_manifest(pool_root: str) -> Manifest | None:
    """Return the manifest in `pool_root`, or None for a pool that evox 0.1.0 created."""
    path = Path(pool_root, MANIFEST_NAME)
    try:
        return Manifest.model_validate_json(decode_text(path.read_bytes()))
    except FileNotFoundError:
        return None
    except ValidationError as error:
        reason = error.errors(include_input=False)[0]["msg"]
        raise InputError(f"{path} is not valid: {reason}.", "Restore it with git.") from None


def _hash_template() -> str:
    files = read_directory_files(find_template_directory())
    content = b"\0".join(files.values()).replace(b"\r\n", b"\n")
    return hashlib.sha256(content).hexdigest()[:12]


def _parse_version(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)[:3]]
