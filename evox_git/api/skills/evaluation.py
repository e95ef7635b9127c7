"""Operations that run an agent to improve skills, and their inputs."""

import os
from collections.abc import Sequence
from typing import TypedDict

from evox_git.pool.locations import PERSONAL
from evox_git.skills.catalog.skill_catalog import open_catalog_for_skill
from evox_git.skills.evaluation import automatic_evolution, evolution, improvement
from evox_git.skills.evaluation.automatic_evolution import AutomaticStatus
from evox_git.skills.evaluation.config import DEFAULT_BUDGET, ProgressCallback, TrialConfig
from evox_git.skills.evaluation.evidence import NO_SOURCES, EvidenceSources
from evox_git.skills.evaluation.evolution import EvolutionResult
from evox_git.skills.evaluation.improvement import Diagnosis, ImprovementRequest, ImprovementResult
from evox_git.skills.sync.installation import sync_changed_skill
from evox_git.trials.bank import read_case_bank
from evox_git.trials.budget import Budget


class BankValidation(TypedDict):
    valid: bool
    path: str
    cases: int
    rubric: bool


def validate_bank(path: str, *, cwd: str | None = None) -> BankValidation:
    """Check the case bank at `path`. Raise InputError for the first violation."""
    bank = read_case_bank(os.path.join(cwd or "", path))
    return {"valid": True, "path": path, "cases": len(bank.cases), "rubric": bool(bank.rubric)}


def diagnose_skill(
    name: str,
    sources: EvidenceSources = NO_SOURCES,
    *,
    pool: str | None = None,
    cwd: str | None = None,
) -> Diagnosis:
    """Return the masked evidence in `sources`, without running an agent or writing."""
    with open_catalog_for_skill(name, pool, cwd) as catalog:
        return improvement.diagnose_skill(
            catalog, name, sources, cwd or os.getcwd(), private=pool == PERSONAL
        )


def improve_skill(
    request: ImprovementRequest,
    *,
    runner: str | None = None,
    budget: Budget = DEFAULT_BUDGET,
    on_progress: ProgressCallback | None = None,
    pool: str | None = None,
    cwd: str | None = None,
) -> ImprovementResult:
    """Stage, evaluate and promote a candidate as `request` specifies, using `runner`."""
    config = TrialConfig(runner, cwd or os.getcwd(), budget, on_progress)
    with open_catalog_for_skill(request.name, pool, cwd) as catalog:
        result = improvement.improve_skill(catalog, request, config, private=pool == PERSONAL)
    return sync_changed_skill(result) if result["candidate"] else result


def evolve_skills(
    *,
    transcripts: Sequence[str] = (),
    banks: str | None = None,
    included_paths: Sequence[str] = (),
    runner: str | None = None,
    budget: Budget = DEFAULT_BUDGET,
    on_progress: ProgressCallback | None = None,
    pool: str | None = None,
    cwd: str | None = None,
) -> EvolutionResult:
    """Stage what `runner` suggests for `transcripts`, or for all activity since the last run.

    A candidate is evaluated if the directory `banks` has a case bank named after its skill.
    """
    config = TrialConfig(runner, cwd or os.getcwd(), budget, on_progress, tuple(included_paths))
    return evolution.evolve_skills(config, transcripts=transcripts, banks=banks, pool=pool)


def enable_automatic_evolution(
    runner: str | None,
    threshold: int | None = None,
    banks: str | None = None,
    budget: Budget = DEFAULT_BUDGET,
    *,
    included_paths: Sequence[str] = (),
    cwd: str | None = None,
) -> AutomaticStatus:
    """Save the options of automatic runs. Hooks start one after every `threshold` turns."""
    config = TrialConfig(runner, cwd or os.getcwd(), budget, included_paths=tuple(included_paths))
    automatic_evolution.enable_automatic_runs(config, threshold, banks)
    return automatic_evolution.get_automatic_status()


def disable_automatic_evolution() -> AutomaticStatus:
    automatic_evolution.disable_automatic_runs()
    return automatic_evolution.get_automatic_status()


def get_automatic_evolution_status() -> AutomaticStatus:
    return automatic_evolution.get_automatic_status()


def run_automatic_evolution() -> EvolutionResult | AutomaticStatus:
    """Run with the saved options. If automatic runs are disabled, return that status."""
    result = automatic_evolution.run_scheduled_evolution()
    return automatic_evolution.get_automatic_status() if result is None else result
