"""`evox lint`: find genes that can never be recalled."""

from argparse import ArgumentParser, Namespace

from evox_git.api.lint import lint_genes
from evox_git.cli import options
from evox_git.cli.reply import Reply, format_count


def configure_parser(parser: ArgumentParser) -> None:
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    result = lint_genes(pool=args.pool)
    findings = result["findings"]
    lines = []
    for finding in findings:
        lines.append(f"[{finding['id'][:12]}] {finding['summary']}")
        lines.append(f"  {finding['rule']}: {finding['message']}")
    gene_count = format_count(result["checked"], "gene")
    lines.append(f"{format_count(len(findings), 'finding')} in {gene_count}.")
    return Reply(result, "\n".join(lines), exit_code=1 if findings else 0)
