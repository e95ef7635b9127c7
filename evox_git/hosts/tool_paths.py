"""The paths that a file tool reads or writes, in every host. This module is on the hook path."""

_PATH_ARGUMENTS = (
    "file_path",
    "filePath",
    "path",
    "paths",
    "absolute_path",
    "notebook_path",
    "target_file",
    "target_notebook",
    "source",
    "destination",
)
# Words in the name of a tool that changes its paths, such as `write_file` or `MultiEdit`.
_WRITE_WORDS = ("write", "edit", "patch", "replace", "create", "delete", "move", "insert")
_PATCH_ARGUMENTS = ("command", "input", "patch", "patchText")
_PATCH_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def list_tool_paths(tool: str, arguments: dict[str, object]) -> list[str]:
    """Return the paths in the `arguments` of `tool`, including the file headers of a patch."""
    paths: list[object] = []
    for name in _PATH_ARGUMENTS:
        value = arguments.get(name)
        paths += value if isinstance(value, list) else [value]
    if "patch" in tool.lower():
        for name in _PATCH_ARGUMENTS:
            paths += _list_patch_paths(arguments.get(name))
    return list(dict.fromkeys(path for path in paths if isinstance(path, str) and path))


def is_write_tool(tool: str, arguments: dict[str, object]) -> bool:
    """Return whether `tool` changes the paths in its `arguments`."""
    # `str_replace_editor` also reads files.
    if arguments.get("command") == "view":
        return False
    # Only the last part of `mcp__SERVER__TOOL` names the operation.
    operation = tool.rpartition("__")[2].lower()
    return any(word in operation for word in _WRITE_WORDS)


def _list_patch_paths(patch: object) -> list[str]:
    lines = patch.splitlines() if isinstance(patch, str) else []
    return [line.partition(":")[2].strip() for line in lines if line.startswith(_PATCH_HEADERS)]
