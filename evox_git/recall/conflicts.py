"""Detect conflicts: the fix of one gene advises an anti-pattern of another."""

import re
from collections.abc import Mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A negation earlier in the same clause, which turns a mention into a warning.
_NEGATION_PATTERN = (
    r"(?:\b(?:not|never|no|avoid|without|instead of|rather than|remove|drop|replace)\b|n't|不要|别)"
    r"(?:(?!\bwith\b|[,;，；。\n]|\. ).){0,40}$"
)


def find_conflict(first: Mapping[str, Any], second: Mapping[str, Any]) -> str | None:
    """Return an anti-pattern of `first` or `second` that only the other gene advises."""
    for gene, other in ((first, second), (second, first)):
        anti_patterns: list[str] = gene.get("anti_patterns", [])
        for pattern in anti_patterns:
            if _is_advised(pattern, other["fix"]) and not _is_advised(pattern, gene["fix"]):
                return pattern
    return None


def _is_advised(pattern: str, fix: str) -> bool:
    pattern = " ".join(pattern.lower().split())
    fix = " ".join(fix.lower().split())
    if pattern not in fix:
        return False
    mentions = re.finditer(rf"(?<![\w-]){re.escape(pattern)}(?![\w-])", fix, re.ASCII)
    return any(not re.search(_NEGATION_PATTERN, fix[: mention.start()]) for mention in mentions)
