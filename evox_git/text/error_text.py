"""Detect an error in a program's output, and extract its headline and fingerprint."""

import re
from itertools import pairwise
from zlib import crc32

from evox_git.text.output import (
    BANNER_PREFIXES,
    extract_excerpt,
    extract_messages,
    has_error_keyword,
    join_wrapped_lines,
    strip_gutter,
)

MAX_SUMMARY_LENGTH = 120

# The priority of a line as the headline of an output.
_LABELLED_ERROR = 2
_UNLABELLED_ERROR = 1
_NEUTRAL = 0
_SECONDARY_ERROR = -1
_NOTE = -3

# What wrappers print after the program that they ran has failed, whatever the cause.
_GENERIC_FAILURE_PHRASES = (
    "] error ", "exit status", "exit code", "exited with", "exited-with", "could not compile",
    "due to", "complete log", "for more info", "errors occurred", "build fail", "failed to push",
    "not recoverable", "failed (", " failed, ", " failed in ", "error in ", "error code ",
    "above exception", "error originates", "did not run success", "] [help ", "error for ",
    "panicked at", "some problems were", "triggeruncaught", "usage:", "re-run", "[error] -",
)  # fmt: skip
# Phrases of a message that only introduces or refers to the one with the cause.
_WRAPPER_PHRASES = (
    "failed to run custom", "see the error", "see above", "problem occurred", "what went wrong",
    "execution failed for", "suite failed to run", "failed to build", "categoryinfo",
    "fullyqualifiederrorid", "command failed", "unhandled 'error'",
)  # fmt: skip
# An echoed command.
_ECHO_PREFIXES = ("$ ", "+ ")
_ERROR_LABELS = ("error:", "error[", "error [", "[error] ", "exception:", "fatal:", "panic:")
_NOTE_PREFIXES = (
    *BANNER_PREFIXES,
    "___",
    "hint",
    "[info",
    "note",
    "help",
    "= ",
    "warn",
    "throw ",
    "raise ",
    "failed ",
)
_ERROR_LINE_PATTERN = (
    r"(?m)^[ \t]*(?:E +|npm |\[|\S+[:)] (?:(?:line )?\d+: )?|\d\S+ \S+ ){0,2}"
    r"(?:(?i:(?:fatal |parse |syntax )?error|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)?[:\]]"
    r"|[\w.]+(?:Error|Exception)(?::| \[|\r?$)|ERROR\b|ERR!|error code|FAIL(?:ED)?\b|--- FAIL"
    r"|Traceback \(most|Exception in thread|thread '.*panicked|CMake Error|\*\*\* )"
    r"|: (?:(?:command )?not found|No such file or directory|Permission denied|unbound variable"
    r"|undefined reference to .*|Argument list too long)\r?$|Segmentation fault|\w+Error\)\r?$"
)
# Parts of the `_ERROR_LINE_PATTERN` matches that have no error keyword.
_OTHER_ERROR_MARKERS = ("fault", "unbound", "too long", "***")


def is_error_output(output: str) -> bool:
    """Return whether `output` has a line in the format of an error message.

    Prose about errors and source code do not qualify.
    """
    if len(output) >= 20_000:
        output = f"{output[:5_000]}\n{output[-15_000:]}"
    # The substring search avoids compiling the pattern for most outputs.
    if not has_error_keyword(output) and not any(text in output for text in _OTHER_ERROR_MARKERS):
        return False
    return re.search(_ERROR_LINE_PATTERN, "\n".join(extract_excerpt(output))) is not None


def extract_headline(error: str) -> str:
    """Return the line of the output `error` that states the cause."""
    priorities = rank_statements(error)
    return max(priorities, key=priorities.__getitem__)


