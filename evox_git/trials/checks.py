"""Substring and regular-expression checks on an agent's final answer."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from evox_git.records.base import StrictModel
from evox_git.trials.patterns import match_patterns, validate_pattern

_NEGATED_KINDS = ("not-contains", "not-regex")


class TextCheck(StrictModel):
    """A substring that must, or must not, occur."""

    kind: Literal["contains", "not-contains"]
    value: str = Field(min_length=1, max_length=500)

    def __str__(self) -> str:
        return f"{self.kind} {self.value!r}"


class PatternCheck(StrictModel):
    """A JavaScript regular expression that must, or must not, match."""

    kind: Literal["regex", "not-regex"]
    pattern: Annotated[str, Field(min_length=1, max_length=500), AfterValidator(validate_pattern)]
    flags: Literal["", "i"] = ""

    def __str__(self) -> str:
        return f"{self.kind} /{self.pattern}/{self.flags}"


type Check = Annotated[TextCheck | PatternCheck, Field(discriminator="kind")]


def find_failed_checks(checks: Sequence[Check], answer: str) -> list[str]:
    """Describe each of `checks` that `answer` fails. Raise InputError if a pattern times out."""
    patterns = [(check.pattern, check.flags) for check in checks if isinstance(check, PatternCheck)]
    pattern_matches = iter(match_patterns(patterns, answer))
    failed_checks = []
    for check in checks:
        matched = (
            next(pattern_matches) if isinstance(check, PatternCheck) else check.value in answer
        )
        must_match = check.kind not in _NEGATED_KINDS
        if matched != must_match:
            failed_checks.append(str(check))
    return failed_checks
