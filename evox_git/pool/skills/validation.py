"""Validate a pool's skills, for `verify`, `skill sync` and every write. A skill is valid if:

1. Each record under `candidates/` is signed, passes the gates and is referenced by a ledger entry,
   and each referenced record exists.
2. The entries fold without a violation: each verdict follows from its runs, and each promotion
   satisfies the policy.
3. The files under `skills/<name>/` have the digest that the fold computes, and pass the gates.
4. `lessons/` contains every lesson that is in effect, and none that was never promoted.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evox_git.errors import InputError
from evox_git.pool.findings import Finding, FindingLevel, convert_error, has_errors
from evox_git.pool.fold import SignedEntry, find_latest_entry
from evox_git.pool.layout import SKILL_DIRECTORIES
from evox_git.pool.skills.candidates import SkillRecords
from evox_git.pool.skills.content import (
    check_skill_content,
    has_clean_frontmatter,
    read_skill_files,
)
from evox_git.pool.skills.digests import SkillFiles, hash_directory
from evox_git.pool.skills.lifecycle import CandidateState, SkillLifecycle
from evox_git.pool.skills.paths import LESSONS_DIRECTORY, MAIN_FILE, is_ignored_path
from evox_git.pool.sources import FileInfo, FileSource
from evox_git.pool.trust import TrustChain
from evox_git.records.skill import Candidate
from evox_git.records.verbs import SKILL_VERBS, Verb

_NON_SKILL_FILES = ("README.md", ".gitkeep")
# The payload key under which an entry of each verb introduces a record.
_RECORD_KEY_BY_VERB: dict[str, str] = {
    Verb.PROPOSE: "candidate",
    Verb.EVALUATE: "plan",
    Verb.CONCLUDE: "result",
}


@dataclass
class Skill:
    """One skill in one pool. `files` are the stored files; use them only if `is_sealed`."""

    name: str
    lifecycle: SkillLifecycle
    records: SkillRecords
    files: SkillFiles = field(default_factory=dict)
    is_sealed: bool = False
    lesson_paths: dict[str, str] = field(default_factory=dict)
    """The path of each lesson by id, including retired and rolled-back lessons."""
    findings: list[Finding] = field(default_factory=list)
    entries: Sequence[SignedEntry] = ()
    withheld_ids: Collection[str] = ()
    """The lessons that are in effect in this pool, but that the user has seen withdrawn."""

    @property
    def directory(self) -> str:
        """The skill's directory in the pool, with a trailing slash."""
        return f"skills/{self.name}/"

    @property
    def exists(self) -> bool:
        return bool(self.lifecycle.digest or self.files)

    @property
    def source_entry(self) -> SignedEntry | None:
        """The latest seal that records a `source`, if the skill was imported."""
        return find_latest_entry(entry for entry in self.entries if "source" in entry.payload)

    @property
    def lessons(self) -> list[CandidateState]:
        """The lessons that are in effect and have a valid file.

        Requiring the file means that revoking the key that signed a rollback restores no lesson.
        """
        return [
            lesson
            for lesson in self.lifecycle.lessons
            if lesson.id in self.lesson_paths and lesson.id not in self.withheld_ids
        ]


class SkillGroup(NamedTuple):
    """The files and ledger entries of one skill."""

    files: list[FileInfo]
    entries: list[SignedEntry]


def get_skill_name(path: str) -> str | None:
    """Return the name of the skill that the pool path `path` belongs to, if any."""
    top_directory, separator, relative_path = path.partition("/")
    if top_directory not in SKILL_DIRECTORIES:
        return None
    if is_ignored_path(path) or relative_path in _NON_SKILL_FILES:
        return None
    if not separator:  # A file or link in place of the directory must still be reported.
        return top_directory
    return relative_path.partition("/")[0]


def find_changed_skills(paths: Iterable[str], entries: Iterable[SignedEntry]) -> set[str]:
    """Return the names of the skills that `paths` or `entries` affect."""
    names = {entry.subject for entry in entries if entry.verb in SKILL_VERBS}
    for path in paths:
        if name := get_skill_name(path):
            names.add(name)
    return names


def group_by_skill(
    files: Iterable[FileInfo], entries: Iterable[SignedEntry]
) -> dict[str, SkillGroup]:
    """Group `files` and `entries` by skill name, in order of name."""
    groups: dict[str, SkillGroup] = defaultdict(lambda: SkillGroup([], []))
    for file in files:
        if name := get_skill_name(file.path):
            groups[name].files.append(file)
    for entry in entries:
        if entry.verb in SKILL_VERBS:
            groups[entry.subject].entries.append(entry)
    return dict(sorted(groups.items()))


def check_skills(
    source: FileSource,
    trust: TrustChain,
    entries: Iterable[SignedEntry],
    names: Collection[str] | None = None,
) -> list[Finding]:
    """Return the findings of the skills `names`, or of all. `entries` are the valid entries."""
    if names is not None and not names:
        return []
    findings = []
    for name, group in group_by_skill(source.list_files(*SKILL_DIRECTORIES), entries).items():
        if names is None or name in names:
            findings += read_skill(source, trust, name, group.files, group.entries).findings
    return findings


