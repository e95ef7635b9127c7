"""The cases, runs and judge's comments of a recorded trial, as JSON and as text."""

import json
from typing import TypedDict

from evox_git.pool.skills.trials import RecordedTrial
from evox_git.pool.skills.verdict import Arm
from evox_git.records.skill import PlannedCase, RunResult


class RunSummary(TypedDict):
    arm: str
    outcome: str
    comment: str


class CaseSummary(TypedDict):
    """A case and its runs. A private case has no `prompt` or `checks`."""

    id: str
    prompt: str
    checks: list[dict[str, str]]
    earlier: bool
    runs: list[RunSummary]


class TrialSummary(TypedDict):
    plan: str
    at: str
    runner: str
    cases: list[str]
    verdict: str | None
    reason: str
    results: list[CaseSummary]


def summarize_trial(trial: RecordedTrial) -> TrialSummary:
    """Summarize `trial`. The skill's earlier cases are listed only if they were run."""
    plan, result = trial.plan, trial.result
    cases = [_summarize_case(case, result.runs if result else [], False) for case in plan.cases]
    earlier_runs = result.earlier if result else []
    earlier_cases = [_summarize_case(case, earlier_runs, True) for case in plan.earlier]
    return {
        "plan": trial.plan_id,
        "at": plan.created,
        "runner": plan.runner,
        "cases": [case.id for case in plan.cases],
        "verdict": result.verdict if result else None,
        "reason": result.reason if result else "unfinished",
        "results": cases + [case for case in earlier_cases if case["runs"]],
    }


def format_trial(trial: TrialSummary) -> str:
    """Format `trial` as indented text. Each recorded value occupies at most one line."""
    outcome = f"{trial['verdict']} ({trial['reason']})" if trial["verdict"] else trial["reason"]
    lines = [f"Trial at {trial['at']} with {_collapse_whitespace(trial['runner'])}: {outcome}"]
    for case in trial["results"]:
        label = "Earlier case" if case["earlier"] else "Case"
        lines.append(
            f"  {label} {case['id']}: {_collapse_whitespace(case['prompt']) or '(private)'}"
        )
        lines += [f"    check: {json.dumps(check, ensure_ascii=False)}" for check in case["checks"]]
        for arm in Arm:
            if runs := [_format_run(run) for run in case["runs"] if run["arm"] == arm]:
                lines.append(f"    {arm}: {', '.join(runs)}")
    return "\n".join(lines)


def _summarize_case(case: PlannedCase, runs: list[RunResult], is_earlier: bool) -> CaseSummary:
    return {
        "id": case.id,
        "prompt": case.prompt,
        "checks": case.checks,
        "earlier": is_earlier,
        "runs": [
            {"arm": run.arm, "outcome": run.outcome, "comment": run.comment}
            for run in runs
            if run.case == case.id
        ],
    }


def _format_run(run: RunSummary) -> str:
    comment = _collapse_whitespace(run["comment"])
    return f"{run['outcome']} ({comment})" if comment else run["outcome"]


def _collapse_whitespace(text: str) -> str:
    return " ".join(text.split())
