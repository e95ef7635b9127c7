"""Run the content gates on files, signed or not, without writing to a pool."""

import os
from collections.abc import Iterable
from pathlib import Path

from evox_git import gates
from evox_git.errors import InputError
from evox_git.files import decode_user_text, read_file
from evox_git.pool.findings import Finding, convert_error, convert_gate_findings
from evox_git.pool.trust import TrustChain
from evox_git.pool.validation import check_comments, check_gene_content
from evox_git.records.base import validate_fields
from evox_git.records.drafts import MAX_DRAFT_FILE_SIZE, Draft
from evox_git.records.gene import GeneText
from evox_git.store.drafts import (
    complete_fields,
    extract_unsigned_fields,
    is_signed,
    parse_gene_drafts,
    pop_shareable,
)

_YAML_EXTENSIONS = (".yaml", ".yml")
_GENE_FILE_EXTENSIONS = (*_YAML_EXTENSIONS, ".json", ".jsonl", ".ndjson")


def expand_directories(paths: Iterable[str]) -> list[str]:
    """Return `paths` with each directory replaced by the files under it, excluding `.git`."""
    file_paths = []
    for path in paths:
        if os.path.isdir(path):
            entries = (entry for entry in Path(path).rglob("*") if ".git" not in entry.parts)
            file_paths += sorted(str(entry) for entry in entries if entry.is_file())
        else:
            file_paths.append(path)
    return file_paths


def check_file(trust: TrustChain, path: str) -> list[Finding]:
    """Return the findings for the file at `path`, under the policy and waivers of `trust`.

    Genes go through all gates, and any other text through the injection and redaction gates.
    """
    try:
        return _check_file_data(trust, path, read_file(path, MAX_DRAFT_FILE_SIZE))
    except InputError as error:
        return [convert_error(path, "record", "unreadable", error)]


def _check_file_data(trust: TrustChain, path: str, data: bytes) -> list[Finding]:
    text = decode_user_text(data)
    drafts = parse_gene_drafts(path, text) if path.lower().endswith(_GENE_FILE_EXTENSIONS) else []
    if not any(_is_gene(draft) for draft in drafts):
        return convert_gate_findings(path, gates.check_document(text, trust.terms), {})
    findings = [finding for draft in drafts for finding in _check_draft(trust, path, draft)]
    if path.lower().endswith(_YAML_EXTENSIONS):
        findings += check_comments(trust, path, text.encode())
    return findings


def _is_gene(draft: Draft) -> bool:
    """Return False only if `draft` is a signed record of another kind."""
    content = draft.content
    return not is_signed(content) or content.get("kind") == "gene" or "fix" in content


def _check_draft(trust: TrustChain, path: str, draft: Draft) -> list[Finding]:
    try:
        fields = extract_unsigned_fields(draft.content)
        pop_shareable(fields)
        if gate_findings := check_gene_content(trust, fields):
            return convert_gate_findings(path, gate_findings, draft.field_lines, draft.line)
        validate_fields(GeneText, complete_fields(fields, trust.terms))
    except InputError as error:
        return [convert_error(path, "record", "malformed", error)._replace(line=draft.line)]
    return []
