"""Install targets, and the conversion of a host's file specs to the files that evox manages."""

import os
import shlex
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from evox_git.errors import InputError, UsageError
from evox_git.hosts.install_spec import (
    FEEDBACK_COMMANDS,
    EntrySpec,
    FeedbackPermissionSpec,
    FileSpec,
    FlagSpec,
    HooksSpec,
    ListItemSpec,
    McpServerSpec,
    ShimSpec,
)
from evox_git.hosts.registry import AGENTS_MD, get_host
from evox_git.installer.command_lines import build_argv, build_hook_command
from evox_git.installer.entries import (
    FlagEntry,
    HookEntry,
    ListItemEntry,
    McpServerEntry,
    SettingsEntry,
    ShellRuleEntry,
)
from evox_git.installer.managed_files import InstructionFile, ManagedFile, SettingsFile, ShimFile


class InstallScope(StrEnum):
    """Whose files an installation changes."""

    USER = "user"
    PROJECT = "project"


@dataclass(frozen=True)
class InstallTarget:
    """A host (or agents-md) in one scope. `project` is a root directory, or None for the user."""

    host: str
    project: Path | None

    @property
    def scope(self) -> InstallScope:
        return InstallScope.PROJECT if self.project else InstallScope.USER

    @property
    def next_step(self) -> str:
        """What the user must do before the host runs the installed files."""
        if self.host == AGENTS_MD:
            return "The agent needs `evox` on its PATH."
        next_step: str = get_host(self.host).load_module("install").NEXT_STEP
        return next_step

    def list_files(self) -> list[ManagedFile]:
        """Return the files of this target. Raise UsageError if the host lacks this scope."""
        if self.host == AGENTS_MD:
            if not self.project:
                raise UsageError(
                    f"{AGENTS_MD} has no default instruction file in the user scope.",
                    "Pass one with --file, such as ~/.claude/CLAUDE.md or ~/.codex/AGENTS.md.",
                )
            return [InstructionFile(self.project / "AGENTS.md")]
        host = get_host(self.host)
        if not self.project:
            config_directory = Path(host.get_config_directory())
        elif host.supports_project_scope:
            config_directory = self.project / host.project_directory
        else:
            raise UsageError(
                f"{self.host} enables plugins only in the user's settings.",
                f"Run `evox install {self.host}` without --project.",
            )
        specs = host.load_module("install").list_files(config_directory, self.project)
        return [self._build_file(spec) for spec in specs]

    def _build_file(self, spec: FileSpec) -> ManagedFile:
        if isinstance(spec, ShimSpec):
            argv = build_argv("hook", self.host, portable=bool(self.project))
            return ShimFile(spec.path, spec.templates, argv)
        entries = []
        for entry_spec in spec.entries:
            entries += self._build_entries(entry_spec)
        return SettingsFile(spec.path, entries, spec.required_settings)

    def _build_entries(self, spec: EntrySpec) -> list[SettingsEntry]:
        portable = bool(self.project)
        match spec:
            case HooksSpec():
                command = build_hook_command(
                    self.host, portable=portable, ignores_failure=spec.fails_closed
                )
                return [HookEntry(self.host, name, command, spec) for name in spec.events]
            case McpServerSpec():
                argv = build_argv("mcp", portable=portable)
                return [McpServerEntry(spec.keys, argv, spec.options)]
            case FlagSpec():
                return [FlagEntry(spec.keys)]
            case ListItemSpec():
                return [ListItemEntry(spec)]
            case FeedbackPermissionSpec():
                return self._build_permission_entries(spec)

    def _build_permission_entries(self, spec: FeedbackPermissionSpec) -> list[SettingsEntry]:
        entries: list[SettingsEntry] = []
        for command in FEEDBACK_COMMANDS:
            for rule in (spec.tool_rule.format(command), spec.shell_rule.format(f"evox {command}")):
                entries.append(ListItemEntry(ListItemSpec(spec.keys, rule, is_required=False)))
            # A hook suggests the full path if evox is not on the agent's PATH.
            if not self.project:
                rule = spec.shell_rule.format(shlex.join(build_argv(command, portable=False)))
                item_spec = ListItemSpec(spec.keys, rule, is_required=False)
                entries.append(ShellRuleEntry(item_spec, spec.shell_rule, command))
        return entries


def find_project_root(start_directory: str) -> Path:
    """Return the root of the repository that contains `start_directory`, or else that directory.

    A repository at the user's home, as used for dotfiles, is ignored.
    """
    directory = Path(os.path.abspath(os.path.expanduser(start_directory)))
    if not directory.is_dir():
        raise InputError(f"{directory} is not a directory.", "Check the path.")
    for candidate in (directory, *directory.parents):
        if (candidate / ".git").exists():
            return directory if candidate == Path.home() else candidate
    return directory
