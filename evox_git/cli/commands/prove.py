"""`evox prove`: run the proofs of genes."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from textwrap import indent

from evox_git.api.prove import DEFAULT_TIMEOUT_SECONDS, prove_genes
from evox_git.cli import options
from evox_git.cli.reply import Reply, escape_control_characters, format_count
from evox_git.errors import GuardError
from evox_git.records import yaml_writer
from evox_git.trials.proof_policy import ProvableGene
from evox_git.trials.proofs import ProofReport, ProofStatus

_STATUS_LABELS = {
    ProofStatus.PROVEN: "proven",
    ProofStatus.FAILED: "failed",
    ProofStatus.STALE: "no longer reproduces",
    ProofStatus.SKIPPED: "skipped",
}


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "ids", nargs="*", metavar="ID", help="default: every approved gene that has a proof"
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=DEFAULT_TIMEOUT_SECONDS,
        metavar="SECONDS",
        help="the timeout of each proof (default: %(default)g)",
    )
    parser.add_argument("--no-record", action="store_true", help="write nothing to any pool")
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    is_interactive = options.is_interactive()
    result = prove_genes(
        args.ids,
        timeout_seconds=args.timeout,
        record=not args.no_record,
        confirm=_confirm_proof if is_interactive else None,
        on_progress=_print_progress if is_interactive else None,
        pool=args.pool,
    )
    reports = result["proofs"]
    if not reports:
        return Reply(result, "No approved gene has a proof. `evox starter` adds some.")

    counts = Counter(report["result"] for report in reports)
    totals = [f"{counts[status]} {label}" for status, label in _STATUS_LABELS.items()]
    lines = [] if is_interactive else [_format_report(report) for report in reports]
    lines.append(f"{', '.join(totals)}.")
    lines += [f"Recorded in pool {pool}." for pool in result["recorded_in"]]
    error = None
    if failure_count := counts[ProofStatus.FAILED] + counts[ProofStatus.STALE]:
        error = GuardError(
            f"{format_count(failure_count, 'proof')} did not pass.",
            "Update each gene with `evox amend`, or quarantine it.",
        )
    return Reply(result, "\n".join(lines), error=error)


def _format_report(report: ProofReport) -> str:
    summary = " ".join(report["summary"].split())
    heading = f"{report['id'][:12]} {_STATUS_LABELS[report['result']]}: {summary}"
    # The prefix prevents a CI runner from interpreting a proof's output as workflow commands.
    details = indent(f"{report['reason']}\n{report['output']}".strip(), "  | ")
    return f"{heading}\n{details}".rstrip()


def _print_progress(report: ProofReport) -> None:
    print(escape_control_characters(_format_report(report)), file=sys.stderr, flush=True)


def _confirm_proof(gene: ProvableGene) -> bool:
    proof_yaml = indent(yaml_writer.dump(gene.fields["proof"]).decode(), "  ")
    return options.confirm_action(
        f"Gene {gene.id[:12]} is {gene.approval_problem}. "
        f"Its proof would run with your permissions:\n\n{proof_yaml}\nRun it?"
    )
