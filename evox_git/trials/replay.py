"""Run a trial's cases on both arms, in the order that the verdict rule requests."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from evox_git.errors import InputError
from evox_git.hosts.agent_output import AgentOutput
from evox_git.pool.skills.verdict import (
    Arm,
    CompletedRun,
    RunOutcome,
    RunRequest,
    Verdict,
    VerdictKind,
    decide_next_step,
    decide_regression_step,
)
from evox_git.trials.bank import Case
from evox_git.trials.budget import Budget, UsageMeter
from evox_git.trials.checks import find_failed_checks
from evox_git.trials.judge import build_judge_prompt, parse_judge_reply
from evox_git.trials.runner import Runner, RunPurpose
from evox_git.trials.workspace import WorkspaceSnapshot, create_temporary_directory

# A case without checks fails if one tool call gives the same output this many times.
REPEATED_CALL_THRESHOLD = 3
_MAX_JUDGE_DETAIL_LENGTH = 300
# The delay before each retry of a run whose runner failed.
RETRY_DELAYS_SECONDS = (0.5, 2)


@dataclass(frozen=True)
class ReplaySpec:
    """The inputs of a trial.

    `incumbent` and `candidate` are directories with one subdirectory for each skill. Each run gets
    a copy of its arm's directory and a copy of `snapshot`.
    """

    cases: Sequence[Case]
    incumbent: Path
    candidate: Path
    runner: Runner
    snapshot: WorkspaceSnapshot
    rubric: str = ""
    repeats: int = 1
    budget: Budget = field(default_factory=Budget)
    regression_cases: Sequence[Case] = ()


class ReplayedRun(NamedTuple):
    """One run. Only `result` may be shared: the rest can contain anything that the agent saw."""

    result: CompletedRun
    detail: str
    """Why the run did not pass."""
    output: AgentOutput


class ReplayReport(NamedTuple):
    """The verdict of a trial, its runs and their total usage."""

    verdict: Verdict
    runs: list[ReplayedRun]
    meter: UsageMeter
    regression_runs: list[ReplayedRun]


def replay_trial(
    spec: ReplaySpec,
    on_run: Callable[[ReplayedRun, UsageMeter], None] = lambda run, meter: None,
    finished_runs: Sequence[ReplayedRun] = (),
) -> ReplayReport:
    """Run the cases of `spec` until the rule gives a verdict. Call `on_run` after each new run.

    `finished_runs` are the first runs of an interrupted trial of `spec`, which are not repeated.
    """
    meter = UsageMeter(spec.budget)
    reusable_runs = list(finished_runs)

    def append_run(request: RunRequest, cases: Sequence[Case], runs: list[ReplayedRun]) -> None:
        if reusable_runs:
            runs.append(reusable_runs.pop(0))
            return
        case = next(case for case in cases if case.id == request.case)
        runs.append(execute_run(spec, request, case, runs, meter))
        on_run(runs[-1], meter)

    runs: list[ReplayedRun] = []
    while True:
        step = decide_next_step(
            [case.id for case in spec.cases],
            [run.result for run in runs],
            has_rubric=bool(spec.rubric),
            repeats=spec.repeats,
        )
        if isinstance(step, Verdict):
            break
        append_run(step, spec.cases, runs)

    regression_runs: list[ReplayedRun] = []
    regression_ids = [
        case.id for case in spec.regression_cases if step.kind == VerdictKind.ACCEPTED
    ]
    while True:
        next_step = decide_regression_step(regression_ids, [run.result for run in regression_runs])
        if not isinstance(next_step, RunRequest):
            return ReplayReport(next_step or step, runs, meter, regression_runs)
        append_run(next_step, spec.regression_cases, regression_runs)


def format_progress(run: ReplayedRun, meter: UsageMeter) -> str:
    """Format the progress line for `run`, with the usage in `meter`."""
    result = run.result
    line = f"run {meter.run_count} ({meter}) {result.case}, {result.arm}: {result.outcome}"
    return f"{line}: {run.detail}" if run.detail else line


def execute_run(
    spec: ReplaySpec,
    request: RunRequest,
    case: Case,
    previous_runs: Sequence[ReplayedRun],
    meter: UsageMeter,
) -> ReplayedRun:
    """Execute `request` on `case` and record it in `meter`, unless the budget is exhausted.

    A runner failure other than a timeout is retried. The judge reads the candidate's answers in
    `previous_runs`.
    """
    run = _attempt_run(spec, request, case, previous_runs, meter)
    for delay_seconds in RETRY_DELAYS_SECONDS:
        if not run.output.failure or run.output.timed_out:
            break
        time.sleep(delay_seconds)
        run = _attempt_run(spec, request, case, previous_runs, meter)
    return _check_environment(spec.snapshot, run, previous_runs)


def _check_environment(
    snapshot: WorkspaceSnapshot, run: ReplayedRun, previous_runs: Sequence[ReplayedRun]
) -> ReplayedRun:
    """Make `run` an error if both arms failed its case, and it names a path that was not copied."""
    case_id = run.result.case
    previous_results = [previous_run.result for previous_run in previous_runs[-1:]]
    if [*previous_results, run.result] != [
        CompletedRun(case_id, arm, RunOutcome.FAIL) for arm in (Arm.CANDIDATE, Arm.INCUMBENT)
    ]:
        return run
    error_outputs = [use.output for use in run.output.tool_uses or () if use.failed]
    path = snapshot.find_missing_path("\n".join(error_outputs) or run.output.raw)
    if path is None:
        return run
    detail = f"Both arms failed without the ignored path {path}. Pass it with --include."
    return ReplayedRun(CompletedRun(case_id, Arm.INCUMBENT, RunOutcome.ERROR), detail, run.output)


def _attempt_run(
    spec: ReplaySpec,
    request: RunRequest,
    case: Case,
    previous_runs: Sequence[ReplayedRun],
    meter: UsageMeter,
) -> ReplayedRun:
    if not meter.next_run_timeout:
        return ReplayedRun(request.complete(RunOutcome.OVER_BUDGET), "", AgentOutput())

    is_judge = request.arm == Arm.JUDGE
    if is_judge:
        output = _run_judge(spec, case, previous_runs, meter)
    else:
        output = _run_case(spec, case, request.arm, meter)
    meter.record_run(output)

    if output.failure:
        outcome = RunOutcome.OVER_BUDGET if meter.is_budget_timeout(output) else RunOutcome.ERROR
        detail = output.failure
    elif is_judge:
        outcome, detail = _score_judge_reply(output.answer)
    elif case.checks:
        outcome, detail = _score_answer(case, output.answer)
    else:
        outcome, detail = _score_tool_calls(output)
    return ReplayedRun(request.complete(outcome), detail, output)


def _run_judge(
    spec: ReplaySpec, case: Case, previous_runs: Sequence[ReplayedRun], meter: UsageMeter
) -> AgentOutput:
    answers = [
        run.output.answer
        for run in previous_runs
        if run.result.case == case.id and run.result.arm == Arm.CANDIDATE
    ]
    prompt = build_judge_prompt(spec.rubric, case.prompt, answers)
    return spec.runner.run_query(prompt, RunPurpose.JUDGE, meter.next_run_timeout)


def _run_case(spec: ReplaySpec, case: Case, arm: Arm, meter: UsageMeter) -> AgentOutput:
    skills_directory = spec.candidate if arm == Arm.CANDIDATE else spec.incumbent
    with create_temporary_directory() as directory:
        workspace = spec.snapshot.copy_to(directory / "project")
        return spec.runner.run_task(
            case.prompt, workspace, skills_directory, meter.next_run_timeout
        )


def _score_answer(case: Case, answer: str) -> tuple[RunOutcome, str]:
    try:
        failed_checks = find_failed_checks(case.checks, answer)
    except InputError as error:
        return RunOutcome.ERROR, str(error)
    if failed_checks:
        return RunOutcome.FAIL, f"Failed checks: {', '.join(failed_checks)}."
    return RunOutcome.PASS, ""


def _score_tool_calls(output: AgentOutput) -> tuple[RunOutcome, str]:
    if output.tool_uses is None:
        return RunOutcome.ERROR, "This runner does not report tool errors, so it needs a case bank."
    if output.error_count:
        return RunOutcome.FAIL, "A tool call failed."
    # A repeated call whose output changes, such as a test run between edits, is not a failure.
    if any(count >= REPEATED_CALL_THRESHOLD for count in Counter(output.tool_uses).values()):
        detail = f"The same call gave the same output {REPEATED_CALL_THRESHOLD} times."
        return RunOutcome.FAIL, detail
    return RunOutcome.PASS, ""


def _score_judge_reply(reply: str) -> tuple[RunOutcome, str]:
    passed = parse_judge_reply(reply)
    if passed is None:
        return RunOutcome.ERROR, "The judge's reply began with neither PASS nor FAIL."
    if passed:
        return RunOutcome.PASS, ""
    return RunOutcome.FAIL, reply[:_MAX_JUDGE_DETAIL_LENGTH]