def rank_statements(error: str) -> dict[str, float]:
    """Map each message of the output `error` to its priority as the cause, from about -3 to 3.

    Wrapped lines are joined, and usage text is omitted. Among equals, the first is the cause.
    """
    lines = _remove_usage_text(join_wrapped_lines(extract_messages(extract_excerpt(error))))
    # Python prints the cause last, and most other tools print it first.
    if "Traceback" in error:
        lines.reverse()
    priorities = {}
    cause_count = 0
    for previous_line, line in pairwise(["", *lines]):
        priority, is_message = _rank_line(line)
        if line.startswith(_ECHO_PREFIXES) or not strip_gutter(line):
            priority = _NOTE
        elif any(phrase in line.lower() for phrase in _WRAPPER_PHRASES):
            priority = min(priority, _NEUTRAL)
        elif _is_nested_cause(line, previous_line) and is_message:
            cause_count += 1
            priority = _LABELLED_ERROR
            priorities[line] = priority + 1 - 1 / (1 + cause_count) + 0.5
        priorities.setdefault(line, priority + is_message / 2)
    return priorities or {error.strip()[:MAX_SUMMARY_LENGTH]: _NEUTRAL}


def _remove_usage_text(messages: dict[int, str]) -> list[str]:
    """Return `messages` without those from a `Usage:` heading up to the next error."""
    lines = []
    is_usage = False
    for line in messages.values():
        text = strip_gutter(line).lower()
        if text.startswith(("usage:", "options:")):
            is_usage = True
        elif not text.startswith(("-", "[-")) and has_error_keyword(text):
            is_usage = False
        if not is_usage:
            lines.append(line)
    return lines or list(messages.values())


def _is_nested_cause(line: str, previous_line: str) -> bool:
    """Return whether `line` is the cause of an earlier error, as Java, Cargo or Gradle print it."""
    if line.startswith("> "):
        return previous_line.startswith(("> ", "Execution failed", "A problem occurred")) and (
            not line.startswith(("> Task ", "> Run with", "> Get more"))
        )
    return line.startswith("Caused by: ") or previous_line == "Caused by:"


def compute_fingerprint(error: str) -> str:
    """Return the headline of `error` and a checksum, ignoring paths, times and line numbers."""
    lines = _extract_lines(error)
    headline = _select_headline(lines, error)
    priority, _ = _rank_line(headline)
    # Unless a line is labelled as the error, any single line may be common to many failures.
    if priority == _LABELLED_ERROR:
        lines = [headline]
    elif priority == _UNLABELLED_ERROR:
        lines = [line for line in lines if _rank_line(line)[0] == priority]
    normalized = "\n".join(sorted(set(map(_normalize_line, lines))))
    checksum = crc32(normalized.encode(errors="replace"))
    return f"{_normalize_line(headline)[:400]} {checksum:08x}"


def _extract_lines(error: str) -> list[str]:
    messages = extract_messages(extract_excerpt(error))
    return list(messages.values()) if messages else [error.strip()[:MAX_SUMMARY_LENGTH]]


def _select_headline(lines: list[str], error: str) -> str:
    # Python prints the cause last, and most other tools print it first.
    return max(reversed(lines) if "Traceback" in error else lines, key=_rank_line)


def _rank_line(line: str) -> tuple[int, bool]:
    """Return the priority of `line` as a headline, and whether it is a complete message."""
    lowered = line.lower()
    is_note = lowered.startswith(_NOTE_PREFIXES)
    # False for a bare log level, such as `npm error`, and for a call in quoted code.
    is_message = lowered.count(" ") > 1 or (
        lowered.endswith(("error", "exception")) and len(line) > 9
    )
    if not has_error_keyword(lowered):
        priority = _NOTE if is_note else _NEUTRAL
    elif is_note or any(phrase in lowered for phrase in _GENERIC_FAILURE_PHRASES):
        priority = _SECONDARY_ERROR
    elif any(label in lowered for label in _ERROR_LABELS):
        priority = _LABELLED_ERROR
    else:
        priority = _UNLABELLED_ERROR if is_message else _NEUTRAL
    return priority, is_message


def _normalize_line(line: str) -> str:
    """Remove paths and the location from `line`, and replace numbers, hashes and dates with 0."""
    words = (word for word in line.split() if "/" not in word and "\\" not in word)
    text = re.sub(r"^E |^\S+\.\w+[:(]\S* ", "", " ".join(words))
    return re.sub(r"\b(?:[0-9a-f]{7,}|0x\w{3,}|\d{4}-\S+|(?!0x)\d\w*)", "0", text)
