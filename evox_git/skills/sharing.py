"""Selection of the skills, candidates and lessons that `evox share` sends to a pool."""

from collections.abc import Callable, Collection, Iterator
from typing import Literal, NamedTuple

from evox_git.errors import EvoxError, GuardError
from evox_git.index.pool_index import PoolIndex
from evox_git.index.pool_set import PoolSet
from evox_git.pool.change import Change
from evox_git.pool.fold import SignedEntry
from evox_git.pool.locations import PERSONAL, PoolKind
from evox_git.pool.skills.lifecycle import CandidateState, CandidateStatus
from evox_git.pool.skills.validation import Skill
from evox_git.records.verbs import Verb
from evox_git.skills import share_marks
from evox_git.skills.catalog.pool_skills import PoolSkills
from evox_git.skills.catalog.skill_catalog import (
    SkillCatalog,
    open_catalog,
    parse_candidate_reference,
)
from evox_git.skills.catalog.summaries import SkillStatus
from evox_git.skills.editing import promotion, transfer
from evox_git.skills.editing.guards import require_sealed
from evox_git.skills.editing.options import DEFAULT_EDIT_OPTIONS
from evox_git.skills.editing.results import ChangeKind
from evox_git.skills.editing.revision import seal_or_propose
from evox_git.skills.editing.transaction import SkillTransaction, revert_on_error

_WITHHELD_STATUSES = (SkillStatus.DISABLED, SkillStatus.WITHDRAWN)

type OutgoingKind = Literal["skill", "candidate", "lesson"]
# Returns why a text must not be sent, or None if it may be.
type TextCheck = Callable[[str], str | None]


class OutgoingSkill(NamedTuple):
    """An item of the skill `name`. It was added to the change unless it has a `refusal`."""

    kind: OutgoingKind
    name: str
    summary: str
    refusal: str | None = None


class _AlreadySentError(Exception):
    """An unmerged branch has the item."""


def get_sent_key(entry: SignedEntry) -> str:
    """Return the value that represents the skill entry `entry` in `sent_ids`."""
    return _format_sent_key(entry.verb, entry.subject, entry.payload)


def _format_sent_key(verb: str, subject: str, payload: dict[str, str]) -> str:
    return f"{verb} {subject} {payload.get('digest') or payload.get('candidate') or ''}"


def is_skill_subject(pools: PoolSet, subject: str) -> bool:
    """Return whether `subject` is the name of a local skill, or the id of a local candidate."""
    for index in pools.indexes:
        if index.location.has_work_tree:
            with PoolSkills(index, frontmatter_only=True) as pool:
                if any(_is_requested(pool, name, [subject]) for name in pool.summaries):
                    return True
    return False


def _is_requested(pool: PoolSkills, name: str, subjects: Collection[str]) -> bool:
    summary = pool.summaries[name]
    return (name in subjects and bool(summary["sealed"] or summary["candidates"])) or any(
        _matches_reference(candidate["id"], subjects) for candidate in summary["candidates"]
    )


def _matches_reference(candidate_id: str, subjects: Collection[str]) -> bool:
    prefixes = filter(None, map(parse_candidate_reference, subjects))
    return any(candidate_id.startswith(prefix) for prefix in prefixes)


def add_shared_skills(
    pools: PoolSet,
    base: PoolIndex,
    change: Change,
    sent_ids: Collection[str],
    names: Collection[str],
    check_text: TextCheck,
) -> list[OutgoingSkill]:
    """Add to `change` the user's skills, candidates and lessons that the pool `base` lacks.

    `names` has skill names and candidate ids. If it is empty, the items are:

    - the skills that are marked for this pool, or that the user sealed in a checkout of it;
    - for the pool's own skills, the user's open candidates that a person wrote or a trial accepted.

    `sent_ids` has the `get_sent_key` of each skill entry on an unmerged share branch.
    """
    items: list[OutgoingSkill] = []
    # `pools` need not contain the other trusted pools, whose withdrawals also apply.
    with open_catalog(trusted_only=True) as catalog, PoolSkills(base) as target:
        selection = _SkillSelection(catalog, change, set(sent_ids), names, check_text)
        for index in pools.indexes:
            is_personal = index.location.kind == PoolKind.PERSONAL
            if is_personal or (index.location.has_work_tree and index.pool_id == base.pool_id):
                source = catalog.get_pool(index.location)
                for name in source.summaries:
                    if not names or _is_requested(source, name, names):
                        items += selection.add_skill_items(source, target, name)
    return items


