"""The options that select a pool's template files, which `init` and `upgrade` share."""

from argparse import ArgumentParser

from evox_git.cli import options
from evox_git.scaffold.forges import FORGES, OPTIONAL_WORKFLOWS


def add_template_options(parser: ArgumentParser) -> None:
    """Add `--source`, `--forge` and `--workflow` to `parser`."""
    parser.add_argument(
        "--source",
        metavar="URL[@REV]",
        help="the git repository from which pre-commit and CI install evox",
    )
    parser.add_argument(
        "--forge",
        action="append",
        default=[],
        type=options.normalize_choice,
        choices=FORGES,
        help="the forge to write CI files for; repeatable (default: the one in use)",
    )
    parser.add_argument(
        "--workflow",
        action="append",
        default=[],
        type=options.normalize_choice,
        choices=OPTIONAL_WORKFLOWS,
        help="add a scheduled GitHub workflow that evolves skills or runs proofs; repeatable",
    )
