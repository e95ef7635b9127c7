"""Unattended runs of `evox skill evolve`, which hooks or cron start."""

import os
from contextlib import chdir
from dataclasses import asdict
from typing import NotRequired, TypedDict, cast, final

from evox_git.errors import EvoxError, InputError
from evox_git.journal import event_log
from evox_git.records import clock
from evox_git.skills import schedule
from evox_git.skills.evaluation.config import TrialConfig
from evox_git.skills.evaluation.evolution import (
    EvolutionResult,
    evolve_skills,
    resolve_bank_directory,
)
from evox_git.skills.state_types import BudgetSettings, EvolutionSettings
from evox_git.trials.budget import Budget


@final
class AutomaticStatus(TypedDict):
    """Whether automatic runs are enabled and, if so, the fields of EvolutionSettings."""

    enabled: bool
    last_run: str | None  # The time and outcome of the last automatic run.
    runner: NotRequired[str]
    threshold: NotRequired[int | None]
    banks: NotRequired[str | None]
    budget: NotRequired[BudgetSettings]
    cwd: NotRequired[str]
    include: NotRequired[list[str]]


def enable_automatic_runs(config: TrialConfig, threshold: int | None, banks: str | None) -> None:
    """Save the options of automatic runs. Hooks start one after every `threshold` turns."""
    if threshold is not None and threshold < 1:
        raise InputError(
            f"--threshold is {threshold}, which is below 1.",
            "Pass the number of turns between runs.",
        )
    config.validate_runner()
    cwd = os.path.abspath(config.working_directory)
    resolve_bank_directory(banks, cwd)
    settings: EvolutionSettings = {
        "runner": config.runner.command,
        "threshold": threshold,
        "banks": banks,
        "budget": cast(BudgetSettings, asdict(config.budget)),
        "cwd": cwd,
    }
    if config.included_paths:
        settings["include"] = list(config.included_paths)
    schedule.update_skill_settings(evolve=settings)


def disable_automatic_runs() -> None:
    schedule.update_skill_settings(evolve=None)


def get_automatic_status() -> AutomaticStatus:
    settings = schedule.get_skill_settings().get("evolve")
    last_run = schedule.get_schedule_state().read_values().get("automatic")
    if not settings:
        return {"enabled": False, "last_run": last_run}
    return {"enabled": True, **settings, "last_run": last_run}


def run_scheduled_evolution() -> EvolutionResult | None:
    """Run with the saved options, or return None if disabled. Commit only to the personal pool."""
    settings = schedule.get_skill_settings().get("evolve")
    if not settings:
        return None
    outcome = "The run was interrupted."
    try:
        with chdir(settings["cwd"]):  # The runner command may contain relative paths.
            config = TrialConfig(
                settings["runner"],
                os.getcwd(),
                Budget(**settings["budget"]),
                included_paths=tuple(settings.get("include", ())),
            )
            result = evolve_skills(config, banks=settings["banks"], private=True)
        outcome = f"The run staged {len(result['candidates'])} candidate(s)."
    except (EvoxError, OSError) as error:
        outcome = str(error)
        raise
    finally:
        # The run has no terminal, so save its outcome for `evox skill evolve --status`.
        with schedule.get_schedule_state() as values:
            timestamp = clock.get_current_timestamp()
            values["automatic"] = f"{timestamp}: {event_log.sanitize_text(outcome)}"
    return result
