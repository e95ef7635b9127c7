"""The command table and the argument parsers.

For a fast start, only the module of the running command is imported, and difflib only for an error.
"""

import argparse
import sys
from argparse import SUPPRESS, ArgumentParser, RawDescriptionHelpFormatter
from importlib import import_module

from evox_git.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any, NoReturn

# Disable argparse's gettext lookup. It takes 5% of a recall, and evox has no translations.
vars(argparse)["_"] = str

COMMAND_GROUPS = {
    "Use fixes": {
        "recall": "Find the fixes that match a task or an error.",
        "run": "Run a command, and show the known fix if it fails.",
        "hit": "Record that a fix helped.",
        "negate": "Record that a fix did not help.",
        "show": "Show one gene and its history.",
        "list": "List genes.",
        "session": "Open, close or audit a recorded task.",
    },
    "Add fixes": {
        "deposit": "Sign and store fixes, from flags or files.",
        "draft": "Write a draft gene from an error, to complete and deposit.",
        "amend": "Sign an edited gene as a new version.",
        "merge": "Merge genes that describe one pitfall.",
        "starter": "Add the bundled set of common fixes.",
        "harvest": "Create drafts from unfixed and recurring errors.",
    },
    "Review": {
        "approve": "Allow genes to be recalled.",
        "quarantine": "Exclude genes from recall.",
        "review": "Approve or quarantine the pending genes interactively.",
        "evidence": "Show the local journal's evidence for a gene.",
        "prove": "Run the proofs of genes.",
    },
    "Share": {
        "init": "Create a pool.",
        "join": "Use a team's pool, set up your agents, and request membership.",
        "upgrade": "Update a pool's workflows, hooks and checker.",
        "share": "Push shareable genes and feedback to a branch for a pull request.",
        "pull": "Fetch and verify a team's pool.",
        "pool": "List, trust or remove pools.",
        "import": "Import genes from notes, rule files, a bundle or another tool.",
        "export": "Write shareable genes to a bundle.",
    },
    "Govern": {
        "member": "Add, remove or list a pool's members.",
        "policy": "Show or change a pool's policy.",
        "purge": "Remove a record permanently.",
        "waive": "Exempt one gene from one gate rule.",
    },
    "Check": {
        "check": "Run the content gates on files.",
        "verify": "Verify a pool, or a change to it.",
        "pre-commit": "Check the staged changes.",
        "lint": "Find genes that can never be recalled.",
        "license": "Verify a pi-evox-lab licence token.",
    },
    "Agents": {
        "install": "Install evox into an agent host.",
        "uninstall": "Remove evox from an agent host.",
        "mcp": "Serve evox's tools over MCP.",
        "skill": "Manage and improve skills.",
        "experiment": "Measure the effect of a recalled fix.",
    },
    "Observe": {
        "report": "Show whether recall helps.",
        "timeline": "Show recent activity.",
        "info": "Show the key, pools and hosts in use.",
        "doctor": "Diagnose the installation and suggest fixes.",
    },
    "Set up": {
        "whoami": "Show your public key.",
        "config": "Show or change your settings.",
        "semantic": "Download the embedding model and embed the genes.",
        "completion": "Print a shell completion script.",
    },
}
COMMANDS = {name: summary for group in COMMAND_GROUPS.values() for name, summary in group.items()}

_OVERVIEW_TEMPLATE = """\
usage: evox COMMAND [options]

Signed fixes for coding agents, shared through git and recalled offline.

{command_groups}

Start with:
  evox starter                 add common fixes to your personal pool
  evox recall --error "TEXT"   find the fix for an error
  evox install claude-code     make an agent recall automatically

Every command takes --help and --json. A text argument of - reads stdin."""


class _HelpFormatter(RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        # The width is fixed because querying the terminal size imports shutil.
        super().__init__(prog, max_help_position=30, width=96)


class _ValidationFormatter(_HelpFormatter):
    def _set_color(self, color: bool) -> None:
        """Skip the color theme, which validating an argument does not use."""


class CommandParser(ArgumentParser):
    """A parser that accepts `--json` and raises UsageError. Its subparsers do the same."""

    def __init__(self, **options: Any) -> None:
        options.setdefault("formatter_class", _HelpFormatter)
        options.setdefault("allow_abbrev", False)
        options.setdefault("suggest_on_error", True)  # for mistyped subcommands and choices
        super().__init__(**options)
        self.add_argument("--json", action="store_true", default=SUPPRESS, help="print JSON")

    if sys.version_info < (3, 15):
        # Python 3.14 imports the color theme for each parser, which adds 20% to a recall.
        def _get_validation_formatter(self) -> _ValidationFormatter:
            return _ValidationFormatter(self.prog)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message.removesuffix('.')}.", f"See `{self.prog} --help`.")


def load_command_module(name: str) -> ModuleType:
    """Import the module that implements the command `name`."""
    module_name = "import_" if name == "import" else name.replace("-", "_")
    return import_module(f"evox_git.cli.commands.{module_name}")


def build_command_parser(name: str) -> CommandParser:
    """Build the parser of the command `name`. Raise UsageError if there is no such command."""
    if name not in COMMANDS:
        from difflib import get_close_matches

        next_step = "See `evox --help`."
        if matches := get_close_matches(name, COMMANDS, n=1):
            next_step = f"Did you mean `{matches[0]}`? {next_step}"
        raise UsageError(f"`{name[:40]}` is not a command.", next_step)
    parser = CommandParser(prog=f"evox {name}", description=COMMANDS[name])
    module = load_command_module(name)
    module.configure_parser(parser)
    return parser


def format_overview() -> str:
    """Return the text of `evox --help`."""
    lines = [f"  {title:<11}{'  '.join(names)}" for title, names in COMMAND_GROUPS.items()]
    return _OVERVIEW_TEMPLATE.format(command_groups="\n".join(lines))
