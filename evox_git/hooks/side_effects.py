"""Detection of the side effects that a tool call has."""

from enum import StrEnum

from evox_git.hosts.events import HookEvent
from evox_git.text.shell import SimpleCommand


class SideEffect(StrEnum):
    """A kind of side effect."""

    WRITE = "write"
    DELETE = "delete"
    INSTALL = "install"
    COMMIT = "commit"
    PUBLISH = "publish"
    DEPLOY = "deploy"
    DATA = "data"
    SERVICE = "service"


def _index_by_word(words_by_effect: dict[SideEffect, str]) -> dict[str, SideEffect]:
    return {word: effect for effect, words in words_by_effect.items() for word in words.split()}


# Programs that have the effect with any arguments.
_PROGRAM_EFFECTS = _index_by_word(
    {
        SideEffect.WRITE: "apply_patch chmod chown cp dd ln mkdir mv patch tee touch unzip",
        SideEffect.DELETE: "del kill pkill remove-item rm rmdir shred truncate",
        SideEffect.DEPLOY: "ansible-playbook rsync scp",
        SideEffect.DATA: "alembic flyway mongosh mysql pg_restore psql redis-cli sqlite",
        SideEffect.SERVICE: "aws az curl gcloud http invoke-webrequest ssh wget",
    }
)
# Subcommands, which have similar meanings across programs, and words in a tool's name.
_VERB_EFFECTS = _index_by_word(
    {
        SideEffect.WRITE: "create edit multiedit notebookedit patch replace strreplace write",
        SideEffect.DELETE: "clean delete destroy drop prune purge remove rm rmi uninstall",
        SideEffect.INSTALL: "add ci install sync update upgrade",
        SideEffect.COMMIT: "cherry-pick commit merge rebase reset revert stash tag",
        SideEffect.PUBLISH: "publish push release upload",
        SideEffect.DEPLOY: "apply deploy restart rollout scale up",
        SideEffect.DATA: "db:migrate migrate",
        SideEffect.SERVICE: "post send",
    }
)


def detect_side_effects(event: HookEvent) -> list[SideEffect]:
    """Return the side effects of the tool call in `event`, in order of appearance."""
    if event.tool == "apply_patch":  # Codex's edit tool, whose `command` argument is the patch.
        return [SideEffect.WRITE]
    if not event.command:
        words = event.tool.lower().replace("-", "_").split("_")
        if "evox" in words:
            return []
        return [_VERB_EFFECTS[word] for word in words if word in _VERB_EFFECTS]
    effects = []
    for command in event.simple_commands:
        if command.writes_file:
            effects.append(SideEffect.WRITE)
        if effect := detect_program_effect(command):
            effects.append(effect)
    return list(dict.fromkeys(effects))


def has_side_effect(subcommand: str) -> bool:
    return subcommand in _VERB_EFFECTS


def detect_program_effect(command: SimpleCommand) -> SideEffect | None:
    """Return the side effect of the program in `command`, ignoring redirections."""
    if command.is_read_only or command.program == "evox":
        return None
    if command.program in _PROGRAM_EFFECTS:
        return _PROGRAM_EFFECTS[command.program]
    for operand in command.operands[:3]:
        if operand in _VERB_EFFECTS and (command.program, operand) != ("git", "add"):
            return _VERB_EFFECTS[operand]
    return None
