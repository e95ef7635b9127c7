"""The local state of a candidate's latest trial: its complete inputs and its finished runs.

It is never shared, because it contains private cases, the rubric and the agent's answers.
"""

from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from evox_git import home
from evox_git.files import write_atomically
from evox_git.pool.skills.verdict import ABSTENTION_REASONS, RunOutcome
from evox_git.trials.bank import Case
from evox_git.trials.replay import ReplayedRun


class Checkpoint(BaseModel):
    """`runs` may be reused only by a trial with the same `inputs_digest`."""

    candidate_id: str
    inputs_digest: str
    cases: list[Case]
    rubric: str
    bank_path: Path | None
    included_paths: tuple[str, ...]
    runs: list[ReplayedRun] = []

    @classmethod
    def read_file(cls, candidate_id: str) -> Self | None:
        """Return the checkpoint of `candidate_id`, or None if there is no readable one."""
        try:
            return cls.model_validate_json(_get_path(candidate_id).read_bytes())
        except OSError, ValidationError:
            return None

    def write_file(self) -> None:
        data = self.model_dump_json(exclude_defaults=True).encode()
        write_atomically(_get_path(self.candidate_id), data, mode=0o600)

    def add_run(self, run: ReplayedRun) -> None:
        """Save `run` if it finished."""
        outcome = run.result.outcome
        follows_failure = bool(self.runs) and self.runs[-1].result.outcome == RunOutcome.FAIL
        if outcome not in ABSTENTION_REASONS:
            self.runs.append(run._replace(output=replace(run.output, raw="")))
        elif outcome == RunOutcome.ERROR and not run.output.failure and follows_failure:
            self.runs.pop()  # The runner worked, so the environment may have caused that failure.
        self.write_file()

    def clear_runs(self) -> None:
        self.runs = []
        self.write_file()


def _get_path(candidate_id: str) -> Path:
    return Path(home.get_data_path("trials", ".checkpoints", f"{candidate_id}.json"))
