"""Act on a negation whose cause is `not-relevant`."""

import shlex

from evox_git.index.pool_set import PoolSet
from evox_git.journal.event_log import JournalEventKind, read_events, sanitize_text
from evox_git.journal.reader import get_gene_ids
from evox_git.recall.exclusions import is_own_error
from evox_git.recall.silenced_queries import add_silenced_query, add_silenced_target

_QUERY_EVENT_KINDS = {"error": JournalEventKind.ERROR, "task": JournalEventKind.PROMPT}


def silence_match(pools: PoolSet, gene_id: str, error: str | None = None) -> str | None:
    """Stop returning `gene_id` for `error`, by default its last query or triggering call.

    Return the command that excludes that error for everyone, or None if there is no such command.
    """
    if not error and (targets := _find_last_targets(gene_id)):
        for target in targets:
            add_silenced_target(gene_id, target)
        return None
    mode, text = ("error", sanitize_text(error)) if error else _find_last_query(gene_id)
    if not text:
        return None
    add_silenced_query(gene_id, text)
    if mode != "error" or is_own_error(pools.get_gene_fields(gene_id), text):
        return None
    return shlex.join(["evox", "amend", gene_id[:12], f"--exclude-error={text}"])


def _find_last_targets(gene_id: str) -> list[str]:
    """Return the hashes of what last triggered `gene_id`, or [] if a search returned it since."""
    kinds = JournalEventKind.RECALL, JournalEventKind.INJECTION
    for event in read_events(*kinds, substring=gene_id, newest_first=True):
        if gene_id in get_gene_ids(event):
            return event.get("targets", "").split()
    return []


def _find_last_query(gene_id: str) -> tuple[str, str]:
    """Return the mode and the text of the last search in the journal that returned `gene_id`."""
    recalls = read_events(JournalEventKind.RECALL, substring=gene_id, newest_first=True)
    for recall in recalls:
        if gene_id not in get_gene_ids(recall):
            continue
        mode = recall.get("mode", "")
        if recall.get("query") or mode not in _QUERY_EVENT_KINDS:
            return mode, recall.get("query", "")
        # A hook records the query as a separate, earlier event.
        conversation = recall.get("conversation")
        for event in read_events(_QUERY_EVENT_KINDS[mode], newest_first=True):
            is_same_conversation = conversation and event.get("conversation") == conversation
            if is_same_conversation and event["at"] <= recall["at"]:
                return mode, event.get("text", "")
        break
    return "", ""
