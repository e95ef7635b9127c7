"""Records of each file's content before installation, so that uninstalling can restore it."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from evox_git.files import write_atomically
from evox_git.home import create_home, get_data_path


@dataclass(frozen=True)
class Receipt:
    """The record of one installed file. The field names are the stored JSON keys."""

    # The original text, or None if the file did not exist.
    before: str | None
    # The digest of the installed text.
    after: str
    # The directories that the installer created, innermost first.
    made_folders: list[str] = field(default_factory=list)
    # Whether the file runs evox through the launcher link.
    uses_link: bool = False
    format: int = 1

    def is_current(self, text: str | None) -> bool:
        """Return whether `text` is still what the installer wrote."""
        return self.after == compute_digest(text)


def compute_digest(text: str | None) -> str:
    """Return the SHA-256 of `text` with LF newlines, because git may convert newlines."""
    return hashlib.sha256((text or "").replace("\r\n", "\n").encode()).hexdigest()


def load_receipt(path: Path) -> Receipt | None:
    """Return the receipt of the installed file `path`, or None."""
    return _read_receipt(_get_receipt_path(path))


def save_receipt(path: Path, receipt: Receipt) -> None:
    """Store `receipt` for the installed file `path`."""
    create_home()
    write_atomically(_get_receipt_path(path), json.dumps(asdict(receipt)).encode(), mode=0o600)


def delete_receipt(path: Path) -> None:
    """Delete the receipt of the installed file `path`, if there is one."""
    _get_receipt_path(path).unlink(missing_ok=True)


def is_link_in_use() -> bool:
    """Return whether any installed file runs evox through the launcher link."""
    receipts = map(_read_receipt, Path(get_data_path("installs")).glob("*.json"))
    return any(receipt.uses_link for receipt in receipts if receipt)


def _get_receipt_path(path: Path) -> Path:
    path_digest = hashlib.sha256(bytes(path)).hexdigest()[:32]
    return Path(get_data_path("installs", f"{path_digest}.json"))


def _read_receipt(receipt_path: Path) -> Receipt | None:
    try:
        return Receipt(**json.loads(receipt_path.read_bytes()))
    except OSError, ValueError, TypeError:
        return None  # Uninstalling then removes the entries individually.
