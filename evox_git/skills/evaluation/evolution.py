"""The `evox skill evolve` workflow: derive candidates from agents' recorded activity."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict, cast, final

from evox_git import home
from evox_git.errors import EvoxError, InputError
from evox_git.files import acquire_lock
from evox_git.skills import schedule, usage
from evox_git.skills.catalog.listing import ListedCandidate, to_listed_candidate
from evox_git.skills.catalog.skill_catalog import SkillCatalog, open_catalog
from evox_git.skills.editing.targets import resolve_candidate_target
from evox_git.skills.evaluation import reflection, trajectories
from evox_git.skills.evaluation.candidates import evaluate_candidate
from evox_git.skills.evaluation.config import TrialConfig
from evox_git.skills.evaluation.evidence import EvidenceSources, collect_evidence
from evox_git.skills.evaluation.reports import TrialDetails, TrialReport
from evox_git.skills.sync.installation import resync_skills
from evox_git.store.transaction import select_destination
from evox_git.trials.budget import UsageMeter

_MAX_LOOKBACK_SECONDS = 30 * usage.SECONDS_PER_DAY
_BANK_SUFFIXES = (".json", ".yaml", ".yml")


class EvolvedCandidate(ListedCandidate, TrialDetails):
    """A staged candidate, with the details of its trial if it had one."""


@final
class EvolutionResult(TypedDict):
    trajectories: int
    fixes: int
    tokens: int | None
    cost: float | None
    candidates: list[EvolvedCandidate]
    refused: list[str]
    warnings: list[str]


def evolve_skills(
    config: TrialConfig,
    *,
    transcripts: Sequence[str] = (),
    banks: str | None = None,
    private: bool = False,
    pool: str | None = None,
) -> EvolutionResult:
    """Stage the runner's suggestions for `transcripts`, or for all activity since the last run.

    A candidate is evaluated if the directory `banks` has a case bank named after its skill. With
    `private`, candidates for a checkout's skills are staged in the personal pool.
    """
    config.validate_runner()
    cwd = config.working_directory
    bank_directory = resolve_bank_directory(banks, cwd)
    start_time = time.time()
    home.create_home()
    with (
        acquire_lock(home.get_data_path("evolve.lock"), timeout_seconds=1),
        open_catalog(pool, cwd) as catalog,
    ):
        last_run_time = schedule.get_schedule_state().read_values().get("evolved", 0)
        since = max(last_run_time, start_time - _MAX_LOOKBACK_SECONDS)
        warnings: list[str] = []
        paths = [os.path.join(cwd, path) for path in transcripts]
        turns = trajectories.read_trajectories(paths, since, warnings)
        fixes = trajectories.list_recurring_fixes(catalog.pool_set, since)

        meter = UsageMeter(config.budget)
        suggestions = []
        if turns or fixes:
            suggestions = reflection.request_suggestions(
                catalog, turns, fixes, config.runner, meter
            )
        candidate_ids, refusals = _stage_suggestions(catalog, suggestions, private, pool, cwd)
        if not transcripts:
            with schedule.get_schedule_state() as values:
                values["evolved"] = start_time
        candidates = [
            _evaluate_if_bank_exists(catalog, candidate_id, bank_directory, config)
            for candidate_id in candidate_ids
        ]
    return {
        "trajectories": len(turns),
        "fixes": len(fixes),
        "tokens": meter.tokens,
        "cost": meter.cost,
        "candidates": candidates,
        "refused": refusals,
        "warnings": warnings + resync_skills(),
    }


def resolve_bank_directory(banks: str | None, cwd: str) -> Path | None:
    """Return the path of the directory `banks`, which is relative to `cwd` and must exist."""
    if not banks:
        return None
    directory = Path(cwd, banks)
    if not directory.is_dir():
        raise InputError(
            f"--banks {banks} is not a directory.",
            "Pass a directory that contains NAME.json or NAME.yaml files.",
        )
    return directory


def _stage_suggestions(
    catalog: SkillCatalog, suggestions: Sequence[object], private: bool, pool: str | None, cwd: str
) -> tuple[list[str], list[str]]:
    """Return the ids of the staged candidates, and a message for each refused suggestion."""
    new_skill_location = select_destination(cwd, pool, prefer_checkout=False)
    candidate_ids = []
    refusals = []
    for number, suggestion in enumerate(suggestions, 1):
        try:
            candidate_id = reflection.stage_suggestion(
                catalog, suggestion, new_skill_location, private
            )
        except EvoxError as error:
            refusals.append(f"Suggestion {number}: {error}")
            continue
        if candidate_id:
            candidate_ids.append(candidate_id)
    return candidate_ids, refusals


def _evaluate_if_bank_exists(
    catalog: SkillCatalog, candidate_id: str, bank_directory: Path | None, config: TrialConfig
) -> EvolvedCandidate:
    name = catalog.resolve_candidate(candidate_id).summary["skill"]
    bank_path = _find_bank(bank_directory, name) if bank_directory else None
    report = _evaluate_on_bank(catalog, candidate_id, bank_path, config) if bank_path else {}
    # The trial changes the candidate's state, so read the summary again.
    candidate = to_listed_candidate(catalog.resolve_candidate(candidate_id))
    return cast(EvolvedCandidate, {**candidate, **report})


def _find_bank(directory: Path, name: str) -> Path | None:
    paths = (directory / f"{name}{suffix}" for suffix in _BANK_SUFFIXES)
    return next((path for path in paths if path.is_file()), None)


def _evaluate_on_bank(
    catalog: SkillCatalog, candidate_id: str, bank_path: Path, config: TrialConfig
) -> TrialReport:
    evidence = collect_evidence(EvidenceSources(bank=str(bank_path)), config.working_directory)
    target, _ = resolve_candidate_target(catalog, candidate_id)
    if evidence.abstention:
        return {"next_step": " ".join(evidence.warnings)}
    try:
        return evaluate_candidate(catalog, target, candidate_id, evidence, config, promote=True)
    except EvoxError as error:  # The remaining candidates must still be evaluated.
        return {"next_step": str(error)}
