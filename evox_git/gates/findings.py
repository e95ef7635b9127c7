"""The input and output types of the gates."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from operator import itemgetter
from typing import NamedTuple

from evox_git.gates.rule import Rule


class Gate(StrEnum):
    DEPOSITION = "deposition"
    INJECTION = "injection"
    REDACTION = "redaction"


class GateFinding(NamedTuple):
    """A rule violation as it is reported to the user."""

    gate: Gate
    rule: str
    field: str  # the top-level gene field, or "" for plain text
    line: int  # 1-based, within the text of `field`
    excerpt: str  # with leaks masked
    cause: str
    remediation: str
    is_certain: bool = True  # False if harmless text in a document can also cause the finding


class PolicyTerms(NamedTuple):
    """A pool's additions to the redaction gate: literal words or `*` globs, never regexes.

    If `is_private`, internal hosts, addresses, account ids and e-mail addresses are not leaks.
    """

    domains: tuple[str, ...] = ()
    code_names: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()
    is_private: bool = False


# A violated rule and the 1-based number of the line that violates it.
type Violation = tuple[Rule, int]


def locate_violations(text: str, rule_offsets: Iterable[tuple[Rule, int]]) -> Iterator[Violation]:
    """Convert each (rule, offset in `text`) pair to a violation, in offset order."""
    line, previous_offset = 1, 0
    for rule, offset in sorted(rule_offsets, key=itemgetter(1)):
        line += text.count("\n", previous_offset, offset)
        previous_offset = offset
        yield rule, line
