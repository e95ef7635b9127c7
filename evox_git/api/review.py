"""The operations that only an interactive review needs."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evox_git.api.amend import amend
from evox_git.api.genes import show
from evox_git.errors import GuardError, InputError
from evox_git.exchange.share_target import list_share_targets
from evox_git.files import write_atomically
from evox_git.records import yaml_writer
from evox_git.store.amendment import AmendResult
from evox_git.store.drafts import extract_unsigned_fields, read_draft_files


@contextmanager
def open_gene_draft(
    gene_id: str, *, pool: str | None = None, cwd: str | None = None
) -> Iterator[str]:
    """Yield the path of a temporary file with the unsigned fields of `gene_id`."""
    content = _read_unsigned_content(str(_find_gene_file(gene_id, pool, cwd)))
    with tempfile.TemporaryDirectory(prefix="evox-") as directory:
        path = os.path.join(directory, f"gene-{gene_id[:12]}.yaml")
        Path(path).write_bytes(content)
        yield path


def amend_from_draft(
    gene_id: str, path: str, *, pool: str | None = None, cwd: str | None = None
) -> AmendResult:
    """Replace all fields of `gene_id` with those in the file `path`. The result is pending."""
    content = _read_unsigned_content(path)
    gene_file = _find_gene_file(gene_id, pool, cwd)
    original_content = gene_file.read_bytes()
    write_atomically(gene_file, content)
    try:
        return amend(str(gene_file), pool=pool, cwd=cwd)
    except BaseException:
        write_atomically(gene_file, original_content)
        raise


def _find_gene_file(gene_id: str, pool: str | None, cwd: str | None) -> Path:
    gene = show(gene_id, pool=pool, cwd=cwd)
    path = Path(gene["path"])
    if not path.is_absolute():
        raise GuardError(
            f"Gene {gene_id[:12]} is in the pulled pool {gene['pool']}, so it has no file to edit.",
            f"To replace it, deposit a gene with `--supersedes {gene_id[:12]}`.",
        )
    return path


def _read_unsigned_content(path: str) -> bytes:
    """Return the one gene in the file `path` as YAML, without the fields that signing adds."""
    (_, draft), *other_drafts = read_draft_files([path])
    if isinstance(draft.content, InputError):
        raise draft.content
    if other_drafts:
        raise InputError(f"{path} contains {len(other_drafts) + 1} genes.", "Keep only one.")
    return yaml_writer.dump(extract_unsigned_fields(draft.content))


def list_destination_names(*, cwd: str | None = None) -> list[str]:
    """Return the name of each pool that `share` can send to."""
    return [location.name for location in list_share_targets(cwd)]
