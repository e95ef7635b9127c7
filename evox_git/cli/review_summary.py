"""The Markdown summary of a change, for its reviewer.

Text from a contributor appears only in code spans and code blocks, so it cannot inject markup.
"""

import json
import re
from collections.abc import Iterator, Mapping

from evox_git.cli.reply import escape_control_characters, format_count, format_findings
from evox_git.pool.fold import DECISION_STATES, GeneState
from evox_git.verification.branches import ChangeResult
from evox_git.verification.candidate_summary import format_candidate_change
from evox_git.verification.change_summary import (
    AddedGeneSummary,
    ChangeSummary,
    DecisionSummary,
    GeneSummary,
    LinkSummary,
    RulingSummary,
    SignerSummary,
)

# GitHub discards a step summary of over 1 MiB.
MAX_SUMMARY_BYTES = 1_000_000
_MAX_LIST_LENGTH = 200
_BLOCK_SEPARATOR = "\n\n"
_APPROVERS_BY_POLICY = {
    "member": "Any member",
    "peer": "A member other than the author",
    "maintainer": "A maintainer",
}


def render_markdown(result: ChangeResult) -> str:
    """Render `result` as Markdown, truncated to about MAX_SUMMARY_BYTES."""
    blocks = []
    size = 0
    for block in map(escape_control_characters, _render_blocks(result)):
        size += len(block.encode(errors="replace")) + len(_BLOCK_SEPARATOR)
        if size > MAX_SUMMARY_BYTES:
            blocks.append("**This summary is truncated.** Read the rest in the diff.")
            break
        blocks.append(block)
    return _BLOCK_SEPARATOR.join(blocks) + "\n"


def format_change_counts(change: ChangeSummary) -> str:
    """Describe the number of each kind of item in `change`, and name its stale genes."""
    counts = {
        "gene": len(change["genes"]),
        "decision": len(change["decisions"]),
        "trust change": len(change["links"]) + len(change["rulings"]),
        "session or feedback record": sum(change["feedback"].values()),
        "other file": len(change["other_files"]),
    }
    items = [format_count(count, noun) for noun, count in counts.items() if count]
    text = f"It contains {', '.join(items)}." if items else "It has no pool changes."
    if stale_ids := [gene["id"][:12] for gene in change["stale_genes"][:_MAX_LIST_LENGTH]]:
        text += f" These genes become stale, as it removes their files: {', '.join(stale_ids)}."
    return text


def format_approve_command(gene_ids: list[str]) -> str:
    """Return the command line that approves `gene_ids`."""
    short_ids = [gene_id[:12] for gene_id in gene_ids[:_MAX_LIST_LENGTH]]
    return " ".join(["evox", "approve", *short_ids])


def _render_blocks(result: ChangeResult) -> Iterator[str]:
    """Yield the Markdown blocks in order of importance, because the end may be truncated."""
    change = result["change"]
    yield f"## evox: this change {'passes' if result['ok'] else 'fails'}"
    yield format_change_counts(change)
    for warning in result["warnings"]:
        yield f"**Warning:** {warning}"
    if result["findings"]:
        yield "### Findings"
        yield render_code_block(_join_truncated(format_findings(result["findings"])))
    if change["links"] or change["rulings"]:
        yield "### Trust changes"
        yield from map(_render_link, change["links"])
        yield from map(_render_ruling, change["rulings"])
    yield from _render_unapproved_genes(change)
    yield from _render_stale_genes(change)
    if change["other_files"]:
        yield "### Other files"
        yield "Skills, CI files and the checker determine what runs. Read their diff."
        yield render_code_block(_join_truncated(change["other_files"]))
    if change["decisions"]:
        yield "### Decisions"
        added_ids = {gene["id"] for gene in change["genes"]}
        for decision in change["decisions"]:
            yield _render_decision(decision, added_ids)
    if change["genes"]:
        yield "### Added genes"
        yield from map(_render_added_gene, change["genes"])
    if change["candidates"]:
        yield "### Skill candidates"
        for candidate in change["candidates"]:
            yield render_code_block(format_candidate_change(candidate))
    if change["feedback"]:
        yield "### Other ledger entries"
        yield ", ".join(f"{count:,} {verb}" for verb, count in sorted(change["feedback"].items()))


def _join_truncated(lines: list[str]) -> str:
    omitted_count = len(lines) - _MAX_LIST_LENGTH
    if omitted_count > 0:
        lines = [*lines[:_MAX_LIST_LENGTH], f"... and {omitted_count:,} more"]
    return "\n".join(lines)


