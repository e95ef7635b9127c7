"""Derive the gene fields that an author omitted from the error text or the summary."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from evox_git.text.error_signals import MAX_SIGNAL_LENGTH, extract_error_signals
from evox_git.text.error_text import MAX_SUMMARY_LENGTH, rank_statements
from evox_git.text.output import strip_gutter
from evox_git.text.terms import extract_prose_terms, extract_terms, sum_weights

MAX_SIGNALS = 5
# The priority that a line gains for each rare word that it shares with the advice, and in total.
_SHARED_WORD_PRIORITY = 0.5
_MAX_SHARED_PRIORITY = 1.5
# Another line needs more than one shared word to displace the headline.
_HEADLINE_PRIORITY = 0.6
_LOCATION_PATTERN = (
    r"E +|> |\d{4}-\d\d-\d\d[ T][\d:.,Z]+ |\S+: (?:line )?\d+: |\S+:\d+:in [`'][^']*': "
    r"""|\S+[.:]\w+(?::\d+|\(\d+,\d+\)|:\(\S+\))+: |Exception in thread "[^"]*" """
)
_TOOL_MARKERS = {
    "pytest": ("test session starts", "pytest: error", "ERROR collecting"),
    "pip": ("pip install", "No matching distribution", "pip.pypa.io"),
    "npm": ("npm error", "npm ERR!"),
    "tsc": ("error TS",),
    "cargo": ("error[E0", "panicked at", "Cargo.toml"),
    "maven": ("Failed to execute goal",),
    "cmake": ("CMake Error",),
    "docker": ("from daemon", "failed to solve"),
    "git": ("git ", ".git", "fatal: "),
    "python": ("Traceback (most recent", "ModuleNotFoundError", '.py", line'),
    "node": ("Node.js v", "node:internal"),
    "java": (".java:", "java.lang."),
    "go": (".go:", "go.mod", "goroutine "),
    "ruby": (".rb:",),
    "php": (".php",),
    "psql": ("psql:",),
    "gcc": ("collect2:", ".c:", ".cpp:"),
}


class DerivedFields(NamedTuple):
    summary: str
    signals: list[str]
    anti_patterns: list[str]
    tool: str | None


def derive_fields(error: str, advice: str = "") -> DerivedFields:
    """Derive gene fields from the output `error`, preferring the words that `advice` also has."""
    advice_terms = set(extract_prose_terms(advice))
    headline = _select_cause(error, advice_terms)
    summary = headline
    if len(summary) > MAX_SUMMARY_LENGTH:
        summary = summary[: MAX_SUMMARY_LENGTH - 3].rstrip() + "..."
    signals = extract_error_signals(headline, advice_terms)[:MAX_SIGNALS]
    # An error shows only that repeating the operation is wrong. No fix advises that, so a derived
    # anti-pattern never makes two genes conflict.
    anti_patterns = [f"retry-after-{_slugify(signals[0])}".rstrip("-")] if signals else []
    return DerivedFields(summary, signals, anti_patterns, _detect_tool(error))


def join_advice(fields: Mapping[str, object]) -> str:
    """Return the text that the author wrote in the gene or draft with `fields`."""
    values = (fields.get(name) for name in ("summary", "avoid", "fix"))
    return "\n".join(value for value in values if isinstance(value, str))


def derive_signals(text: str) -> list[str]:
    """Return the rarest words of the sentence `text`, rarest first and without stop words."""
    words = re.findall(r"[A-Za-z0-9_][\w.+-]*[\w+]", text, re.ASCII)
    words += re.findall(r"[^\W\x00-\x7f]{2,6}", text)
    weights = {
        word: sum_weights(extract_terms(word)) for word in words if len(word) <= MAX_SIGNAL_LENGTH
    }
    signals = [word for word, weight in weights.items() if weight]
    return sorted(signals, key=lambda word: -min(1, weights[word]))[:MAX_SIGNALS]


def _select_cause(error: str, advice_terms: set[str]) -> str:
    """Return the message of `error` that states the cause, without its location."""
    priorities = rank_statements(error)

    priorities[max(priorities, key=priorities.__getitem__)] += _HEADLINE_PRIORITY

    def score_line(line: str) -> float:
        shared_weight = sum_weights(advice_terms.intersection(extract_terms(strip_gutter(line))))
        return priorities[line] + min(_MAX_SHARED_PRIORITY, _SHARED_WORD_PRIORITY * shared_weight)

    return _strip_location(strip_gutter(max(priorities, key=score_line)))


def _detect_tool(error: str) -> str | None:
    for tool, markers in _TOOL_MARKERS.items():
        if any(marker in error for marker in markers):
            return tool
    return None


def _strip_location(line: str) -> str:
    """Remove the leading timestamp, file and line number from `line`, and any directories."""
    line = re.sub(rf"^(?:{_LOCATION_PATTERN})+", "", " ".join(line.split()))
    return re.sub(r"(?<![\w./])~?(?:/[\w.@-]+){2,}/", "", line)


def _slugify(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:32]
