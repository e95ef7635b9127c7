"""The kinds of entry that evox adds to a host's settings file."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, MutableMapping, MutableSequence
from dataclasses import dataclass
from typing import Any

from evox_git.hosts.events import EventKind
from evox_git.hosts.install_spec import HooksSpec, KeyPath, ListItemSpec
from evox_git.installer.command_lines import is_evox_command, parse_hook_command, split_command_line
from evox_git.installer.formats import Settings


class SettingsEntry(ABC):
    """An entry in a settings file. Methods raise ValueError for settings of the wrong shape."""

    @property
    def is_required(self) -> bool:
        """Whether an installation without this entry is broken."""
        return True

    @abstractmethod
    def add_to(self, settings: Settings) -> None:
        """Add the entry to `settings`, or update its command if it is present."""

    @abstractmethod
    def remove_from(self, settings: Settings) -> None:
        """Remove the entry from `settings`, with any container that this leaves empty."""

    @abstractmethod
    def find_command(self, settings: Settings) -> list[str] | None:
        """Return the entry's argv in `settings`: [] if it runs nothing, None if it is absent."""

    def is_present(self, settings: Settings) -> bool:
        return self.find_command(settings) is not None

    def is_missing(self, settings: Settings) -> bool:
        """Return whether `add_to` would add the entry to `settings`."""
        return not self.is_present(settings)


@dataclass(frozen=True)
class HookEntry(SettingsEntry):
    """A handler of `hook_name` that runs `evox hook HOST`. See `HooksSpec`."""

    host: str
    hook_name: str
    command: str
    spec: HooksSpec

    @property
    def is_required(self) -> bool:
        return self.spec.events[self.hook_name] != EventKind.COMPACT

    def add_to(self, settings: Settings) -> None:
        items = _ensure_container(settings, ("hooks", self.hook_name), list)
        matches = self._find_handlers(items)
        if matches:
            for _, handler in matches:
                handler["command"] = self.command
            return
        handler = {"command": self.command, "timeout": self.spec.timeout}
        group: dict[str, object] = {"hooks": [{"type": "command", **handler}]}
        if matcher := self.spec.matchers.get(self.hook_name):
            group["matcher"] = matcher
        items.append(group if self.spec.grouped else handler)

    def remove_from(self, settings: Settings) -> None:
        items = _get_value(settings, ("hooks", self.hook_name))
        for handlers, handler in self._find_handlers(items):
            handlers.remove(handler)
            if self.spec.grouped and not handlers:
                items[:] = [item for item in items if _get_value(item, ("hooks",)) is not handlers]
            _remove_empty_containers(settings, ("hooks", self.hook_name))

    def find_command(self, settings: Settings) -> list[str] | None:
        matches = self._find_handlers(_get_value(settings, ("hooks", self.hook_name)))
        if not matches:
            return None
        _, handler = matches[0]
        return parse_hook_command(handler["command"], self.host)

    def _find_handlers(self, items: Any) -> list[tuple[Any, Any]]:
        """Return a (containing list, handler) pair for each evox handler under `items`."""
        if self.spec.grouped:
            handler_lists = [_get_value(group, ("hooks",)) for group in _to_list(items)]
        else:
            handler_lists = [items]
        return [
            (handlers, handler)
            for handlers in handler_lists
            for handler in _to_list(handlers)
            if parse_hook_command(_get_value(handler, ("command",)), self.host)
        ]


@dataclass(frozen=True)
class McpServerEntry(SettingsEntry):
    """The `evox` server, which runs `argv`, in the mapping at `keys`. See `McpServerSpec`."""

    keys: KeyPath
    argv: list[str]
    options: Mapping[str, object]

    def add_to(self, settings: Settings) -> None:
        servers = _ensure_container(settings, self.keys, dict)
        command_fields = {"command": self.argv[0], "args": self.argv[1:]}
        if "evox" not in servers:
            servers["evox"] = {**command_fields, **self.options}
            return
        installed_argv = self.find_command(settings)
        if installed_argv is None:
            raise ValueError(f"{'.'.join(self.keys)}.evox is a server that evox did not add")
        if installed_argv != self.argv:
            servers["evox"].update(command_fields)

    def remove_from(self, settings: Settings) -> None:
        if self.is_present(settings):
            del _get_value(settings, self.keys)["evox"]
            _remove_empty_containers(settings, self.keys)

    def find_command(self, settings: Settings) -> list[str] | None:
        server = _get_value(settings, (*self.keys, "evox"))
        argv = [_get_value(server, ("command",)), *_to_list(_get_value(server, ("args",)))]
        return argv if is_evox_command(argv, "mcp") else None


