"""Build a personal or team report from the usage of its scope and the feedback on its genes."""

from collections.abc import Iterable, Mapping

from evox_git.index.inventory import map_genes_to_pools
from evox_git.index.pool_set import PoolSet
from evox_git.pool.fold import SignedEntry
from evox_git.pool.locations import PoolKind
from evox_git.records.verbs import Verb
from evox_git.reports.attention import list_attention
from evox_git.reports.effect.estimate import Effect
from evox_git.reports.feedback import (
    GeneFeedback,
    GeneReportRow,
    list_confirmed_genes,
    list_negated_genes,
    summarize_by_gene,
)
from evox_git.reports.period import Period
from evox_git.reports.personal import measure_personal_usage
from evox_git.reports.rates import compute_rate
from evox_git.reports.results import MAX_ROWS, Report, ReportScope, SavedReport
from evox_git.reports.team import measure_team_usage

_PAGE_FIELDS = ("summary", "avoid", "fix", "error", "context", "signals", "tool", "created")


def build_report(
    pools: PoolSet,
    period: Period,
    scope: ReportScope,
    html_path: str | None,
    effect: Effect,
    cwd: str | None,
) -> Report:
    """Return the report on `pools` for `period`, and write it as a page to `html_path` if given."""
    pools.refresh_edited_files()
    entries = pools.find_entries(Verb.HIT, Verb.NEGATE)
    if scope == ReportScope.TEAM:
        usage = measure_team_usage(pools, period)
    else:
        usage = measure_personal_usage(pools, period)
        entries = _select_user_entries(pools, entries)
    if recurrence := usage["recurrence"]:
        recurrence["genes"] = _select_top_rows(pools, recurrence["genes"])
    feedback = summarize_by_gene(entries)
    negated_genes = list_negated_genes(feedback.values())
    hit_count = usage["activity"]["hits"]
    total = hit_count + usage["activity"]["negations"]
    report: Report = {
        **usage,
        "days": period.days,
        "from": str(period.first_day),
        "to": str(period.last_day),
        "effect": effect,
        "attention": list_attention(pools, negated_genes, cwd),
        "feedback": {"hits": hit_count, "given": total, "rate": compute_rate(hit_count, total)},
        "confirmed": _select_top_rows(pools, list_confirmed_genes(feedback.values())),
        "negated": _select_top_rows(pools, negated_genes),
        "warnings": usage["warnings"] + pools.list_warnings(),
    }
    if html_path is None:
        return report
    # Imported on demand: Jinja is slow to load, and a text report does not need it.
    from evox_git.reports.page.rendering import write_page

    write_page(html_path, report, _list_page_genes(pools, feedback))
    return SavedReport(**report, html=html_path)


def _select_user_entries(pools: PoolSet, entries: list[SignedEntry]) -> list[SignedEntry]:
    """Return the `entries` that the user signed."""
    if not entries:
        return []
    # The personal pool also lists earlier keys, and reading it avoids loading the signing code.
    personal = next(
        (index for index in pools.indexes if index.location.kind == PoolKind.PERSONAL), None
    )
    if personal:
        signers = {entry.signer for entry in entries}
        user_keys = {key for key in signers if personal.get_member_name(key)}
        return [entry for entry in entries if entry.signer in user_keys]
    from evox_git.store.identity import load_existing_signer

    signer = load_existing_signer()
    return [entry for entry in entries if signer and entry.signer == signer.key]


def _select_top_rows[Row: GeneReportRow](pools: PoolSet, rows: Iterable[Row]) -> list[Row]:
    """Return the first `rows` whose genes are in `pools`, adding each gene's summary and state."""
    top_rows: list[Row] = []
    for row in rows:
        if len(top_rows) == MAX_ROWS:
            break
        if pools.find_containing_pools(row["id"]):
            row["summary"] = pools.get_gene_fields(row["id"])["summary"]
            row["state"] = pools.get_state(row["id"])
            top_rows.append(row)
    return top_rows


def _list_page_genes(
    pools: PoolSet, feedback: Mapping[str, GeneFeedback]
) -> list[dict[str, object]]:
    """Return the data of the page's searchable gene list."""
    genes: list[dict[str, object]] = []
    for gene_id, index in map_genes_to_pools(pools).items():
        fields: Mapping[str, object] = index.get_gene_fields(gene_id) or {}
        gene_feedback = feedback.get(gene_id)
        genes.append(
            {
                "id": gene_id,
                "state": pools.get_state(gene_id),
                "pool": index.location.name,
                **{name: value for name, value in fields.items() if name in _PAGE_FIELDS},
                "hits": gene_feedback["hits"] if gene_feedback else 0,
                "negations": gene_feedback["negations"] if gene_feedback else 0,
            }
        )
    return genes
