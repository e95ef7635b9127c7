"""The signed records of a trial: its plan, which precedes the first run, and its result."""

import os
from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import NamedTuple

from pydantic import ValidationError

from evox_git import gates
from evox_git.errors import GuardError
from evox_git.pool.locations import PoolTier
from evox_git.pool.skills.candidates import check_case_content
from evox_git.pool.skills.digests import SkillFiles, hash_directory, hash_file
from evox_git.pool.skills.lifecycle import CandidateState
from evox_git.pool.skills.policy import find_eligibility_violation
from evox_git.pool.skills.validation import Skill
from evox_git.pool.skills.verdict import RULE_ID, Arm, RunOutcome, Verdict
from evox_git.pool.trust import TrustChain
from evox_git.records.base import RecordFields
from evox_git.records.normalization import normalize_text
from evox_git.records.signed import Signed
from evox_git.records.skill import MAX_COMMENT_LENGTH, Plan, PlannedCase, TrialResult
from evox_git.skills.editing.guards import raise_on_violation
from evox_git.skills.editing.targets import EditTarget
from evox_git.skills.editing.transaction import SkillTransaction
from evox_git.skills.evaluation.config import TrialConfig
from evox_git.skills.evaluation.evidence import FailureEvidence
from evox_git.trials.bank import Case
from evox_git.trials.judge import extract_judge_reason
from evox_git.trials.replay import ReplayedRun


class TrialArms(NamedTuple):
    """The rendered skill without and with the candidate."""

    incumbent: SkillFiles
    candidate: SkillFiles


def record_plan(
    transaction: SkillTransaction,
    target: EditTarget,
    candidate: CandidateState,
    arms: TrialArms,
    evidence: FailureEvidence,
    config: TrialConfig,
) -> tuple[Signed[Plan], list[Case]]:
    """Sign and store the plan of a trial of `candidate`. Return it and its regression cases."""
    skill = target.skill
    # The policy of the pool that contains the skill will decide the promotion.
    trust = skill.records.trust
    policy = trust.policy.skills
    raise_on_violation(find_eligibility_violation(policy, skill.name))
    arm_digests = {arm: hash_directory(files) for arm, files in arms._asdict().items()}
    if arm_digests["incumbent"] == arm_digests["candidate"]:
        raise GuardError(
            f"Candidate {candidate.id[:12]} does not change the installed files.",
            "Promote it without a trial.",
        )
    cases = [_serialize_case(trust, case, number) for number, case in enumerate(evidence.cases, 1)]
    # The user's approval covers a community skill, but not the prompts of its trials.
    regression_limit = "0" if target.source.tier == PoolTier.COMMUNITY else policy.regressions
    case_digests = {case["digest"] for case in cases}
    regression_cases = _select_regression_cases(skill, case_digests, int(regression_limit))
    fields = {
        "kind": "plan",
        "skill": skill.name,
        "candidate": candidate.id,
        "rule": RULE_ID,
        "repeats": policy.repeats,
        "regressions": regression_limit,
        "runner": gates.mask_leaks(os.path.basename(config.runner.name), trust.terms)[:100],
        "budget": {name: f"{limit:g}" for name, limit in asdict(config.budget).items() if limit},
        "arms": arm_digests,
        "base": skill.lifecycle.digest,
        "rubric": hash_file(evidence.rubric.encode()) if evidence.rubric else None,
        "cases": cases,
        "earlier": [_serialize_case(trust, case, 0) for case in regression_cases],
    }
    plan = transaction.sign_record(Plan, fields)
    transaction.add_plan(candidate, plan)
    return plan, regression_cases