def _render_unapproved_genes(change: ChangeSummary) -> Iterator[str]:
    genes = [gene for gene in change["genes"] if gene["state"] != GeneState.APPROVED]
    if not genes:
        return
    yield "### Genes that will not be recalled"
    yield _join_truncated([f"- {_render_gene_title(gene)} is {gene['state']}." for gene in genes])
    if change["pending"]:
        approvers = _APPROVERS_BY_POLICY[change["approvers"]]
        yield f"{approvers} can approve the pending genes, before or after the merge:"
        yield render_code_block(format_approve_command(change["pending"]))


def _render_stale_genes(change: ChangeSummary) -> Iterator[str]:
    if not change["stale_genes"]:
        return
    yield "### Genes that become stale"
    yield "Their fixes name files that this change moves or deletes. Amend or quarantine them."
    yield _join_truncated(
        [
            f"- `{gene['id'][:12]}` {render_code_span(gene['summary'])} names "
            f"{', '.join(map(render_code_span, gene['paths']))}."
            for gene in change["stale_genes"]
        ]
    )


def _render_added_gene(gene: AddedGeneSummary) -> str:
    blocks = [
        f"#### {_render_gene_title(gene)}",
        f"Signed by {_render_signer(gene)}; {gene['state']} after the merge.",
    ]
    for old_gene in gene["replaces"]:
        title = _render_gene_title(old_gene)
        blocks.append(f"It supersedes {title}, signed by {_render_signer(old_gene)}.")
    if gene["diff"]:
        blocks.append(render_code_block("\n".join(gene["diff"]), language="diff"))
    for duplicate in gene["duplicates"]:
        command = f"evox merge {duplicate['id'][:12]} {gene['id'][:12]}"
        blocks.append(f"It **duplicates** {_render_gene_title(duplicate)}. See `{command}`.")
    blocks.append(_render_fields(gene["text"]))
    return _BLOCK_SEPARATOR.join(blocks)


def _render_decision(decision: DecisionSummary, added_ids: set[str]) -> str:
    gene = decision["gene"]
    subject = _render_gene_title(gene) if gene else render_code_span(decision["subject"])
    if not gene and decision["verb"] in DECISION_STATES:
        subject += ", which is not in the pool; the decision applies if the gene is added later"
    blocks = [f"**{decision['verb']}** by {_render_signer(decision)}: {subject}"]
    if decision["payload"]:
        blocks.append(_render_fields(decision["payload"]))
    if gene and gene["id"] not in added_ids:  # The diff does not show the text of a merged gene.
        blocks.append(_render_fields(gene["text"]))
    return _BLOCK_SEPARATOR.join(blocks)


def _render_link(link: LinkSummary) -> str:
    actions = []
    if link["founds"]:
        actions.append("**creates the pool**")
    if added := link.get("add"):
        member, key = render_code_span(added["member"]), render_code_span(added["key"])
        actions.append(f"enrols {member} as **{added['role']}**, with {key}")
    if removed := link.get("remove"):
        members = ", ".join(map(render_code_span, removed["members"]))
        actions.append(f"**removes** {format_count(len(removed['keys']), 'key')} of {members}")
        if timestamp := removed.get("compromised_since"):
            actions.append(f"marks them **compromised** since {timestamp}")
    if link["standing"]:
        actions.append(f"keeps {format_count(link['standing'], 'record')} valid")
    ending = "."
    if policy := link.get("policy"):
        actions.append("sets the **policy**")
        ending = f":{_BLOCK_SEPARATOR}{_render_fields(policy)}"
    return f"{_render_signer(link)} {'; '.join(actions)}{ending}"


def _render_ruling(ruling: RulingSummary) -> str:
    rule = ruling["rule"]
    action = f"**waives** {render_code_span(rule)} for" if rule else "**purges**"
    reason = render_code_span(ruling["reason"])
    return f"{_render_signer(ruling)} {action} `{ruling['subject'][:12]}`: {reason}"


def _render_gene_title(gene: GeneSummary) -> str:
    return f"`{gene['id'][:12]}` {render_code_span(str(gene['text']['summary']))}"


def _render_signer(record: SignerSummary) -> str:
    name = render_code_span(record["signer"]) if record["signer"] else "**a non-member**"
    return f"{name} (key `...{record['key'][-8:]}`)"


def _render_fields(fields: Mapping[str, object]) -> str:
    """Render the non-empty `fields`, indenting continuation lines so none can imitate a field."""
    lines = []
    for name, value in fields.items():
        if value:
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            lines.append(f"{name}: {text}".replace("\n", "\n    "))
    return render_code_block("\n".join(lines))


def _build_fence(text: str, min_length: int) -> str:
    """Return a run of backticks that is longer than any in `text`."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(min_length, longest_run + 1)


def render_code_span(text: str) -> str:
    fence = _build_fence(text, min_length=1)
    return f"{fence} {' '.join(text.split())} {fence}"


def render_code_block(text: str, language: str = "text") -> str:
    fence = _build_fence(text, min_length=3)
    return f"{fence}{language}\n{text}\n{fence}"
