"""Conversion of findings to the JSON result of a check."""

import re
from collections.abc import Iterable
from typing import TypedDict

from evox_git import gates
from evox_git.pool.findings import Finding, FindingJson, has_errors
from evox_git.pool.trust import TrustChain

# A line break would let a file name or a YAML key imitate a finding. GitHub's runner interprets a
# line that starts with `::` or contains `##[` as a workflow command.
_UNSAFE_LOG_TEXT = re.compile(r"[\n\r]|^\s*:(?=:)|(?<=##)\[")


class CheckResult(TypedDict):
    """The result of a check. `ok` is false if any finding is an error."""

    ok: bool
    findings: list[FindingJson]


def build_check_result(trust: TrustChain, findings: Iterable[Finding], prefix: str) -> CheckResult:
    """Deduplicate and escape `findings`, and prepend the pool's `prefix` to their paths."""
    escaped_findings = [
        finding._replace(
            path=format_path(trust, prefix, finding.path) if finding.path else "",
            message=_escape_log_text(finding.message),
        )
        for finding in findings
    ]
    return {
        "ok": not has_errors(escaped_findings),
        "findings": [finding.to_json() for finding in dict.fromkeys(escaped_findings)],
    }


def format_path(trust: TrustChain, prefix: str, path: str) -> str:
    """Return `prefix` + `path` for display. `path` may contain a leak or invalid Unicode."""
    masked_path = gates.mask_leaks(path, trust.terms).encode(errors="replace").decode()
    return _escape_log_text(prefix + masked_path)


def _escape_log_text(text: str) -> str:
    def escape_match(match: re.Match[str]) -> str:
        return "".join(f"\\u{ord(character):04x}" for character in match[0])

    return _UNSAFE_LOG_TEXT.sub(escape_match, text)
