"""The labels that the text report and the HTML report share."""

from typing import Literal

ACTIVITY_LABELS = {
    "prompts": "Prompts",
    "recalls": "Recalls",
    "recalls_found": "Recalls that found a gene",
    "injections": "Injections",
    "errors": "Tool errors",
    "fixes": "Errors resolved",
    "observed_recoveries": "Recoveries after a fix",
    "observed_recurrences": "Recurrences after a fix",
    "deposits": "Deposits",
    "approvals": "Approvals",
    "quarantines": "Quarantines",
    "hits": "Hits",
    "negations": "Negations",
    "verifications": "Verification notes",
    "sessions": "Sessions",
    "skill_uses": "Skill uses",
}
ATTENTION_LABELS = {
    "pending": "Pending genes",
    "stale": "Stale genes",
    "duplicate": "Duplicate genes",
    "negated": "Negated genes",
    "lesson": "Waiting lessons",
}
RECURRENCE_LABELS: dict[Literal["injected", "not_injected", "ahead"], str] = {
    "injected": "Recurred after its fix was injected",
    "not_injected": "Recurred without an injected fix",
    "ahead": "Occurred although its fix was injected in advance",
}


def format_percent(rate: float | None) -> str:
    return "n/a" if rate is None else f"{rate:.0%}"
