"""Check that each session is opened once and closed once, by the same key."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from evox_git.pool.fold import SignedEntry, get_sort_key
from evox_git.records.verbs import Verb

SESSION_VERBS = (Verb.OPEN, Verb.CLOSE)
_MESSAGES = {
    "open-without-close": "was opened and never closed. Close it with `evox session close`.",
    "close-without-open": "is closed but was never opened. Add the `open` entry or remove it.",
    "double-open": "is opened a second time. Remove this file.",
    "double-close": "is closed a second time. Remove this file.",
    "closed-by-another-key": "is closed by a key that did not open it. Remove this file.",
}


class PairingError(NamedTuple):
    """An `entry` of `session` that violates `rule`."""

    session: str
    rule: str
    entry: SignedEntry

    @property
    def message(self) -> str:
        return f"Session {self.session[:12]} {_MESSAGES[self.rule]}"


def find_pairing_errors(entries: Iterable[SignedEntry]) -> list[PairingError]:
    """Check the `open` and `close` entries in `entries`. Ignore other verbs and duplicate ids."""
    unique_entries = {entry.id: entry for entry in entries if entry.verb in SESSION_VERBS}
    entries_by_session: dict[str, list[SignedEntry]] = {}
    for entry in sorted(unique_entries.values(), key=get_sort_key):
        entries_by_session.setdefault(entry.subject, []).append(entry)
    return [
        PairingError(session, rule, entry)
        for session, session_entries in entries_by_session.items()
        for rule, entry in _check_session(session_entries)
    ]


def _check_session(entries: list[SignedEntry]) -> Iterator[tuple[str, SignedEntry]]:
    """Yield the rule id and the entry of each violation in one session's sorted `entries`."""
    opens = [entry for entry in entries if entry.verb == Verb.OPEN]
    closes = [entry for entry in entries if entry.verb == Verb.CLOSE]
    if not opens:
        for entry in closes:
            yield "close-without-open", entry
        return
    opener = opens[0].signer
    closes_by_opener = [entry for entry in closes if entry.signer == opener]
    if not closes_by_opener:
        yield "open-without-close", opens[0]
    for entry in opens[1:]:
        yield "double-open", entry
    for entry in closes_by_opener[1:]:
        yield "double-close", entry
    for entry in closes:
        if entry.signer != opener:
            yield "closed-by-another-key", entry