class _SkillSelection:
    """Adds one skill's items at a time to `change`. A refused item leaves `change` as it was."""

    def __init__(
        self,
        catalog: SkillCatalog,
        change: Change,
        sent_ids: set[str],
        subjects: Collection[str],
        check_text: TextCheck,
    ) -> None:
        self._catalog = catalog
        self._change = change
        self._sent_ids = sent_ids
        self._subjects = subjects
        self._check_text = check_text
        self._marked_names = share_marks.list_marked_names(change.trust.pool_id)
        self._changed_names: set[str] = set()

    def add_skill_items(
        self, source_pool: PoolSkills, target_pool: PoolSkills, name: str
    ) -> Iterator[OutgoingSkill]:
        """Add what `source_pool` has of the skill `name` and `target_pool` lacks."""
        summary = source_pool.summaries[name]
        is_shareable = self._is_shareable(source_pool, target_pool, name)
        if not (is_shareable or summary["candidates"]):
            return
        source = self._catalog.read_effective_skill(source_pool, name)
        transaction = SkillTransaction(
            self._change, target_pool.read_skill(name), target_pool.location
        )
        if is_shareable:
            item = OutgoingSkill("skill", name, summary["description"])
            yield from self._try_adding(item, lambda: self._add_skill(transaction, source))
        for candidate in source.lifecycle.candidates.values():
            if self._should_send(candidate, transaction.skill):
                yield from self._try_adding_candidate(transaction, source, candidate)

    def _is_shareable(self, source_pool: PoolSkills, target_pool: PoolSkills, name: str) -> bool:
        summary = source_pool.summaries[name]
        if not summary["sealed"] or name in self._changed_names:
            return False
        if self._subjects:
            if name in self._subjects:
                self._catalog.require_not_withdrawn(source_pool, name)
            return name in self._subjects
        if self._catalog.get_status(source_pool, name) in _WITHHELD_STATUSES:
            return False
        if source_pool.location.name == PERSONAL:
            return name in self._marked_names
        merged_ids = {entry.id for entry in target_pool.list_entries(name)}
        return any(
            entry.verb in (Verb.SEAL, Verb.PROMOTE)
            and entry.signer == self._change.signer.key
            and entry.id not in merged_ids
            for entry in source_pool.list_entries(name)
        )

    def _should_send(self, candidate: CandidateState, target: Skill) -> bool:
        if not candidate.is_open or candidate.id in target.lifecycle.candidates:
            return False
        if _matches_reference(candidate.id, self._subjects):
            return True
        if self._subjects and target.name not in self._subjects:
            return False
        record = candidate.record
        if record.signer != self._change.signer.key or candidate.status == CandidateStatus.REJECTED:
            return False
        # Another pool can have a skill of the same name, so the version identifies the pool.
        versions = {target.lifecycle.digest, *target.lifecycle.previous_digests}
        if not target.exists or record.base not in versions:
            return False
        trial = candidate.last_finished_trial
        is_accepted = trial is not None and trial.is_accepted
        return is_accepted or (record.origin == "person" and record.kind != "lesson")

    def _add_skill(self, transaction: SkillTransaction, source: Skill) -> list[OutgoingSkill]:
        """Add the files of `source` and its lessons. Return the lessons."""
        require_sealed(source)
        target = transaction.skill
        if reason := _find_version_conflict(source, target):
            if not self._subjects:  # The pool has moved on from the version that was shared.
                return []
            raise GuardError(
                f"Pool {transaction.location.name} {reason}.",
                f"See `evox skill show {source.name}`, and edit that version or use another name.",
            )
        # A fixed time gives a candidate the same id in each share.
        transaction.record_timestamp = source.lifecycle.changed_at
        outcome = seal_or_propose(
            transaction,
            target.files,
            source.files,
            DEFAULT_EDIT_OPTIONS,
            self._catalog.get_enabled_names(),
        )
        if outcome["change"] != ChangeKind.NONE:
            self._changed_names.add(source.name)
        lessons = [
            OutgoingSkill("lesson", source.name, lesson.record.title)
            for lesson in source.lessons
            if lesson.id not in target.lifecycle.candidates
        ]
        transfer.copy_lessons(transaction, source, outcome["change"] != ChangeKind.PROPOSED)
        return lessons

    def _try_adding_candidate(
        self, transaction: SkillTransaction, source: Skill, candidate: CandidateState
    ) -> list[OutgoingSkill]:
        def add_candidate() -> list[OutgoingSkill]:
            transfer.copy_candidate(transaction, source, candidate)
            if is_lesson and self._can_promote(transaction, candidate):
                promotion.apply_promotion(transaction, candidate, is_automatic=True)
                self._changed_names.add(source.name)
            return []

        record = candidate.record
        is_lesson = record.kind == "lesson"
        summary = record.title or record.text or record.kind
        item = OutgoingSkill("lesson" if is_lesson else "candidate", source.name, summary)
        return self._try_adding(item, add_candidate)

    def _can_promote(self, transaction: SkillTransaction, lesson: CandidateState) -> bool:
        """Return whether the trial of `lesson` suffices. It must have run on the pool's version."""
        return (
            transaction.skill.name not in self._changed_names
            and transaction.trust.policy.skills.review == "risky"
            and not lesson.diff.risks
            and not promotion.find_promotion_violation(transaction, lesson)
        )

    def _try_adding(
        self, item: OutgoingSkill, add_item: Callable[[], list[OutgoingSkill]]
    ) -> list[OutgoingSkill]:
        """Call `add_item`, and return `item` with the further items that the call returns."""
        change = self._change
        old_paths, old_entry_count = set(change.files), len(change.entries)
        try:
            with revert_on_error(change):
                further_items = add_item()
                entries = change.entries[old_entry_count:]
                keys = {
                    _format_sent_key(entry["verb"], entry["subject"], entry.get("payload", {}))
                    for entry in entries
                }
                if not keys.isdisjoint(self._sent_ids):
                    raise _AlreadySentError
                self._check_added_text(change.files.keys() - old_paths, repr(entries))
        except _AlreadySentError:
            return []
        except EvoxError as error:
            return [item._replace(refusal=str(error))]
        self._sent_ids |= keys
        return [item, *further_items] if entries else []

    def _check_added_text(self, paths: Collection[str], entries_text: str) -> None:
        contents = (self._change.files[path] or b"" for path in paths)
        texts = (content.decode(errors="replace") for content in contents)
        for text in (entries_text, "\n".join(paths), *texts):
            if reason := self._check_text(text):
                raise GuardError(reason, "Remove that text, then share again.")


def _find_version_conflict(source: Skill, target: Skill) -> str | None:
    """Return why the version `source` must not replace `target`, or None if it may."""
    digest = source.lifecycle.digest
    if digest == target.lifecycle.digest:
        return None
    if not target.lifecycle.digest:
        was_deleted = any(entry.verb == Verb.DELETE for entry in target.entries)
        return f"has deleted the skill {source.name}" if was_deleted else None
    is_successor = target.lifecycle.digest in source.lifecycle.previous_digests
    if is_successor and digest not in target.lifecycle.previous_digests:
        return None
    return f"has a different version of the skill {source.name}"
