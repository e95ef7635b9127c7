"""Execution of one trial: commit the plan, run both arms on copies, and commit the result.

The pool is locked only during the two commits, and the skill itself is not modified.
"""

import json
import os
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

from evox_git import home
from evox_git.errors import GuardError
from evox_git.files import write_atomically
from evox_git.pool.layout import SKILL_DIRECTORIES
from evox_git.pool.skills.lifecycle import CandidateState
from evox_git.pool.skills.policy import find_eligibility_violation
from evox_git.pool.skills.verdict import ABSTENTION_REASONS, Verdict
from evox_git.records.canonical import compute_digest
from evox_git.records.signed import Signed
from evox_git.records.skill import Plan
from evox_git.skills.catalog.rendering import render_skill, render_with_candidate
from evox_git.skills.catalog.skill_catalog import SkillCatalog
from evox_git.skills.editing import promotion
from evox_git.skills.editing.guards import raise_on_violation
from evox_git.skills.editing.targets import EditTarget
from evox_git.skills.editing.transaction import SkillTransaction, open_skill_transaction
from evox_git.skills.evaluation import plans
from evox_git.skills.evaluation.checkpoint import Checkpoint
from evox_git.skills.evaluation.config import TrialConfig
from evox_git.skills.evaluation.evidence import FailureEvidence
from evox_git.skills.sync.host_directory import write_files
from evox_git.trials import replay
from evox_git.trials.budget import UsageMeter
from evox_git.trials.replay import ReplayedRun, ReplaySpec
from evox_git.trials.workspace import create_temporary_directory, snapshot_project

_PLAN_INPUT_FIELDS = ("rule", "repeats", "arms", "rubric", "cases", "earlier")


class TrialOutcome(NamedTuple):
    verdict: Verdict
    runs: list[ReplayedRun]
    meter: UsageMeter
    output_directory: str
    warnings: list[str]
    reused_run_count: int


def run_trial(
    catalog: SkillCatalog,
    target: EditTarget,
    candidate_id: str,
    evidence: FailureEvidence,
    config: TrialConfig,
) -> TrialOutcome:
    """Evaluate the candidate `candidate_id` of `target` on the cases in `evidence`."""
    skill = target.skill
    catalog.require_approved(target.source, skill.name)
    excluded_paths = _list_excluded_paths(catalog, target, evidence)
    with (
        snapshot_project(
            Path(config.working_directory), excluded_paths, config.included_paths
        ) as snapshot,
        create_temporary_directory() as arms_directory,
    ):
        with open_skill_transaction(catalog, target.destination, skill.name) as transaction:
            candidate = transaction.get_candidate(candidate_id)
            _require_ready(transaction, target, candidate)
            arms = plans.TrialArms(
                render_skill(skill), render_with_candidate(skill, candidate.diff)
            )
            plan, regression_cases = plans.record_plan(
                transaction, target, candidate, arms, evidence, config
            )

        for arm, files in arms._asdict().items():
            (arms_directory / arm).mkdir()
            write_files(arms_directory / arm / skill.name, files)
        # Use the plan's ids, which differ where an id failed a gate.
        cases = [
            case.model_copy(update={"id": planned_case.id})
            for case, planned_case in zip(evidence.cases, plan.record.cases, strict=True)
        ]
        spec = ReplaySpec(
            cases,
            arms_directory / "incumbent",
            arms_directory / "candidate",
            config.runner,
            snapshot,
            rubric=evidence.rubric,
            repeats=int(plan.record.repeats),
            budget=config.budget,
            regression_cases=regression_cases,
        )
        output_directory = home.get_data_path("trials", skill.name, plan.id[:12])
        checkpoint = _open_checkpoint(plan, evidence, config)
        reused_run_count = len(checkpoint.runs)
        if reused_run_count:
            config.report_progress(f"Resuming after run {reused_run_count} of an earlier trial.")
        on_run = partial(_record_run, output_directory, config, checkpoint)
        verdict, runs, meter, regression_runs = replay.replay_trial(spec, on_run, checkpoint.runs)

    with open_skill_transaction(catalog, target.destination, skill.name) as transaction:
        candidate = transaction.get_candidate(candidate_id)
        plans.record_result(transaction, candidate, plan, verdict, runs, regression_runs)
    if verdict.reason not in ABSTENTION_REASONS.values():
        checkpoint.clear_runs()

    warnings = [f"{path} was not copied for the runs." for path in snapshot.skipped_paths]
    warnings += [
        f"Case {case.id} did not pass the gates, so the plan contains only its digest."
        for case, planned_case in zip(cases, plan.record.cases, strict=True)
        if case.checks and not planned_case.checks
    ]
    return TrialOutcome(
        verdict, runs + regression_runs, meter, output_directory, warnings, reused_run_count
    )


def _list_excluded_paths(
    catalog: SkillCatalog, target: EditTarget, evidence: FailureEvidence
) -> list[Path]:
    """List the paths to omit from the project copy.

    A pool inside the project would show the candidate to both arms, and the bank has the answers.
    """
    roots = {pool.location.root for pool in catalog.pools}
    roots |= {target.source.root, target.destination.root}
    paths = [Path(root, directory) for root in roots for directory in SKILL_DIRECTORIES]
    if evidence.bank_path:
        paths.append(evidence.bank_path)
    return paths


def _require_ready(
    transaction: SkillTransaction, target: EditTarget, candidate: CandidateState
) -> None:
    policy = transaction.trust.policy.skills
    raise_on_violation(promotion.find_closed_violation(candidate))
    raise_on_violation(find_eligibility_violation(policy, target.skill.name))
    raise_on_violation(promotion.find_stale_base_violation(target.skill, candidate))
    if candidate.awaits_clearance:
        reason = " ".join(candidate.diff.risks) or "The pool's policy requires it."
        short_id = candidate.id[:12]
        raise GuardError(
            f"Candidate {short_id} needs review before an agent runs with it. {reason}",
            f"Read it with `evox skill show {short_id}`, then run `evox skill allow {short_id}`.",
        )


def _open_checkpoint(
    plan: Signed[Plan], evidence: FailureEvidence, config: TrialConfig
) -> Checkpoint:
    """Save the inputs of `plan`, with the runs of an interrupted trial that had the same inputs."""
    inputs = {
        "plan": {key: value for key, value in plan.fields.items() if key in _PLAN_INPUT_FIELDS},
        "runner": config.runner.command,
        "directory": config.working_directory,
        "included_paths": sorted(config.included_paths),
    }
    checkpoint = Checkpoint(
        candidate_id=plan.record.candidate,
        inputs_digest=compute_digest(inputs),
        cases=evidence.cases,
        rubric=evidence.rubric,
        bank_path=evidence.bank_path,
        included_paths=config.included_paths,
    )
    previous = Checkpoint.read_file(plan.record.candidate)
    if previous and previous.inputs_digest == checkpoint.inputs_digest:
        checkpoint.runs = previous.runs
    checkpoint.write_file()
    return checkpoint


def _record_run(
    output_directory: str,
    config: TrialConfig,
    checkpoint: Checkpoint,
    run: ReplayedRun,
    meter: UsageMeter,
) -> None:
    """Save the raw output of `run` in `output_directory` and `checkpoint`, and report it."""
    details = {**run.result._asdict(), "why": run.detail, **asdict(run.output)}
    file_name = f"{meter.run_count:03}-{run.result.case}-{run.result.arm}.json"
    data = json.dumps(details, indent=1).encode()
    write_atomically(os.path.join(output_directory, file_name), data, mode=0o600)
    checkpoint.add_run(run)
    config.report_progress(replay.format_progress(run, meter))
