"""Collect holdout counts from the journal and from shared files, and estimate the effect."""

from collections.abc import Sequence

from evox_git.home import load_settings
from evox_git.hooks.holdout import HOLDOUT_SETTING, validate_percent
from evox_git.reports.effect.counts import Stratum, merge_strata, read_strata
from evox_git.reports.effect.estimate import Effect, estimate_effect


def measure_effect(reads_journal: bool, shared_paths: Sequence[str]) -> Effect:
    """Return the effect in the counts files `shared_paths` and, if `reads_journal`, the journal."""
    sources: list[list[Stratum]] = []
    percent = 0
    settings = load_settings()
    # The setting remains after it is set to 0, so without it the journal has no assignment.
    if reads_journal and HOLDOUT_SETTING in settings:
        percent = validate_percent(settings[HOLDOUT_SETTING])
        sources.append(read_strata())
    if shared_paths:
        # Imported on demand: pydantic is slow to load.
        from evox_git.reports.effect.count_files import read_counts_files

        sources += read_counts_files(shared_paths, skip_own=bool(sources))
    strata = merge_strata([stratum for source in sources for stratum in source])
    return estimate_effect(strata, percent, len(sources))
