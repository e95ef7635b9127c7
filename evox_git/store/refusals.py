"""Describe a rejected gene for the `refused` list of a deposit, an import or an export."""

from collections.abc import Mapping
from typing import Any, TypedDict

from evox_git import gates
from evox_git.pool.findings import FindingJson, convert_error, convert_gate_findings
from evox_git.records.gene import compute_text_digest
from evox_git.store.admission import RejectedGene

_MAX_SUMMARY_LENGTH = 200


class Refusal(TypedDict):
    """A rejected gene, with its location and findings."""

    summary: str
    path: str
    line: int
    reason: str
    findings: list[FindingJson]
    # The text digest of a gene that a gate rejected. `evox waive` accepts it in place of an id.
    digest: str | None


def describe_refusal(
    rejection: RejectedGene,
    fields: Mapping[str, Any],
    path: str,
    line: int = 1,
    field_lines: Mapping[str, range] | None = None,
) -> Refusal:
    """Describe the `rejection` of the gene `fields`, which starts at `line` in the file `path`.

    `field_lines` has the line numbers of each field, if they are known.
    """
    findings = convert_gate_findings(path, rejection.findings, field_lines or {}, line)
    if rejection.error:
        finding = convert_error(path, "record", "malformed", rejection.error)
        findings.append(finding._replace(line=line))
    return {
        "summary": gates.mask_leaks(str(fields.get("summary", "")))[:_MAX_SUMMARY_LENGTH],
        "path": path,
        "line": line,
        "reason": " ".join(finding.message for finding in findings),
        "findings": [finding.to_json() for finding in findings],
        "digest": compute_text_digest(fields) if rejection.findings else None,
    }
