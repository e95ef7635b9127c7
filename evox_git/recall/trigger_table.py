"""The triggers of all trusted pools, cached so that a tool call can be checked without an index.

The table includes genes in every state. A match only selects a gene for the full checks.
"""

import os
import re

from evox_git.pool.locations import PoolLocation
from evox_git.scope.cache import CacheFile
from evox_git.scope.commands import has_arguments, list_invocations, parse_command_trigger
from evox_git.stat_keys import get_stat_key
from evox_git.text.shell import SimpleCommand

# The gene id, its trigger, and the command or path that fired it.
type TriggerMatch = tuple[str, str, str]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class TriggerTable(TypedDict):
        # The table is current while each of these paths has its stat key.
        watched_paths: dict[str, str]
        # For each program: the gene id, the trigger and its arguments.
        commands: dict[str, list[tuple[str, str, list[str]]]]
        # The gene id, the glob, a literal that saves compiling most globs, and the regex.
        paths: list[tuple[str, str, str, str]]


def load_trigger_table(locations: list[PoolLocation]) -> TriggerTable | None:
    """Return the triggers of the pools at `locations`, or None while an index is being built."""
    cache = CacheFile("triggers", "", [f"{pool.kind}:{pool.root}" for pool in locations])
    table: TriggerTable | None = cache.load_value()
    if table and all(get_stat_key(path) == key for path, key in table["watched_paths"].items()):
        return table
    if table := _build_table(locations):
        cache.store_value(table)
    return table


def match_commands(table: TriggerTable, commands: list[SimpleCommand]) -> list[TriggerMatch]:
    """Return the triggers that `commands` fire."""
    return [
        (gene_id, trigger, " ".join(command.words))
        for command in commands
        if "--help" not in command.arguments
        for program, arguments in list_invocations(command)
        for gene_id, trigger, expected in table["commands"].get(program, ())
        if has_arguments(arguments, expected)
    ]


def match_paths(table: TriggerTable, paths: list[str], cwd: str) -> list[TriggerMatch]:
    """Return the triggers that `paths`, relative to `cwd`, fire."""
    matches = []
    for path in paths if table["paths"] else ():
        relative_path = _get_path_in_project(os.path.join(cwd, os.path.expanduser(path)), cwd)
        for gene_id, pattern, literal, regex in table["paths"]:
            if literal in relative_path and re.match(regex, relative_path):
                matches.append((gene_id, pattern, relative_path))
    return matches


def _get_path_in_project(path: str, cwd: str) -> str:
    """Return `path` from the top level of its work tree, or else from `cwd`, with slashes."""
    from evox_git.scope.repositories import find_top_level

    directory, name = os.path.split(os.path.normpath(path))
    directory = os.path.realpath(directory)
    root = find_top_level(directory) or os.path.realpath(cwd)
    return os.path.join(directory, name).removeprefix(os.path.join(root, "")).replace(os.sep, "/")


def _build_table(locations: list[PoolLocation]) -> TriggerTable | None:
    from evox_git.index.pool_index import IndexNotReadyError
    from evox_git.index.pool_set import CorruptIndexError, PoolSet
    from evox_git.index.postings import find_genes_with_field

    table: TriggerTable = {"watched_paths": {}, "commands": {}, "paths": []}
    try:
        with PoolSet(locations, blocking=False) as pools:
            for index in pools.indexes:
                # Read the stat keys first, so that a concurrent update makes the table outdated.
                rows = index.db.execute("SELECT path, stat_key FROM watched_paths")
                table["watched_paths"].update(rows)
                for gene_id, fields in find_genes_with_field(index.db, "triggers").items():
                    _add_commands(table, gene_id, fields["triggers"].get("commands", []))
                    _add_paths(table, gene_id, fields["triggers"].get("paths", []))
    except IndexNotReadyError, CorruptIndexError:
        return None
    return table


def _add_commands(table: TriggerTable, gene_id: str, triggers: list[str]) -> None:
    for trigger in triggers:
        if words := parse_command_trigger(trigger):
            table["commands"].setdefault(words[0], []).append((gene_id, trigger, words[1:]))


def _add_paths(table: TriggerTable, gene_id: str, patterns: list[str]) -> None:
    for pattern in patterns:
        from evox_git.scope.globs import extract_literal, find_glob_problem, translate_glob

        if not find_glob_problem(pattern):
            row = gene_id, pattern, extract_literal(pattern), translate_glob(pattern)
            table["paths"].append(row)
