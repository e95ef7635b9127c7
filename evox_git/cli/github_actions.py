"""Output for GitHub Actions: annotations, step outputs and the step summary."""

import os
from collections.abc import Sequence

from evox_git.cli.reply import escape_control_characters
from evox_git.cli.review_summary import (
    MAX_SUMMARY_BYTES,
    render_code_block,
    render_code_span,
    render_markdown,
)
from evox_git.recall.results import RecalledGene
from evox_git.verification.branches import ChangeResult

# GitHub shows only this many annotations of a level for each step.
_MAX_ANNOTATIONS = 10
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def format_annotations(result: ChangeResult) -> list[str]:
    """Format each warning and finding of `result` as a workflow command.

    Each command is a single line, so a contributor's text cannot start another command.
    """
    lines = [format_command("warning", warning, title="evox") for warning in result["warnings"]]
    for finding in result["findings"]:
        message = finding["message"]
        location = {}
        if finding["path"]:
            location = {"file": finding["path"], "line": str(finding["line"])}
            # The job log shows only the message, so it repeats the location.
            message = f"{finding['path']}:{finding['line']}: {message}"
        title = f"{finding['gate']}/{finding['rule']}"
        lines.append(format_command(finding["level"], message, **location, title=title))
    return lines


def write_job_outputs(result: ChangeResult) -> None:
    """Write the step outputs and the step summary for `result`."""
    change = result["change"]
    levels = [finding["level"] for finding in result["findings"]]
    outputs = {
        "ok": "true" if result["ok"] else "false",
        "base": result["base"] or "",
        "errors": levels.count("error"),
        "warnings": levels.count("warning"),
        "genes": len(change["genes"]),
        "pending": len(change["pending"]),
        "trust-changed": "true" if change["links"] or change["rulings"] else "false",
    }
    output_lines = "".join(f"{name}={value}\n" for name, value in outputs.items())
    _append_to_job_file("GITHUB_OUTPUT", output_lines)
    _append_to_job_file("GITHUB_STEP_SUMMARY", render_markdown(result))


def format_fix_annotations(genes: Sequence[RecalledGene]) -> list[str]:
    """Format `genes` as notices. If there are too many, the last notice counts the others."""
    shown_count = len(genes) if len(genes) <= _MAX_ANNOTATIONS else _MAX_ANNOTATIONS - 1
    lines = [
        format_command("notice", _format_advice(gene), title=f"Known fix: {gene['summary']}")
        for gene in genes[:shown_count]
    ]
    if omitted_count := len(genes) - shown_count:
        message = f"The step summary has {omitted_count} more known fixes."
        lines.append(format_command("notice", message, title="evox"))
    return [escape_control_characters(line) for line in lines]


def write_recall_outputs(genes: Sequence[RecalledGene]) -> None:
    """Write the step outputs and, unless `genes` is empty, the step summary."""
    _append_to_job_file("GITHUB_OUTPUT", f"fixes={len(genes)}\n")
    if not genes:
        return
    summary = "## Known fixes for this failure\n"
    for index, gene in enumerate(genes):
        section = (
            f"\n### {render_code_span(gene['summary'])}\n\n"
            f"{render_code_block(_format_advice(gene))}\n\n"
            f"Gene `{gene['id'][:12]}`, by {render_code_span(gene['author'])}.\n"
        )
        if len((summary + section).encode()) > MAX_SUMMARY_BYTES:
            summary += f"\n{len(genes) - index} more fixes exceed the summary's size limit.\n"
            break
        summary += section
    _append_to_job_file("GITHUB_STEP_SUMMARY", summary)


def _format_advice(gene: RecalledGene) -> str:
    advice = {"Fix": gene["fix"], "Avoid": gene["avoid"]}
    return "\n".join(f"{label}: {text}" for label, text in advice.items() if text)


def format_command(level: str, message: str, **properties: str) -> str:
    """Return the workflow command for an annotation of `level`, as one line."""
    pairs = (f"{name}={value.translate(_PROPERTY_ESCAPES)}" for name, value in properties.items())
    return f"::{level} {','.join(pairs)}::{message.translate(_MESSAGE_ESCAPES)}"


def _append_to_job_file(variable: str, text: str) -> None:
    """Append `text` to the file that the environment variable `variable` names, if it is set."""
    if path := os.environ.get(variable):
        with open(path, "a", encoding="utf-8", errors="replace", newline="\n") as file:
            file.write(text)
