"""Findings: the errors and warnings that checks report, each with a file and a line."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple, TypedDict

from evox_git import gates
from evox_git.errors import EvoxError


class FindingLevel(StrEnum):
    """The severity of a finding. Only an error fails a check."""

    ERROR = "error"
    WARNING = "warning"


class FindingJson(TypedDict):
    """A finding in an API result."""

    path: str
    line: int
    gate: str
    rule: str
    message: str
    level: str


class Finding(NamedTuple):
    """A violation of `rule` at `path` and `line`. `message` has the cause and the remedy."""

    path: str
    line: int
    gate: str
    rule: str
    message: str
    level: str = FindingLevel.ERROR

    def to_json(self) -> FindingJson:
        return {
            "path": self.path.encode(errors="replace").decode(),  # may be invalid Unicode
            "line": self.line,
            "gate": self.gate,
            "rule": self.rule,
            "message": self.message,
            "level": self.level,
        }


def convert_error(path: str, gate: str, rule: str, error: EvoxError) -> Finding:
    """Return `error` as a finding with secrets masked. `rule` applies if `error` names none."""
    line = getattr(error, "line", 1)
    return Finding(path, line, gate, error.rule or rule, gates.mask_leaks(str(error)))


def convert_gate_findings(
    path: str,
    gate_findings: Iterable[gates.GateFinding],
    field_lines: Mapping[str, range],
    line: int = 1,
) -> list[Finding]:
    """Locate `gate_findings` in the file `path`, in which the checked item starts at `line`."""
    return [
        Finding(
            path,
            _find_line(finding, field_lines, line),
            finding.gate,
            finding.rule,
            _format_message(finding),
        )
        for finding in gate_findings
    ]


def _find_line(
    finding: gates.GateFinding, field_lines: Mapping[str, range], first_line: int
) -> int:
    if lines := field_lines.get(finding.field):
        return lines[min(finding.line, len(lines)) - 1]
    if finding.field:  # the field is not in the file
        return first_line
    return first_line + finding.line - 1


def _format_message(finding: gates.GateFinding) -> str:
    prefix = f"In `{finding.field}`: " if finding.field else ""
    excerpt = f" ({finding.excerpt})" if finding.excerpt else ""
    return f"{prefix}{finding.cause.rstrip('.')}{excerpt}. {finding.remediation}"


def has_errors(findings: Iterable[Finding]) -> bool:
    return any(finding.level == FindingLevel.ERROR for finding in findings)
