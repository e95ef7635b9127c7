"""Format genes for a person at a terminal. All text is escaped here, before styles are added."""

import os
from collections.abc import Iterable
from enum import StrEnum

from evox_git.cli.reply import escape_control_characters
from evox_git.pool.fold import GeneState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO

    from evox_git.recall.results import RecalledGene

_DEFAULT_WIDTH = 80
_MIN_WIDTH = 40
_MAX_PROSE_WIDTH = 100


class Style(StrEnum):
    """The parameters of ANSI escape sequences."""

    PLAIN = ""
    BOLD = "1"
    DIM = "2"
    RED = "31"
    GREEN = "32"
    YELLOW = "33"


STYLES_BY_STATE: dict[str, Style] = {
    GeneState.APPROVED: Style.GREEN,
    GeneState.PENDING: Style.YELLOW,
    GeneState.QUARANTINED: Style.RED,
    GeneState.SUPERSEDED: Style.DIM,
}


class TerminalFormatter:
    """Formats text for `stream`, in color if it is a terminal and NO_COLOR is not set."""

    def __init__(self, stream: TextIO) -> None:
        is_terminal = stream.isatty()
        is_disabled = bool(os.environ.get("NO_COLOR")) or os.environ.get("TERM") == "dumb"
        self._uses_color = is_terminal and not is_disabled
        columns = os.get_terminal_size(stream.fileno()).columns if is_terminal else 0
        self.width = max(columns or _DEFAULT_WIDTH, _MIN_WIDTH)

    def apply_style(self, text: str, style: Style = Style.PLAIN) -> str:
        """Return `text` with its control characters escaped, in `style`."""
        text = escape_control_characters(text)
        return f"\x1b[{style}m{text}\x1b[0m" if style and self._uses_color else text

    def format_field(
        self, label: str, text: str, style: Style = Style.DIM, label_width: int = 6
    ) -> str:
        """Format `text` after `label`. Further lines are indented, so none can imitate a field."""
        import textwrap  # piped output, which agents wait for, does not need it

        indent = " " * (label_width + 3)
        width = max(min(self.width, _MAX_PROSE_WIDTH) - len(indent), _MIN_WIDTH)
        wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
        lines = [part for line in text.split("\n") for part in wrapper.wrap(line) or [""]]
        body = self.apply_style(f"\n{indent}".join(lines))
        return f"  {self.apply_style(label.ljust(label_width), style)} {body}"

    def format_recalled_genes(self, genes: Iterable[RecalledGene]) -> str:
        """Format each of `genes` with its fix and its source."""
        return "\n\n".join(map(self._format_recalled_gene, genes))

    def _format_recalled_gene(self, gene: RecalledGene) -> str:
        lines = [self.apply_style(" ".join(gene["summary"].split()), Style.BOLD)]
        if gene["avoid"]:
            lines.append(self.format_field("Avoid", gene["avoid"], Style.RED))
        lines.append(self.format_field("Fix", gene["fix"], Style.GREEN))
        if gene["proof"] in ("failed", "stale"):
            lines.append(self.format_field("Note", f"Its proof is {gene['proof']}.", Style.YELLOW))
        if gene["needs_review"]:
            lines.append(self.format_field("Note", "Several users negated it.", Style.YELLOW))
        source = f"  {gene['id'][:12]}, by {gene['author']} in {gene['pool']}"
        return "\n".join([*lines, self.apply_style(source, Style.DIM)])
