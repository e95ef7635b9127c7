"""What a reviewer should know about a gene before approving it."""

from collections.abc import Iterator
from itertools import islice
from typing import TypedDict

from evox_git.index import postings
from evox_git.index.pool_set import PoolSet
from evox_git.journal.event_log import JournalEventKind, read_events
from evox_git.recall.exclusions import is_excluded
from evox_git.recall.maintenance import is_current_gene
from evox_git.recall.ranking import QueryKind, is_match, parse_query
from evox_git.records.gene_diff import diff_genes
from evox_git.records.gene_fields import GeneFields
from evox_git.scope.description import describe_scope, describe_triggers
from evox_git.scope.project import Project
from evox_git.text.derivation import derive_fields
from evox_git.text.duplicates import is_duplicate
from evox_git.text.error_text import compute_fingerprint
from evox_git.text.gene_features import GeneFeatures
from evox_git.text.line import Line

# A gene is too broad if it matches this many errors that are not its own.
MIN_BROAD_MATCHES = 2
# The share of their fixed terms from which two lines are the same message.
_MIN_SHARED_TERMS = 0.7
_MAX_JOURNAL_ERRORS = 1000
_MAX_LISTED_MATCHES = 10


class RelatedGene(TypedDict):
    id: str
    summary: str
    state: str


class GeneReview(TypedDict):
    """`other_errors`, from the journal, and `other_genes` are other pitfalls that it matches."""

    id: str
    scope: str
    triggers: str
    stale: list[str]
    duplicates: list[RelatedGene]
    # The changes since the latest gene that it supersedes.
    diff: list[str]
    other_errors: list[str]
    other_genes: list[RelatedGene]
    is_too_broad: bool


def review_gene(pools: PoolSet, gene_id: str, cwd: str | None = None) -> GeneReview:
    """Return the scope, duplicates, changes and breadth of `gene_id`, as seen from `cwd`."""
    fields = pools.get_gene_fields(gene_id)
    project = Project(cwd)
    wordings = postings.list_wordings(fields)
    neighbors = _find_neighbors(pools, gene_id, fields)
    duplicate_ids = [
        other_id
        for other_id, other in neighbors.items()
        if any(is_duplicate(wording, other) for wording in wordings)
    ]
    matched_ids = [
        other_id
        for other_id, other in neighbors.items()
        if _matches_error(fields, wordings, other.fields.get("error", ""))
        and other.fields["fix"] != fields["fix"]
        and _is_other_message(wordings, other)
    ]
    journal_matches = list(islice(_find_journal_matches(fields, wordings), _MAX_LISTED_MATCHES))
    distinct_matches: list[GeneFeatures] = []
    for match in (*journal_matches, *map(neighbors.__getitem__, matched_ids)):
        if _is_other_message(distinct_matches, match):
            distinct_matches.append(match)
    globs = fields.get("triggers", {}).get("paths", ())
    matches_every_path = any(not glob.strip("*/.") for glob in globs)
    return {
        "id": gene_id,
        "scope": describe_scope(fields, project),
        "triggers": describe_triggers(fields),
        "stale": project.list_missing_references(fields),
        "duplicates": [_describe_related(pools, other_id) for other_id in duplicate_ids],
        "diff": _diff_with_predecessor(pools, fields),
        "other_errors": [match.fields["summary"] for match in journal_matches],
        "other_genes": [_describe_related(pools, other_id) for other_id in matched_ids],
        "is_too_broad": matches_every_path or len(distinct_matches) >= MIN_BROAD_MATCHES,
    }


def _find_neighbors(pools: PoolSet, gene_id: str, fields: GeneFields) -> dict[str, GeneFeatures]:
    """Return the current genes that are most like `gene_id`, except its own versions."""
    version_ids = {gene_id, *fields.get("supersedes", ())}
    return postings.find_candidates(
        [index.db for index in pools.indexes],
        dict.fromkeys(postings.extract_posting_terms(fields), 1.0),
        lambda other_id: other_id not in version_ids and is_current_gene(pools, other_id),
        min_score_ratio=0,
    )


def _find_journal_matches(
    fields: GeneFields, wordings: list[GeneFeatures]
) -> Iterator[GeneFeatures]:
    """Yield each recent error with a new message that the gene matches, as a derived gene."""
    events = read_events(JournalEventKind.ERROR, newest_first=True)
    fingerprints = set()
    known_wordings = list(wordings)
    for error in dict.fromkeys(e.get("text", "") for e in islice(events, _MAX_JOURNAL_ERRORS)):
        fingerprint = compute_fingerprint(error)
        if fingerprint in fingerprints:
            continue
        fingerprints.add(fingerprint)
        if _matches_error(fields, wordings, error):
            derived = derive_fields(error)
            other_fields = {"summary": derived.summary, "signals": derived.signals, "error": error}
            other = GeneFeatures(other_fields)
            if _is_other_message(known_wordings, other):
                known_wordings.append(other)
                yield other


def _is_other_message(genes: list[GeneFeatures], other: GeneFeatures) -> bool:
    """Return whether the main error line of `other` is not an error line of one of `genes`."""
    own_lines = [line for gene in genes for line in gene.error_lines]
    return not any(_is_same_message(a, b) for a in other.key_lines[:1] for b in own_lines)


def _is_same_message(first: Line, second: Line) -> bool:
    if first.is_generic and first.quoted_names != second.quoted_names:
        return False
    shared_count = len(first.fixed_terms & second.fixed_terms)
    return shared_count >= _MIN_SHARED_TERMS * len(first.fixed_terms | second.fixed_terms)


def _matches_error(fields: GeneFields, wordings: list[GeneFeatures], error: str) -> bool:
    if not error.strip():
        return False
    query = parse_query(error, QueryKind.ERROR)
    is_matched = any(is_match(wording, query) for wording in wordings)
    return is_matched and not is_excluded(fields, fields.get("excluded_errors", []), error)


def _diff_with_predecessor(pools: PoolSet, fields: GeneFields) -> list[str]:
    stored_ids = filter(pools.find_containing_pools, fields.get("supersedes", ()))
    predecessors = [pools.get_gene_fields(gene_id) for gene_id in stored_ids]
    latest = max(predecessors, key=lambda gene: gene.get("created", ""), default=None)
    return diff_genes(latest, fields) if latest else []


def _describe_related(pools: PoolSet, gene_id: str) -> RelatedGene:
    summary = pools.get_gene_fields(gene_id)["summary"]
    return {"id": gene_id, "summary": summary, "state": pools.get_state(gene_id)}
