"""The difference between two versions of a skill."""

from difflib import unified_diff

from evox_git.pool.skills.digests import SkillFiles, decode_text


def format_diff(old_files: SkillFiles, new_files: SkillFiles) -> str:
    """Return the unified diff from `old_files` to `new_files`."""
    lines: list[str] = []
    for path in sorted(old_files.keys() | new_files.keys()):
        if old_files.get(path) == new_files.get(path):
            continue
        old_text, new_text = _get_text(old_files, path), _get_text(new_files, path)
        if old_text is None or new_text is None:
            lines.append(f"Binary file {path} differs")
        else:
            lines += unified_diff(
                old_text.split("\n"), new_text.split("\n"), f"a/{path}", f"b/{path}", lineterm=""
            )
    return "\n".join(lines)


def _get_text(files: SkillFiles, path: str) -> str | None:
    """Return the text of `path`: an empty string if it is missing, and None if it is binary."""
    return decode_text(files[path].data.replace(b"\r\n", b"\n")) if path in files else ""
