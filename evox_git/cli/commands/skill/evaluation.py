"""Subcommands that run an agent (`improve` and `evolve`), and `bank validate`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from evox_git.cli import options
from evox_git.cli.commands.skill.formatting import format_candidates, list_install_hints
from evox_git.cli.commands.skill.subcommands import Subcommands
from evox_git.cli.reply import Reply, format_count
from evox_git.errors import UsageError

if TYPE_CHECKING:
    from evox_git.skills.evaluation.automatic_evolution import AutomaticStatus
    from evox_git.skills.evaluation.evolution import EvolutionResult
    from evox_git.skills.evaluation.improvement import Diagnosis, ImprovementResult
    from evox_git.trials.budget import Budget

# The help text for each field of Budget.
_BUDGET_OPTIONS = {
    "run_seconds": "the timeout of one run (default: 180)",
    "total_seconds": "the timeout of a trial (default: 3600)",
    "dollars": "stop once the runner reports this cost",
}


def add_subcommands(commands: Subcommands) -> None:
    parser = commands.add_command(
        "improve", _run_improve, "Propose a lesson, run its trial and record the result.", "NAME"
    )
    _configure_improve_parser(parser)

    bank_commands = commands.add_group("bank", "Work with case banks.")
    bank_commands.add_command(
        "validate", _run_validate, "Report a bank's first violation.", "FILE", has_pool_option=False
    )

    parser = commands.add_command("evolve", _run_evolve, "Stage candidates from recorded activity.")
    _configure_evolve_parser(parser)


def _configure_improve_parser(parser: ArgumentParser) -> None:
    parser.add_argument("hint", nargs="*", help="additional instructions for the draft")
    group = parser.add_mutually_exclusive_group()
    group.add_argument(
        "--lesson",
        type=options.read_text_argument,
        metavar="TEXT",
        help="evaluate this lesson instead of drafting one",
    )
    group.add_argument(
        "--staged", metavar="ID", help="evaluate a staged candidate, by default on its last cases"
    )
    group.add_argument("--diagnose", action="store_true", help="only show the evidence")
    parser.add_argument("--bank", metavar="FILE", help="the case bank for the trial")
    parser.add_argument("--defect", action="store_true", help="draft from the bank's artifact")
    parser.add_argument("--transcript", metavar="FILE|latest", help="use a conversation's failures")
    parser.add_argument("--signal", metavar="ID", help="confirm a suspicion")
    parser.add_argument("--no-promote", action="store_true", help="stop after the verdict")
    _add_runner_options(parser)


def _configure_evolve_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--transcript",
        action="append",
        metavar="PATH",
        help="a transcript file or directory (default: all new activity)",
    )
    parser.add_argument(
        "--banks", metavar="DIR", help="evaluate candidates on DIR/NAME.json or .yaml"
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--enable", action="store_true", help="save these options for automatic runs")
    mode.add_argument("--disable", action="store_true", help="disable automatic runs")
    mode.add_argument("--status", action="store_true", help="show the status of automatic runs")
    mode.add_argument(
        "--automatic", action="store_true", help="for cron: run with the saved options, if enabled"
    )
    parser.add_argument(
        "--threshold", type=int, metavar="N", help="with --enable: run after every N turns"
    )
    _add_runner_options(parser)


def _add_runner_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--runner",
        metavar="COMMAND",
        help="pi, claude, codex or any command (default: $EVOX_RUNNER)",
    )
    parser.add_argument(
        "--include",
        action="append",
        metavar="PATH",
        help="copy this git-ignored path, such as .venv, for each run",
    )
    for name, help_text in _BUDGET_OPTIONS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=float, metavar="N", help=help_text)


def _get_budget(args: Namespace) -> Budget:
    from dataclasses import replace

    from evox_git.skills.evaluation.config import DEFAULT_BUDGET

    limits = {name: getattr(args, name) for name in _BUDGET_OPTIONS}
    return replace(
        DEFAULT_BUDGET, **{name: limit for name, limit in limits.items() if limit is not None}
    )


def _run_improve(args: Namespace) -> Reply:
    from evox_git.api.skills.evaluation import diagnose_skill, improve_skill
    from evox_git.skills.evaluation.evidence import EvidenceSources
    from evox_git.skills.evaluation.improvement import ImprovementRequest, ImprovementStage

    sources = EvidenceSources(args.bank, args.defect, args.transcript, args.signal)
    if args.diagnose:
        diagnosis = diagnose_skill(args.subject, sources, pool=args.pool)
        return Reply(diagnosis, _format_diagnosis(diagnosis))
    request = ImprovementRequest(
        args.subject,
        sources,
        lesson=args.lesson,
        staged_reference=args.staged,
        hint=" ".join(args.hint),
        last_stage=ImprovementStage.TRIAL if args.no_promote else ImprovementStage.PROMOTION,
        included_paths=tuple(args.include or ()),
    )
    result = improve_skill(
        request,
        runner=args.runner,
        budget=_get_budget(args),
        on_progress=options.print_status,
        pool=args.pool,
    )
    return Reply(result, _format_improvement(result))


def _format_diagnosis(diagnosis: Diagnosis) -> str:
    lines = [f"{item['kind']}: {item['text']}" for item in diagnosis["evidence"]]
    lines.append(f"{format_count(diagnosis['cases'], 'case')} for a trial.")
    return "\n".join(lines)


def _format_improvement(result: ImprovementResult) -> str:
    run_count = format_count(result["runs"], "run")
    lines = [f"{result['verdict'].capitalize()} after {run_count}. {result['explanation']}"]
    if diagnosis := result.get("diagnosis"):
        lines.append(f"Diagnosis: {diagnosis}")
    if candidate_id := result["candidate"]:
        lines.append(
            f"Candidate {candidate_id[:12]} is {result['state']} in pool {result['pool']}."
        )
    if result["promoted"]:
        lines += list_install_hints(result)
    if "next_step" in result:
        lines.append(result["next_step"])
    if result["runs"]:
        lines.append(f"Raw outputs (not shared): {result['outputs']}")
    return "\n".join(lines)


def _run_validate(args: Namespace) -> Reply:
    from evox_git.api.skills.evaluation import validate_bank

    result = validate_bank(args.subject)
    case_count = format_count(result["cases"], "case")
    return Reply(result, f"{args.subject} is a valid bank of {case_count}.")


def _run_evolve(args: Namespace) -> Reply:
    from evox_git.api.skills import evaluation

    if args.threshold is not None and not args.enable:
        raise UsageError("--threshold applies only to automatic runs.", "Add --enable.")
    if args.enable and (args.pool or args.transcript):
        raise UsageError("--enable cannot be used with --pool or --transcript.", "Omit them.")

    result: EvolutionResult | AutomaticStatus
    if args.enable:
        result = evaluation.enable_automatic_evolution(
            args.runner,
            args.threshold,
            args.banks,
            _get_budget(args),
            included_paths=args.include or (),
        )
    elif args.disable:
        result = evaluation.disable_automatic_evolution()
    elif args.status:
        result = evaluation.get_automatic_evolution_status()
    elif args.automatic:
        result = evaluation.run_automatic_evolution()
    else:
        result = evaluation.evolve_skills(
            transcripts=args.transcript or (),
            banks=args.banks,
            included_paths=args.include or (),
            runner=args.runner,
            budget=_get_budget(args),
            on_progress=options.print_status,
            pool=args.pool,
        )
    text = _format_status(result) if "enabled" in result else _format_evolution(result)
    return Reply(result, text)


def _format_status(status: AutomaticStatus) -> str:
    if not status["enabled"]:
        return "Automatic evolution is off. Enable it with `evox skill evolve --enable --runner R`."
    triggers = "at each `evox skill evolve --automatic`"
    if threshold := status["threshold"]:
        triggers += f", and every {format_count(threshold, 'turn')}"
    return f"Automatic evolution is on: {triggers}.\nLast run: {status['last_run'] or 'never'}"


def _format_evolution(result: EvolutionResult) -> str:
    lines = [
        f"Trajectories: {result['trajectories']}. Recurring fixes: {result['fixes']}.",
        format_candidates(result["candidates"], "No candidates."),
    ]
    for candidate in result["candidates"]:
        if "next_step" in candidate:
            lines.append(f"{candidate['id'][:12]}: {candidate['next_step']}")
    return "\n".join(lines + result["refused"])
