"""Journal events as table rows, for `timeline` and `evidence`.

Error analysis is imported on first use: it is slow to load, and most events do not need it.
"""

from evox_git.cli.tables import format_local_time, format_single_line
from evox_git.journal.event_log import JournalEventKind
from evox_git.journal.reader import FormattedEvent, get_event_verb, get_gene_ids

_MAX_TEXT_LENGTH = 110
_MAX_GENE_IDS = 5
_LABEL_FIELDS = ("trigger", "skill", "hook", "state", "cause", "outcome")


def format_event_row(event: FormattedEvent) -> list[str]:
    """Return the time, host, kind and details of `event`."""
    gene_ids = get_gene_ids(event)
    genes = " ".join(gene_id[:12] for gene_id in gene_ids[:_MAX_GENE_IDS])
    if len(gene_ids) > _MAX_GENE_IDS:
        genes += f" and {len(gene_ids) - _MAX_GENE_IDS:,} more"
    if event["kind"] == JournalEventKind.RECALL and not genes:
        genes = "nothing found"
    labels = [str(event.get(field) or "") for field in _LABEL_FIELDS]
    text = format_single_line(_summarize_event_text(event), _MAX_TEXT_LENGTH)
    details = "  ".join(filter(None, [*labels, genes, text]))
    return [format_local_time(event["at"]), event.get("host", "-"), get_event_verb(event), details]


def _summarize_event_text(event: FormattedEvent) -> str:
    if event["kind"] == JournalEventKind.FIX and event.get("command"):
        return event["command"]
    text = event.get("text", "")
    if "\n" in text and event["kind"] in (JournalEventKind.ERROR, JournalEventKind.HOOK_FAILURE):
        from evox_git.text.derivation import derive_fields

        return derive_fields(text).summary or text
    return text
