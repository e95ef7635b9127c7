"""The options of `deposit` and `amend` that set where and when a gene applies."""

from argparse import ArgumentParser, Namespace

from evox_git.cli import options
from evox_git.records.base import RecordFields

# For each option: its field, its key in that field, its metavar and its help text.
_OPTIONS = {
    "repository": ("applies_to", "repositories", "URL|.", "apply only in this repository"),
    "os": ("applies_to", "os", "NAME", "apply only on linux, macos or windows"),
    "package": ("applies_to", "packages", "'NAME RANGE'", "apply only to these locked versions"),
    "on-path": ("triggers", "paths", "GLOB", "show the gene before a call on such a file"),
    "on-command": ("triggers", "commands", "TEXT", "show the gene before this command runs"),
}


def add_scope_options(parser: ArgumentParser) -> None:
    """Add the options for `applies_to` and `triggers` to `parser`."""
    group = parser.add_argument_group("scope and triggers (each can be repeated)")
    for name, (_, _, metavar, help_text) in _OPTIONS.items():
        group.add_argument(
            f"--{name}",
            dest=name,
            action="append",
            type=options.read_text_argument,
            metavar=metavar,
            help=help_text,
        )


def get_scope_fields(args: Namespace) -> RecordFields:
    """Return the parts of `applies_to` and `triggers` that are given in `args`."""
    fields: RecordFields = {}
    for name, (field, key, _, _) in _OPTIONS.items():
        if values := getattr(args, name):
            fields.setdefault(field, {})[key] = values
    return fields