def read_skill(
    source: FileSource,
    trust: TrustChain,
    name: str,
    files: Sequence[FileInfo],
    entries: Sequence[SignedEntry],
    frontmatter_only: bool = False,
) -> Skill:
    """Read and validate the skill `name` from its `files` and `entries`.

    With `frontmatter_only`, which suffices for a listing, the gates skip the rest of the content
    if the frontmatter passes.
    """
    content_files = []
    lesson_files = []
    candidate_files = []
    for file in files:
        if file.path.startswith(f"skills/{name}/{LESSONS_DIRECTORY}/"):
            lesson_files.append(file)
        elif file.path.startswith(f"skills/{name}/"):
            content_files.append(file)
        else:
            candidate_files.append(file)

    records = SkillRecords(source, trust, name, candidate_files)
    skill = Skill(name, SkillLifecycle(trust, records, entries), records, entries=entries)
    ledger_findings = [*_check_record_references(records, entries), *_report_violations(skill)]
    content_findings = _load_content(skill, content_files, frontmatter_only)
    skill.is_sealed = bool(skill.lifecycle.digest) and not has_errors(content_findings)
    lesson_findings = _load_lessons(skill, lesson_files)
    skill.findings = content_findings + records.findings + ledger_findings + lesson_findings
    return skill


def _check_record_references(
    records: SkillRecords, entries: Sequence[SignedEntry]
) -> Iterator[Finding]:
    """Check rule 1: `entries` and `records` refer to the same record ids."""
    kinds_by_id = {}
    for entry in entries:
        if kind := _RECORD_KEY_BY_VERB.get(entry.verb):
            kinds_by_id[str(entry.payload.get(kind))] = kind
    for record_id in sorted(kinds_by_id.keys() - records.paths.keys() - records.trust.purged_ids):
        message = (
            f"The ledger references {kinds_by_id[record_id]} {record_id[:12]}, "
            "which is missing or was edited. Restore it."
        )
        yield Finding(f"candidates/{records.name}", 1, "skill", "missing-record", message)
    for record_id in sorted(records.paths.keys() - kinds_by_id.keys()):
        message = "No valid ledger entry references this record. Remove it."
        level = _get_finding_level(records, record_id)
        yield Finding(records.paths[record_id], 1, "skill", "not-in-ledger", message, level)


def _report_violations(skill: Skill) -> Iterator[Finding]:
    """Check rule 2: the fold has no violations."""
    for entry, violation in skill.lifecycle.violations:
        record_id = entry.payload.get("result") or entry.payload.get("candidate")
        path = skill.records.paths.get(str(record_id), skill.directory + MAIN_FILE)
        message = (
            f"The `{entry.verb}` entry of {entry.timestamp} is invalid. {violation.to_error()}"
        )
        yield Finding(path, 1, "skill", violation.rule, message)


def _load_content(skill: Skill, files: Sequence[FileInfo], frontmatter_only: bool) -> list[Finding]:
    """Set `skill.files` from `files`, and check rule 3."""
    trust = skill.records.trust
    try:
        skill.files = read_skill_files(files, skill.directory, skill.records.source.read_file)
        findings = list(_check_seal(skill))
        can_skip_gates = frontmatter_only and has_clean_frontmatter(trust, skill.name, skill.files)
        if skill.files and not can_skip_gates:
            findings += check_skill_content(trust, skill.name, skill.directory, skill.files)
    except InputError as error:
        return [convert_error(skill.directory.removesuffix("/"), "skill", "bad-folder", error)]
    return findings


def _check_seal(skill: Skill) -> Iterator[Finding]:
    path = skill.directory + MAIN_FILE
    seal_command = f"`evox skill seal {skill.name}`"
    if not skill.lifecycle.digest:
        if skill.files:
            message = f"No ledger entry seals this skill. Remove it, or run {seal_command}."
            yield Finding(path, 1, "skill", "unsealed", message)
    elif MAIN_FILE not in skill.files:
        message = f"SKILL.md is missing. Restore it, or run `evox skill delete {skill.name}`."
        yield Finding(path, 1, "skill", "missing-skill", message)
    elif hash_directory(skill.files) != skill.lifecycle.digest:
        message = f"The skill was edited after it was sealed. Restore it, or run {seal_command}."
        yield Finding(path, 1, "skill", "edited-skill", message)


def _load_lessons(skill: Skill, files: Sequence[FileInfo]) -> list[Finding]:
    """Set `skill.lesson_paths` from `files`, and check rule 4."""
    findings = []
    for file in files:
        lesson = skill.records.read_signed_record(Candidate, file)
        if not lesson:
            continue
        candidate = skill.lifecycle.candidates.get(lesson.id)
        if candidate and candidate.promotion_entry and lesson.record.kind == "lesson":
            skill.lesson_paths[lesson.id] = file.path
        else:
            message = "No accepted trial promoted this lesson for this skill. Remove the file."
            level = _get_finding_level(skill.records, lesson.id)
            findings.append(Finding(file.path, 1, "skill", "untried-lesson", message, level))
    for candidate in skill.lifecycle.lessons:
        if candidate.id not in skill.lesson_paths:
            message = (
                f"The file of lesson {candidate.id[:12]} is missing. "
                "Restore it, or run `evox skill retire`."
            )
            skill.records.add_error(skill.directory + LESSONS_DIRECTORY, "missing-lesson", message)
    return findings


def _get_finding_level(records: SkillRecords, record_id: str) -> FindingLevel:
    """Return WARNING for a record by a compromised key, so that it fails no later check."""
    if records.signers[record_id] in records.trust.compromised_keys:
        return FindingLevel.WARNING
    return FindingLevel.ERROR
