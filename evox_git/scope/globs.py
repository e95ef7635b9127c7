"""Path triggers: globs that are anchored like the patterns of `.gitignore`."""

import glob
import re

from evox_git.errors import InputError

# Each wildcard multiplies the worst-case time of a match.
_MAX_WILDCARDS = 6
_MAX_EXPANSIONS = 100


def normalize_glob(pattern: str) -> list[str]:
    """Return the globs that `pattern` stands for, with braces expanded, or raise InputError."""
    patterns = [pattern.replace("\\", "/").removeprefix("./")]
    for current in patterns:
        if len(patterns) > 2 * _MAX_EXPANSIONS:
            raise _build_error(pattern, f"it has over {_MAX_EXPANSIONS} alternatives")
        if braces := re.search(r"\{([^{}]*)\}", current):
            prefix, suffix = current[: braces.start()], current[braces.end() :]
            patterns.extend(prefix + item.strip() + suffix for item in braces[1].split(","))
    expanded = [item for item in dict.fromkeys(patterns) if not re.search(r"\{[^{}]*\}", item)]
    for item in expanded:
        if problem := find_glob_problem(item):
            raise _build_error(pattern, problem)
    return expanded


def find_glob_problem(pattern: str) -> str | None:
    """Return why `pattern`, whose braces are expanded, is not a valid glob."""
    if not pattern.strip("/."):
        return "it names no file"
    if pattern.startswith("!"):
        return "negation is not supported"
    if ".." in pattern.split("/") or re.match(r"~/|[A-Za-z]:/", pattern):
        return "it is not inside the repository"
    if re.search(r"[\[{}]", re.sub(r"\[[^/][^\]/]*\]", "", pattern)):
        return "a bracket or brace is not closed"
    if any(start > end for start, end in re.findall(r"\[[^\]]*?(\w)-(\w)", pattern)):
        return "a character range is reversed"
    if "***" in pattern or len(re.findall(r"\*+", pattern)) > _MAX_WILDCARDS:
        return "it has too many wildcards"
    return None


def translate_glob(pattern: str) -> str:
    """Return a regular expression for the paths, and the contents of directories, in `pattern`."""
    body = pattern.strip("/")
    if "/" not in pattern.rstrip("/"):
        body = f"**/{body}"
    alternatives = [f"{body}/**"] if pattern.endswith("/") else [body, f"{body}/**"]
    return "|".join(
        glob.translate(item, recursive=True, include_hidden=True, seps="/") for item in alternatives
    )


def extract_literal(pattern: str) -> str:
    """Return the longest text that every path that matches `pattern` contains."""
    literals: list[str] = re.split(r"\[.[^\]]*\]|[*?]", pattern)
    return max((literal.strip("/") for literal in literals), key=len)


def _build_error(pattern: str, problem: str) -> InputError:
    return InputError(
        f"`{pattern[:80]}` in `triggers.paths` is not a valid glob: {problem}.",
        "Write a path from the repository's top level, such as `uv.lock` or `migrations/**`.",
    )
