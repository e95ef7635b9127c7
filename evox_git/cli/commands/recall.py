"""`evox recall`: find the fixes that match a task or an error."""

import os
import sys
from argparse import ArgumentParser, Namespace

from evox_git.api.recall import recall
from evox_git.cli import options
from evox_git.cli.reply import Reply, escape_control_characters
from evox_git.errors import EvoxError, UsageError
from evox_git.recall.rendering import render_results
from evox_git.recall.search import MAX_RESULTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.recall.results import RecalledGene, RecallResult, SuppressedGene


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "text",
        nargs="*",
        type=options.read_log_argument,
        metavar="TEXT",
        help="an error or a task (default: the output piped to stdin)",
    )
    parser.add_argument("--query", type=options.read_log_argument, help="a task or keywords")
    parser.add_argument(
        "--error", type=options.read_log_argument, help="the unedited output of a failed command"
    )
    parser.add_argument(
        "--top", type=int, default=MAX_RESULTS, help="the maximum number of genes, up to 5"
    )
    parser.add_argument("--scene", help="return only genes of this scene or category")
    parser.add_argument(
        "--explain", action="store_true", help="show why each gene was returned or suppressed"
    )
    parser.add_argument(
        "--record",
        metavar="NOTE",
        type=options.read_text_argument,
        help="store NOTE and the query in the journal",
    )
    options.add_agent_options(parser)
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    # The semantic extra loads numpy, whose threads take longer to start than they could save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    query, error = _read_query_and_error(args)
    if query and error is None and options.is_interactive():
        _download_missing_model()
    result = recall(
        query=query,
        error=error,
        top=args.top,
        scene=args.scene,
        agent=options.get_agent_fields(args),
        explain=args.explain,
        record=args.record,
        pool=args.pool,
    )
    if not result["results"]:
        text = "No known fix fits."
    elif options.is_read_by_person(args):
        from evox_git.cli.terminal import TerminalFormatter

        text = TerminalFormatter(sys.stdout).format_recalled_genes(result["results"])
    else:
        text = escape_control_characters(render_results(result["results"]))
    explanation = _explain_result(result) if args.explain else []
    lines = [text, *map(escape_control_characters, explanation)]
    return Reply(result, "\n".join(lines), is_escaped=True)


def _read_query_and_error(args: Namespace) -> tuple[str | None, str | None]:
    """Return the task and the error. TEXT can be either, and piped output is an error."""
    has_option = args.query is not None or args.error is not None
    if args.text and has_option:
        raise UsageError(
            f"TEXT `{args.text[0][:40]}` was given together with --query or --error.",
            "Put the option's whole value in quotes, or give TEXT alone.",
        )
    if args.text:
        text = " ".join(args.text)
        return text, text
    if has_option or not sys.stdin or sys.stdin.isatty():
        return args.query, args.error
    return None, options.read_log_argument("-") or None


def _explain_result(result: RecallResult) -> list[str]:
    lines = []
    for gene in result["results"]:
        lines += _explain_score(gene, "returned")
        lines += (f"  x{factor:5.2f}  {name}" for name, factor in gene["standing"].items())
    for suppressed in result["held_back"]:
        lines += _explain_score(suppressed, f"suppressed: {suppressed['reason']}")
    return lines


def _download_missing_model() -> None:
    # Imported on demand to keep it out of the start-up of error queries.
    from evox_git.recall import embedding_model

    try:
        if embedding_model.is_enabled() and not embedding_model.find_model_directory():
            model_name = embedding_model.MODEL_NAME
            options.print_status(f"Downloading {model_name} (23 MB) for the semantic extra.")
            embedding_model.download_model()
    except EvoxError as error:
        options.print_status(str(error))


def _explain_score(gene: RecalledGene | SuppressedGene, verdict: str) -> list[str]:
    # The first contribution is the base log-odds of the match type.
    (match_type, base), *contributions = gene["evidence"].items()
    lines = [
        f"\n[{gene['id'][:12]}] {gene['summary']}",
        f"  score {gene['score']:.2f}, {verdict}",
        f"  {base:+6.2f}  base for a match by {match_type}",
    ]
    for feature, contribution in sorted(contributions, key=lambda item: -item[1]):
        label = feature.rpartition(".")[2].replace("_", " ")
        lines.append(f"  {contribution:+6.2f}  {label}")
    return lines
