"""The text that a skill's ledger entries withdraw: versions of the skill, and lessons."""

from collections.abc import Iterator

from evox_git.pool.fold import SignedEntry, get_sort_key
from evox_git.pool.skills.digests import hash_file
from evox_git.pool.skills.lifecycle import CandidateState
from evox_git.pool.skills.validation import Skill
from evox_git.pool.skills.withdrawn_text import compute_text_key
from evox_git.records.verbs import Verb
from evox_git.skills.catalog.summaries import (
    ANY_VERSION_KEY,
    LESSON_KEY_PREFIX,
    VERSION_KEY_PREFIX,
    WithdrawalSummary,
)


def compute_lesson_key(text: str) -> str:
    """Return the key of a lesson's `text`, which ignores spacing, punctuation and letter case."""
    return LESSON_KEY_PREFIX + hash_file(compute_text_key(text).encode())


def compute_candidate_key(candidate: CandidateState) -> str | None:
    """Return the key of the lesson or version that `candidate` proposes, if it proposes one."""
    record = candidate.record
    if record.kind == "lesson":
        return compute_lesson_key(record.text)
    return VERSION_KEY_PREFIX + record.target if record.target else None


def summarize_withdrawals(skill: Skill) -> tuple[list[WithdrawalSummary], list[str]]:
    """Return the withdrawals of `skill`, and the keys of its versions since the last deletion."""
    lifecycle = skill.lifecycle
    invalid_ids = {entry.id for entry, _ in lifecycle.violations}
    version_keys: list[str] = []
    withdrawn_keys: list[tuple[SignedEntry, str]] = []
    for entry in sorted(skill.entries, key=get_sort_key):
        if entry.id in invalid_ids:
            continue
        if digest := _get_sealed_digest(skill, entry):
            version_keys.append(VERSION_KEY_PREFIX + digest)
        withdrawn_keys += [(entry, key) for key in _iterate_keys(skill, entry, version_keys)]
        if entry.verb == Verb.DELETE:
            version_keys = []

    keys_in_effect = {compute_lesson_key(lesson.record.text) for lesson in lifecycle.lessons}
    if lifecycle.digest:
        keys_in_effect.add(VERSION_KEY_PREFIX + lifecycle.digest)
    withdrawals: list[WithdrawalSummary] = []
    for entry, key in withdrawn_keys:
        verb = Verb.DISABLE if entry.verb == Verb.PROMOTE else entry.verb
        is_lifted = lifecycle.enabled if verb == Verb.DISABLE else key in keys_in_effect
        if verb == Verb.DELETE:
            is_lifted = is_lifted or key in version_keys
        withdrawals.append(
            {"id": f"{entry.id} {key}", "verb": verb, "text_key": key, "is_lifted": is_lifted}
        )
    return withdrawals, version_keys


def _get_candidate(skill: Skill, entry: SignedEntry) -> CandidateState | None:
    return skill.lifecycle.candidates.get(str(entry.payload.get("candidate")))


def _get_sealed_digest(skill: Skill, entry: SignedEntry) -> str | None:
    """Return the digest of the version that `entry` puts into effect, if it does."""
    if entry.verb == Verb.SEAL:
        return str(entry.payload.get("digest", ""))
    candidate = _get_candidate(skill, entry)
    return candidate.record.target if candidate and entry.verb == Verb.PROMOTE else None


def _iterate_keys(skill: Skill, entry: SignedEntry, version_keys: list[str]) -> Iterator[str]:
    """Yield the keys that `entry` withdraws from a skill that has had the `version_keys`."""
    candidate = _get_candidate(skill, entry)
    is_disabling = candidate is not None and candidate.record.kind == "disabling"
    if entry.verb == Verb.DELETE:
        yield from dict.fromkeys(version_keys)
    elif entry.verb == Verb.DISABLE or (entry.verb == Verb.PROMOTE and is_disabling):
        yield from dict.fromkeys([ANY_VERSION_KEY, *version_keys])
    elif candidate and entry.verb in (Verb.RETIRE, Verb.ROLLBACK, Verb.REJECT):
        yield from filter(None, [compute_candidate_key(candidate)])