@dataclass(frozen=True)
class FlagEntry(SettingsEntry):
    """The value true at `keys`. See `FlagSpec`."""

    keys: KeyPath

    def add_to(self, settings: Settings) -> None:
        _ensure_container(settings, self.keys[:-1], dict)[self.keys[-1]] = True

    def remove_from(self, settings: Settings) -> None:
        if self.is_present(settings):
            del _get_value(settings, self.keys[:-1])[self.keys[-1]]
            _remove_empty_containers(settings, self.keys[:-1])

    def find_command(self, settings: Settings) -> list[str] | None:
        return [] if _get_value(settings, self.keys) is True else None


@dataclass(frozen=True)
class ListItemEntry(SettingsEntry):
    """A value in a list, as `spec` describes it."""

    spec: ListItemSpec

    @property
    def is_required(self) -> bool:
        return self.spec.is_required

    def add_to(self, settings: Settings) -> None:
        if self.is_missing(settings):
            _ensure_container(settings, self.spec.keys, list).append(self.spec.item)

    def remove_from(self, settings: Settings) -> None:
        if self.is_present(settings):
            _get_value(settings, self.spec.keys).remove(self.spec.item)
            _remove_empty_containers(settings, self.spec.keys)

    def find_command(self, settings: Settings) -> list[str] | None:
        return [] if self.spec.item in _to_list(_get_value(settings, self.spec.keys)) else None

    def is_missing(self, settings: Settings) -> bool:
        is_list_used = self.spec.creates_list or bool(_get_value(settings, self.spec.keys))
        return is_list_used and not self.is_present(settings)


@dataclass(frozen=True)
class ShellRuleEntry(ListItemEntry):
    """A rule that allows `evox COMMAND` by full path. It replaces one with an outdated path."""

    rule_format: str
    command: str

    def add_to(self, settings: Settings) -> None:
        if not self.is_present(settings):
            self.remove_from(settings)
            _ensure_container(settings, self.spec.keys, list).append(self.spec.item)

    def is_missing(self, settings: Settings) -> bool:
        return not any(map(self._is_full_path_rule, _to_list(_get_value(settings, self.spec.keys))))

    def remove_from(self, settings: Settings) -> None:
        rules = _get_value(settings, self.spec.keys)
        for rule in filter(self._is_full_path_rule, _to_list(rules)):
            rules.remove(rule)
            _remove_empty_containers(settings, self.spec.keys)

    def _is_full_path_rule(self, rule: object) -> bool:
        prefix, _, suffix = self.rule_format.partition("{}")
        command_line = str(rule).removeprefix(prefix).removesuffix(suffix)
        argv = split_command_line(command_line)
        return is_evox_command(argv, self.command) and "/" in argv[0]


def _get_value(value: Any, keys: KeyPath) -> Any:
    """Return the value at `keys` in the nested mapping `value`, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, MutableMapping) else None
    return value


def _to_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, MutableSequence) else []


def _ensure_container(settings: Settings, keys: KeyPath, container_type: type) -> Any:
    """Return the list or dict at `keys`, creating a `container_type` and its parents if missing."""
    value: Any = settings
    for depth, key in enumerate(keys, 1):
        expects_list = depth == len(keys) and container_type is list
        if value.get(key) is None:
            value[key] = [] if expects_list else {}
        value = value[key]
        if not isinstance(value, MutableSequence if expects_list else MutableMapping):
            type_name = "list" if expects_list else "mapping"
            raise ValueError(f"{'.'.join(keys[:depth])} is not a {type_name}")
    return value


def _remove_empty_containers(settings: Settings, keys: KeyPath) -> None:
    """Remove the container at `keys` if it is empty, and each parent that this leaves empty."""
    while keys and not _get_value(settings, keys):
        _get_value(settings, keys[:-1]).pop(keys[-1], None)
        keys = keys[:-1]
