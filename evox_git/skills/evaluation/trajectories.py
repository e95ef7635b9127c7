"""The input of `evox skill evolve`: recent turns of agents, and genes that helped repeatedly."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from evox_git.errors import InputError
from evox_git.hosts import transcripts
from evox_git.hosts.transcript_steps import TranscriptStep
from evox_git.index.pool_set import PoolSet
from evox_git.journal import event_log
from evox_git.journal.event_log import JournalEventKind
from evox_git.pool.fold import GeneState
from evox_git.records import clock
from evox_git.records.verbs import Verb
from evox_git.skills.evaluation.turns import FailureKind, Turn, group_into_turns

_MAX_TRAJECTORIES = 30
_MAX_TRANSCRIPTS = 50
_MAX_GENES = 10
_MIN_GENE_HITS = 2
# A turn with fewer calls and no failure is unlikely to contain a reusable method.
_MIN_CALLS_WITHOUT_FAILURE = 5
_MAX_CALLS_SHOWN = 8
_MAX_FAILURES_SHOWN = 5
_MAX_EXCERPT_LENGTH = 400


def read_trajectories(paths: Sequence[str], since: float, warnings: list[str]) -> list[Turn]:
    """Return the latest turns that had a failure or many tool calls, oldest first.

    Read the transcript files or directories in `paths`. If there are none, read the user's
    transcripts and the journal from the Unix time `since`. Append read errors to `warnings`.
    """
    turns = _read_selected_turns(paths, warnings) if paths else _read_recent_turns(since, warnings)
    relevant_turns = [
        turn
        for turn in turns
        if turn.failures or turn.call_counts.total() >= _MIN_CALLS_WITHOUT_FAILURE
    ]
    return sorted(relevant_turns, key=lambda turn: turn.timestamp)[-_MAX_TRAJECTORIES:]


def format_trajectory(turn: Turn) -> str:
    """Return a masked description of `turn` for a model."""
    tool_counts = Counter(call.tool for call in turn.call_counts.elements())
    lines = [
        f"Goal: {event_log.sanitize_text(turn.prompt)}",
        f"Skills used: {', '.join(sorted(turn.skill_names)) or 'none'}",
        f"Tools: {', '.join(f'{tool} x{count}' for tool, count in tool_counts.items())}",
    ]
    for call in list(turn.call_counts)[-_MAX_CALLS_SHOWN:]:
        lines.append(f"Call: {event_log.sanitize_text(call.arguments)[:_MAX_EXCERPT_LENGTH]}")
    for failure in turn.failures[-_MAX_FAILURES_SHOWN:]:
        lines.append(f"Failure ({failure.kind}): {failure.masked_text[-_MAX_EXCERPT_LENGTH:]}")
    answer = event_log.sanitize_text(turn.answer)[:_MAX_EXCERPT_LENGTH]
    lines.append(f"Outcome: {answer or 'no answer'}")
    return "\n".join(lines)


def list_recurring_fixes(pools: PoolSet, since: float) -> list[str]:
    """Describe the approved genes with several hits, including one since the Unix time `since`.

    Hits are the only record of agents' work that a team shares.
    """
    min_timestamp = clock.format_timestamp(datetime.fromtimestamp(since, UTC))
    hits = pools.find_entries(Verb.HIT)
    recent_ids = {hit.subject for hit in hits if hit.timestamp >= min_timestamp}
    hit_counts = Counter(hit.subject for hit in hits if hit.subject in recent_ids)
    descriptions = []
    for gene_id, hit_count in hit_counts.most_common(_MAX_GENES):
        if hit_count >= _MIN_GENE_HITS and pools.get_state(gene_id) == GeneState.APPROVED:
            gene = pools.get_gene_fields(gene_id)
            descriptions.append(f"Helped {hit_count} times: {gene['summary']}\nFix: {gene['fix']}")
    return descriptions


def _read_selected_turns(paths: Sequence[str], warnings: list[str]) -> list[Turn]:
    turns: list[Turn] = []
    for path in paths:
        if os.path.isdir(path):
            for file_path in transcripts.find_transcripts(path, 0, warnings):
                turns += group_into_turns(_try_read_transcript(file_path, warnings))
        else:
            turns += group_into_turns(
                transcripts.read_transcript(path, warnings, current_branch_only=True)
            )
    return turns


def _read_recent_turns(since: float, warnings: list[str]) -> list[Turn]:
    paths = sorted(transcripts.find_user_transcripts(since, warnings), key=os.path.getmtime)
    turns: list[Turn] = []
    conversations: set[str] = set()
    for path in paths[-_MAX_TRANSCRIPTS:]:
        steps = _try_read_transcript(path, warnings)
        conversations.update(step.conversation for step in steps)
        turns += [turn for turn in group_into_turns(steps) if turn.timestamp >= since]
    return turns + _read_journal_turns(since, conversations)


def _try_read_transcript(path: str, warnings: list[str]) -> list[TranscriptStep]:
    try:
        return list(transcripts.read_transcript(path, warnings, current_branch_only=True))
    except InputError as error:
        warnings.append(error.cause)
        return []


def _read_journal_turns(since: float, excluded_conversations: Collection[str]) -> list[Turn]:
    """Build turns from hook events, for the hosts whose transcripts evox cannot read."""
    turns: list[Turn] = []
    current_turns: dict[str, Turn] = {}
    for event in event_log.read_events(
        JournalEventKind.PROMPT,
        JournalEventKind.ERROR,
        JournalEventKind.FIX,
        JournalEventKind.SKILL_USE,
        since=since,
    ):
        conversation = event.get("conversation", "")
        if conversation in excluded_conversations:
            continue
        text, command = event.get("text", ""), event.get("command", "")
        turn = current_turns.get(conversation)
        match event["kind"]:
            case JournalEventKind.PROMPT:
                current_turns[conversation] = Turn(text, event["at"])
                turns.append(current_turns[conversation])
            case JournalEventKind.ERROR if turn:
                turn.add_failure(FailureKind.TOOL_ERROR, f"{command}\n{text}")
            case JournalEventKind.FIX if turn:
                turn.answer = f"What worked: {command}"
            case JournalEventKind.SKILL_USE if turn:
                turn.skill_names.add(event.get("skill", ""))
    return turns
