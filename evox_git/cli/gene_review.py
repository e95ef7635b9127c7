"""Format what a reviewer should know about a gene."""

from evox_git.recall.review import GeneReview


def format_review(review: GeneReview) -> list[str]:
    """Return the lines for `review`; none for a gene about which there is nothing to say."""
    short_id = review["id"][:12]
    lines = []
    if review["scope"]:
        lines.append(f"Applies to {review['scope']}.")
    if review["triggers"]:
        lines.append(f"Triggered by {review['triggers']}.")
    if review["stale"]:
        lines.append(f"Stale: this checkout lacks {', '.join(review['stale'])}.")
    if review["diff"]:
        lines.append("Changes since the gene that it supersedes:")
        lines += (f"  {line}" for line in review["diff"])
    for gene in review["duplicates"]:
        lines.append(f"Duplicates {gene['id'][:12]} ({gene['state']}): {gene['summary']}")
        lines.append(f"  To keep one gene: evox merge {gene['id'][:12]} {short_id}")
    return lines + format_breadth(review)


def format_breadth(review: GeneReview) -> list[str]:
    """Return the lines that list the other errors that the gene in `review` matches."""
    matches = [f"  journal: {error}" for error in review["other_errors"]]
    matches += (f"  gene {gene['id'][:12]}: {gene['summary']}" for gene in review["other_genes"])
    lines = ["It also matches these other errors:", *matches] if matches else []
    if review["is_too_broad"]:
        lines.append("The gene is too broad. Narrow its signals or triggers with `evox amend`.")
    return lines