def record_result(
    transaction: SkillTransaction,
    candidate: CandidateState,
    plan: Signed[Plan],
    verdict: Verdict,
    runs: Sequence[ReplayedRun],
    regression_runs: Sequence[ReplayedRun],
) -> None:
    """Sign and store the result of `plan`: outcomes and the judge's reasons, but no answers."""
    private_ids = {case.id for case in plan.record.cases if not case.prompt}
    run_fields = [_serialize_run(run) for run in runs]
    for run, fields in zip(runs, run_fields, strict=True):
        # The judge may quote the prompt, so a private case has no comment.
        if run.result.arm == Arm.JUDGE and run.result.case not in private_ids:
            reason = extract_judge_reason(run.output.answer)
            if comment := sanitize_comment(transaction.trust, reason):
                fields["comment"] = comment
    fields = {
        "kind": "result",
        "plan": plan.id,
        "verdict": verdict.kind,
        "reason": verdict.reason,
        "runs": run_fields,
        "earlier": [_serialize_run(run) for run in regression_runs],
    }
    transaction.add_result(candidate, transaction.sign_record(TrialResult, fields))


def sanitize_comment(trust: TrustChain, text: str) -> str:
    """Return a model's `text` masked for any pool, or "" if it still fails a gate."""
    masked_text = gates.mask_leaks(gates.mask_leaks(normalize_text(text), trust.terms))
    comment = normalize_text(masked_text[:MAX_COMMENT_LENGTH])
    return "" if gates.check_document(comment, trust.terms) else comment


def _serialize_case(trust: TrustChain, case: Case, number: int) -> RecordFields:
    """Return the fields of `case` for a plan: all of them, or only a digest if it is private.

    A case is private if it fails a gate, or if it has no checks, which means that it replays the
    user's own prompt. `number` replaces an id that fails a gate.
    """
    checks = [check.model_dump(exclude_defaults=True) for check in case.checks]
    fields: RecordFields = {"id": case.id, "prompt": case.prompt, "checks": checks}
    digest = case.digest
    texts = [case.prompt] + [text for check in checks for text in check.values()]
    # Editors and formatters would alter control characters and trailing whitespace.
    is_normalized = all(normalize_text(text) == text.strip() for text in texts)
    if checks and is_normalized and not check_case_content(trust, fields):
        return {**fields, "digest": digest}
    if check_case_content(trust, {"id": case.id}):
        return {"id": f"private-case-{number}", "digest": digest}
    return {"id": case.id, "digest": digest}


def _select_regression_cases(
    skill: Skill, excluded_digests: Collection[str], limit: int
) -> list[Case]:
    """Return up to `limit` distinct, non-private cases from the promotions of `skill`."""
    seen_digests = set(excluded_digests)
    cases: list[Case] = []
    for planned_case in _list_promoted_cases(skill):
        if len(cases) >= limit:
            break
        if not planned_case.checks or planned_case.digest in seen_digests:
            continue
        seen_digests.add(planned_case.digest)
        case_id = f"{planned_case.id[:55].rstrip('-')}-{planned_case.digest[:8]}"
        fields = {"id": case_id, "prompt": planned_case.prompt, "checks": planned_case.checks}
        try:
            cases.append(Case.model_validate(fields))
        except ValidationError:
            continue  # The case has a kind of check that only a newer evox supports.
    return cases


def _list_promoted_cases(skill: Skill) -> list[PlannedCase]:
    """List the cases of the promoted candidates, newest first, starting with those they fixed."""
    fixed_cases: list[PlannedCase] = []
    other_cases: list[PlannedCase] = []
    for candidate in reversed(skill.lifecycle.promoted_candidates):
        trial = candidate.promoting_trial
        if trial is None or trial.result is None:
            continue
        failed_ids = {run.case for run in trial.result.runs if run.outcome == "fail"}
        fixed_cases += [case for case in trial.plan.cases if case.id in failed_ids]
        other_cases += [case for case in trial.plan.cases if case.id not in failed_ids]
    return fixed_cases + other_cases


def _serialize_run(run: ReplayedRun) -> RecordFields:
    fields = run.result._asdict()
    if run.result.outcome == RunOutcome.FAIL:
        fields["cause"] = "tool" if run.output.error_count else "text"
    return fields
