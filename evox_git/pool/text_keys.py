"""The keys by which a withdrawal identifies text and supersessions."""

import re
from collections.abc import Mapping
from typing import Any

from evox_git.records.canonical import compute_digest
from evox_git.text.error_text import extract_headline

# Backticks, and the period after the last word. In `git add .` the period is an argument.
_FORMATTING = re.compile(r"`|(?<=[^\s./])\.\s*\Z")


def compute_text_key(fields: Mapping[str, object]) -> str:
    """Hash the advice in a gene's `fields`: its fix, and its error's headline or else its summary.

    Unlike the text digest, the key survives a change of formatting, stack frames, signals, scope or
    `supersedes`.
    """
    error = fields.get("error")
    problem = extract_headline(str(error)) if error else fields.get("summary", "")
    return _hash_advice(problem, fields.get("fix", ""))


def compute_alias_keys(fields: Mapping[str, Any]) -> set[str]:
    """Return the text keys of the genes that repeat the gene `fields` for one of its problems.

    The problems are its error, each variant of the error, and its summary.
    """
    variants = map(extract_headline, fields.get("error_variants", ()))
    keys = {_hash_advice(problem, fields["fix"]) for problem in (fields["summary"], *variants)}
    return keys | {compute_text_key(fields)}


def _hash_advice(problem: object, fix: object) -> str:
    texts = {"problem": str(problem), "fix": str(fix)}
    return compute_digest(
        {name: " ".join(_FORMATTING.sub("", text).split()) for name, text in texts.items()}
    )


def compute_supersession_id(gene_id: str, approval_id: str) -> str:
    """Return the id of the withdrawal of `gene_id` by a successor's approval `approval_id`."""
    return compute_digest({"superseded": gene_id, "approval": approval_id})
