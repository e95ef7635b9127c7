"""Matching of a proposed change against the withdrawn candidates of a skill.

Texts are compared without case, spacing and punctuation, so such a rewording is the same change.
"""

import re
import unicodedata
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from evox_git.pool.skills.candidates import CandidateDiff
from evox_git.pool.skills.digests import SkillFiles
from evox_git.pool.skills.lifecycle import CandidateState

_SENTENCE_BOUNDARY = re.compile(r"[.!?:;]\s|[\n\u3002\uff01\uff1f]")


class TextChange(NamedTuple):
    """The text of a change of the candidate kind `kind`. A lesson has only `after`."""

    kind: str
    before: str = ""
    after: str = ""

    @classmethod
    def from_files(cls, kind: str, before: SkillFiles, after: SkillFiles) -> TextChange:
        """Build the change that replaces the files `before` with the files `after`."""
        paths = [path for path in sorted({*before, *after}) if before.get(path) != after.get(path)]
        return cls(kind, _join_files(before, paths), _join_files(after, paths))

    @classmethod
    def from_diff(cls, diff: CandidateDiff) -> TextChange:
        """Build the change that the candidate `diff` makes."""
        record = diff.signed.record
        if record.kind == "lesson":
            return cls(record.kind, after=record.text)
        return cls.from_files(record.kind, diff.before, diff.after)


def compute_text_key(text: str) -> str:
    """Return `text` without case, spacing, punctuation, backticks and invisible characters."""
    return "".join(
        character
        for character in unicodedata.normalize("NFKC", text).casefold()
        if character != "`" and unicodedata.category(character)[0] not in "PZC"
    )


def find_withdrawn_candidate(
    candidates: Iterable[CandidateState], change: TextChange
) -> CandidateState | None:
    """Return a rejected, rolled-back or retired candidate whose text `change` repeats."""
    for candidate in candidates:
        is_rejected_by_trial = candidate.is_open and candidate.rejecting_trial
        if not candidate.closing_entry and not is_rejected_by_trial:
            continue
        withdrawn = TextChange.from_diff(candidate.diff)
        removed_key, added_key = _compute_difference(withdrawn)
        if (removed_key, added_key) == _compute_difference(change) and (
            removed_key or added_key or withdrawn.kind == change.kind == "disabling"
        ):
            return candidate
        # A rejected text may be extended into a better one, but text that was live must stay out.
        is_added = _has_sentences(change.after, added_key)
        if candidate.promotion_entry and is_added and not _has_sentences(change.before, added_key):
            return candidate
    return None


def format_withdrawal(candidate: CandidateState) -> str:
    """Return a sentence that names the withdrawn `candidate` that a change repeats."""
    status = candidate.status.replace("-", " ") if candidate.closing_entry else "rejected"
    return f"It repeats {candidate.record.kind} {candidate.id[:12]}, which was {status}."


def _join_files(files: SkillFiles, paths: list[str]) -> str:
    return "\n".join(files[path].data.decode(errors="replace") for path in paths if path in files)


def _split_sentence_keys(text: str) -> list[str]:
    return [key for part in _SENTENCE_BOUNDARY.split(text) if (key := compute_text_key(part))]


def _compute_difference(change: TextChange) -> tuple[str, str]:
    """Return the keys of the sentences that `change` removes, and of those that it adds."""
    before, after = _split_sentence_keys(change.before), _split_sentence_keys(change.after)
    removed: list[str] = []
    added: list[str] = []
    matcher = SequenceMatcher(None, before, after)
    for tag, before_start, before_end, after_start, after_end in matcher.get_opcodes():
        if tag != "equal":
            removed += before[before_start:before_end]
            added += after[after_start:after_end]
    return "".join(removed), "".join(added)


def _has_sentences(text: str, key: str) -> bool:
    """Return whether consecutive whole sentences of `text` have the non-empty `key`."""
    sentence_keys = _split_sentence_keys(text)
    text_key = "".join(sentence_keys)
    offsets = set(accumulate(map(len, sentence_keys), initial=0))
    return bool(key) and any(
        offset + len(key) in offsets and text_key.startswith(key, offset) for offset in offsets
    )
