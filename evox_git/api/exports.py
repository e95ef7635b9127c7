"""Export genes as a bundle."""

from pathlib import Path

from evox_git.errors import InputError
from evox_git.exchange.bundles import BundleFormat
from evox_git.exchange.export import ExportResult, select_genes, validate_output_path, write_bundle
from evox_git.files import StrPath
from evox_git.index.pool_set import PoolSet, retry_on_corruption


@retry_on_corruption
def export_genes(
    out: StrPath,
    *,
    format: str = BundleFormat.EVOX,
    scene: str | None = None,
    force: bool = False,
    pool: str | None = None,
    cwd: str | None = None,
) -> ExportResult:
    """Write the approved, shareable genes in `scene` to the file `out`, as a bundle in `format`.

    Genes that fail the gates are listed under `refused`. `force` overwrites an existing file.
    """
    if format not in BundleFormat:
        raise InputError(
            f"`{format[:40]}` is not a valid `format`.", f"Use {' or '.join(BundleFormat)}."
        )
    path = Path(cwd or "", out).absolute()
    validate_output_path(path, force)
    with PoolSet.open(cwd, pool) as pools:
        selection = select_genes(pools, scene, pool, cwd)
    return write_bundle(selection, path, BundleFormat(format))
