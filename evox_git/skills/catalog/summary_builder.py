"""Computation of skill summaries, limited to the skills that have changed."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from evox_git.parallel import map_parallel
from evox_git.pool.findings import FindingLevel
from evox_git.pool.fold import SignedEntry
from evox_git.pool.layout import SKILL_DIRECTORIES
from evox_git.pool.skills.digests import SkillFiles, hash_directory, hash_line_endings
from evox_git.pool.skills.frontmatter import split_frontmatter
from evox_git.pool.skills.lifecycle import CandidateState, CandidateStatus
from evox_git.pool.skills.paths import MAIN_FILE
from evox_git.pool.skills.validation import Skill, SkillGroup, group_by_skill, read_skill
from evox_git.pool.sources import DirectorySource, FileInfo, FileSource
from evox_git.pool.trust import TrustChain
from evox_git.records.canonical import compute_digest
from evox_git.skills.catalog.rendering import render_skill
from evox_git.skills.catalog.summaries import (
    CandidateFields,
    CandidateSummary,
    RenderedSummary,
    SkillStatus,
    SkillSummary,
)
from evox_git.skills.catalog.withdrawal_summary import compute_lesson_key, summarize_withdrawals


class PoolSummary(NamedTuple):
    """The summaries by skill name, and the stat keys by path that reveal a later change."""

    summaries: dict[str, SkillSummary]
    stat_keys: dict[str, str]


def summarize_pool(
    source: FileSource,
    trust: TrustChain,
    entries: Sequence[SignedEntry],
    cached_summaries: Mapping[str, SkillSummary],
    frontmatter_only: bool,
) -> PoolSummary:
    """Summarize every skill in `source`, reusing the `cached_summaries` that are still valid."""
    files, stat_keys = _list_skill_files(source)
    groups = group_by_skill(files, entries)
    cache_keys = {name: _compute_cache_key(group) for name, group in groups.items()}
    stale_names = [
        name
        for name, cache_key in cache_keys.items()
        if name not in cached_summaries or cached_summaries[name]["key"] != cache_key
    ]

    def read_summary(name: str) -> SkillSummary:
        group = groups[name]
        skill = read_skill(source, trust, name, group.files, group.entries, frontmatter_only)
        return _summarize_skill(skill, cache_keys[name])

    if isinstance(source, DirectorySource):
        new_summaries = list(map_parallel(read_summary, stale_names, len(stale_names)))
    else:
        # A git tree is read through one pipe, which worker processes cannot share.
        new_summaries = [read_summary(name) for name in stale_names]
    summaries = {**cached_summaries, **dict(zip(stale_names, new_summaries, strict=True))}
    return PoolSummary({name: summaries[name] for name in groups}, stat_keys)


def _list_skill_files(source: FileSource) -> tuple[list[FileInfo], dict[str, str]]:
    """Return the skill and candidate files, and for a work tree the stat key of each path."""
    if not isinstance(source, DirectorySource):
        return source.list_files(*SKILL_DIRECTORIES), {}
    listings = list(source.list_changed_directories(dict.fromkeys(SKILL_DIRECTORIES)))
    files = [file for listing in listings for file in listing.files]
    stat_keys = {listing.directory: listing.version for listing in listings}
    stat_keys.update((file.path, file.version) for file in files)
    return files, stat_keys


def _compute_cache_key(group: SkillGroup) -> str:
    versions = [ascii(file) for file in group.files]
    versions += [entry.id + entry.record_id for entry in group.entries]
    return compute_digest({"versions": sorted(versions)})


def _summarize_skill(skill: Skill, cache_key: str) -> SkillSummary:
    lifecycle = skill.lifecycle
    errors = (finding for finding in skill.findings if finding.level == FindingLevel.ERROR)
    first_error = next(errors, None)
    changed_time = 0
    if lifecycle.digest:
        changed_time = int(datetime.fromisoformat(lifecycle.changed_at).timestamp())
    withdrawals, version_keys = summarize_withdrawals(skill)
    return {
        **summarize_rendered_files(skill.name, render_skill(skill)),
        "state": _get_status(skill),
        "switched_off": not lifecycle.enabled,
        "sealed": lifecycle.digest,
        "lessons": len(skill.lessons),
        "lesson_keys": {item.id: compute_lesson_key(item.record.text) for item in skill.lessons},
        "versions": version_keys,
        "withdrawals": withdrawals,
        "changed": changed_time,
        "problem": f"{first_error.path}: {first_error.message}" if first_error else None,
        "candidates": [
            _summarize_candidate(candidate) for candidate in lifecycle.candidates.values()
        ],
        "key": cache_key,
    }


def _get_status(skill: Skill) -> SkillStatus:
    if not skill.is_sealed:
        return SkillStatus.UNSEALED if skill.exists else SkillStatus.ABSENT
    return SkillStatus.ENABLED if skill.lifecycle.enabled else SkillStatus.DISABLED


def summarize_rendered_files(name: str, files: SkillFiles) -> RenderedSummary:
    """Return the description and digest of the rendered `files` of the skill `name`."""
    description = ""
    if files:
        frontmatter = split_frontmatter(files[MAIN_FILE].data.decode()).frontmatter
        description = " ".join(frontmatter["description"].split())
    return {
        "name": name,
        "description": description,
        "installed": hash_directory(files),
        "line_endings": hash_line_endings(files),
    }


def _summarize_candidate(candidate: CandidateState) -> CandidateSummary:
    return {**get_candidate_fields(candidate), "trials": len(candidate.trials)}


def get_candidate_fields(candidate: CandidateState) -> CandidateFields:
    """Return the fields of `candidate` that both listings and `evox skill show` include."""
    record = candidate.record
    trial = candidate.last_finished_trial
    return {
        "id": candidate.id,
        "skill": record.skill,
        "kind": record.kind,
        "title": record.title,
        "origin": record.origin,
        "created": record.created,
        "state": candidate.status,
        "open": candidate.is_open and candidate.status != CandidateStatus.REJECTED,
        "verdict": trial.result.verdict if trial and trial.result else None,
    }
