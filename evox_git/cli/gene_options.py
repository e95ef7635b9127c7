"""The options that `deposit` and `amend` share: one for each gene field, and `--auto-approve`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from evox_git import home
from evox_git.cli import options
from evox_git.hosts.agent_shell import is_agent_shell

# The help text of each field. Text fields describe one gene; label fields can apply to many.
TEXT_FIELDS = {
    "summary": "the problem, in one line",
    "avoid": "what not to do",
    "fix": "the exact command, setting or code that works",
    "strategy": '--avoid and --fix in one value: "AVOID: ... FIX: ..."',
    "error": "the error output; private data in it is masked",
}
LABEL_FIELDS = {
    "signals": "comma-separated terms that distinguish this problem from others",
    "anti_patterns": "comma-separated tokens that another fix must not use",
    "tool": "the program that the gene is about",
    "context": "the kinds of task in which the problem occurs",
    "category": "a free-form label",
    "scenes": "comma-separated areas of work, for filtering",
    "supersedes": "comma-separated ids of the genes that this one replaces",
}


def add_gene_options(parser: ArgumentParser) -> None:
    """Add the field options and `--auto-approve` to `parser`."""
    for name, help_text in (TEXT_FIELDS | LABEL_FIELDS).items():
        flags = [f"--{name.replace('_', '-')}"]
        if name == "scenes":
            flags.append("--scene")
        parser.add_argument(*flags, type=options.read_text_argument, metavar="TEXT", help=help_text)
    parser.add_argument(
        "--auto-approve",
        action=BooleanOptionalAction,
        help="approve the gene immediately (default: only in a terminal)",
    )


def should_approve(args: Namespace) -> bool:
    """Return `--auto-approve` in `args`. It defaults to the setting for a person, else false."""
    if args.auto_approve is not None:
        return bool(args.auto_approve)
    return (
        options.is_interactive()
        and not is_agent_shell()
        and home.load_settings().get("auto_approve", True)
    )
