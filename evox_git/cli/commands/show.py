"""`evox show`: print a gene and its recent history."""

import sys
from argparse import ArgumentParser, Namespace

from evox_git.api.genes import show
from evox_git.cli import options
from evox_git.cli.reply import Reply
from evox_git.cli.terminal import STYLES_BY_STATE, Style, TerminalFormatter

# Importing `typing` would slow the start-up of this command.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.index.gene_results import HistoryEntry, ShowResult

_PRINTED_FIELDS = """summary tool category scenes context error error_variants excluded_errors
    signals anti_patterns avoid fix applies_to triggers references proof supersedes superseded_by
    withdrawals provenance author created pool path hits negations""".split()
# Keys of a history entry that are not printed among its details.
_NON_DETAIL_KEYS = ("at", "verb", "by", "in", "lifts", "text", "replaces")
_MAX_HISTORY_ENTRIES = 10
_LABEL_WIDTH = 15
_REVIEW_NOTICE = "Several users have negated this gene. Amend or quarantine it."
_STYLES_BY_FIELD = {"avoid": Style.RED, "fix": Style.GREEN}


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a gene id, or a prefix of one")
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    gene = show(args.id, pool=args.pool)
    if options.is_read_by_person(args):
        return Reply(
            gene, format_gene_for_terminal(gene, TerminalFormatter(sys.stdout)), is_escaped=True
        )
    lines = [f"{gene['id']} ({gene['state']})", *format_gene_fields(gene)]
    if gene["needs_review"]:
        lines.append(_REVIEW_NOTICE)
    lines += [_format_history_entry(entry) for entry in gene["history"][-_MAX_HISTORY_ENTRIES:]]
    return Reply(gene, "\n".join(lines))


def format_gene_for_terminal(gene: ShowResult, formatter: TerminalFormatter) -> str:
    """Format the heading, the non-empty fields and the recent history of `gene`."""
    from evox_git.cli.tables import format_local_time  # imports `datetime`

    def format_row(name: str, text: str) -> str:
        style = _STYLES_BY_FIELD.get(name, Style.DIM)
        return formatter.format_field(
            name.replace("_", " ").capitalize(), text, style, _LABEL_WIDTH
        )

    state = formatter.apply_style(gene["state"], STYLES_BY_STATE[gene["state"]])
    lines = [formatter.apply_style(" ".join(gene["summary"].split()), Style.BOLD)]
    lines += [f"  {gene['id'][:12]}, {state}", ""]
    for name in _PRINTED_FIELDS:
        if name != "summary" and gene.get(name):
            lines.append(format_row(name, _format_value(gene.get(name), "\n")))
    if history := gene["history"][-_MAX_HISTORY_ENTRIES:]:
        local_history = [{**entry, "at": format_local_time(entry["at"])} for entry in history]
        lines.append(format_row("history", "\n".join(map(_format_history_entry, local_history))))
    if gene["needs_review"]:
        lines.append(formatter.apply_style(_REVIEW_NOTICE, Style.YELLOW))
    return "\n".join(lines)


def format_gene_fields(gene: ShowResult) -> list[str]:
    """Format each non-empty field of `gene`."""
    return [format_field(name, gene.get(name)) for name in _PRINTED_FIELDS if gene.get(name)]


def format_field(name: str, value: object) -> str:
    """Format `name: value`. Continuation lines are indented, so they cannot imitate a field."""
    label = f"{name}: ".ljust(_LABEL_WIDTH)
    return label + _format_value(value, "\n").replace("\n", "\n" + " " * _LABEL_WIDTH)


def _format_history_entry(entry: HistoryEntry) -> str:
    line = f"{entry['at']} {entry['verb']} by {entry['by']} in {entry['in']}"
    details = {name: value for name, value in entry.items() if name not in _NON_DETAIL_KEYS}
    return f"{line} ({_format_value(details, '; ')})" if details else line


def _format_value(value: object, separator: str) -> str:
    """Format `value`, with `separator` between the items of a mapping."""
    if isinstance(value, dict):
        items = [f"{name}: {_format_value(item, separator)}" for name, item in value.items()]
        return separator.join(items)
    if isinstance(value, list):
        return ", ".join(_format_value(item, separator) for item in value)
    return str(value)
