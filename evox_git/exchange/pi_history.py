"""Read the reviews, hits and negations in a pi-evox-lab store."""

from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from pydantic import AwareDatetime, Field

from evox_git.errors import InputError, NotFoundError
from evox_git.exchange.foreign_models import AgentMetadata, ForeignModel
from evox_git.exchange.json_rows import Row, read_rows
from evox_git.records.verbs import Verb
from evox_git.store.decisions import NegationCause

# Each feedback file, with the verb of its rows that are not negations. None skips such rows.
_FEEDBACK_FILES = {"hits.jsonl": Verb.HIT, "pending_injections.jsonl": None}
_NEGATION_CAUSES = {
    "model-diff": NegationCause.OTHER_MODEL,
    "env-diff": NegationCause.OTHER_ENVIRONMENT,
    "scene-mismatch": NegationCause.OTHER_SCENE,
    "fix-wrong": NegationCause.FIX_WRONG,
}


class HistoryEvent(NamedTuple):
    """A ledger entry to create, on the gene that has the id `source_id` in the store.

    `payload["origin"]` is the store's timestamp, by which a repeated import recognizes the event.
    """

    source_id: str
    verb: Verb
    payload: dict[str, str]
    timestamp: datetime | None = None


class _Review(ForeignModel):
    assetId: str
    state: str
    reason: str = ""
    at: str = "undated"


class _Feedback(AgentMetadata):
    ts: AwareDatetime = Field(ge=datetime.fromtimestamp(0, UTC))
    asset_id: str = ""
    gene_id: str = ""
    note: str = ""
    because: str = ""


def read_reviews(path: Path) -> tuple[set[str], list[HistoryEvent]]:
    """Return the approved asset ids and the quarantines in the review file `path`.

    The last line for each gene applies, whatever its timestamp. Any state other than `approved` is
    a quarantine. Raise InputError for an invalid line.
    """
    latest_reviews = {}
    for row in read_rows(path):
        try:
            review = _Review.from_content(row.content)
        except InputError as error:
            raise InputError(
                f"{path}:{row.line} is invalid and may be a quarantine, "
                f"so nothing was imported: {error.cause}",
                "Fix or remove the line.",
            ) from error
        latest_reviews[review.assetId] = review

    approved_ids, quarantines = set(), []
    for asset_id, review in latest_reviews.items():
        if review.state == "approved":
            approved_ids.add(asset_id)
        else:
            payload = {"reason": review.reason, "origin": review.at}
            quarantines.append(HistoryEvent(asset_id, Verb.QUARANTINE, payload))
    return approved_ids, quarantines


def has_feedback(directory: Path) -> bool:
    """Return whether `directory` contains a feedback file."""
    return any((directory / name).exists() for name in _FEEDBACK_FILES)


def read_feedback(directory: Path) -> tuple[list[HistoryEvent], list[Row]]:
    """Return the hits and negations in the feedback files in `directory`, and the invalid rows."""
    if not has_feedback(directory):
        raise NotFoundError(
            f"{directory} contains no {' or '.join(_FEEDBACK_FILES)}.",
            "Pass pi-evox-lab's `experiments` directory to --ledgers, or omit --ledgers.",
        )
    events, invalid_rows = [], []
    for file_name, default_verb in _FEEDBACK_FILES.items():
        path = directory / file_name
        if not path.exists():
            continue
        for row in read_rows(path):
            try:
                if event := _parse_feedback(row, default_verb):
                    events.append(event)
            except InputError as error:
                invalid_rows.append(row._replace(content=error))
    return events, invalid_rows


def _parse_feedback(row: Row, default_verb: Verb | None) -> HistoryEvent | None:
    if isinstance(row.content, InputError):
        raise row.content
    verb = Verb.NEGATE if row.content.get("outcome") == "negated" else default_verb
    if verb is None:
        return None
    feedback = _Feedback.from_content(row.content)
    payload = {
        "note": feedback.note,
        "cause": str(_NEGATION_CAUSES.get(feedback.because, "")),
        **feedback.to_agent_fields(),
        "origin": feedback.ts.isoformat(timespec="milliseconds"),
    }
    return HistoryEvent(feedback.asset_id or feedback.gene_id, verb, payload, feedback.ts)
