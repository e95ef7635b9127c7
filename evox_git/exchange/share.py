"""Send genes, skills and ledger entries to a pool as one pull request."""

import textwrap
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, NotRequired, TypedDict

from evox_git import home
from evox_git.errors import GuardError, NotFoundError
from evox_git.exchange.fetch import FetchResult, fetch_pool
from evox_git.exchange.outgoing import CommitAuthor, OutgoingFilter, load_private_terms
from evox_git.exchange.pull_requests import PullRequestTarget
from evox_git.exchange.share_branches import ShareBranches
from evox_git.exchange.share_marks import mark_destination
from evox_git.exchange.share_selection import (
    OutgoingGeneSummary,
    RefusedShare,
    SharedGene,
    ShareSelection,
)
from evox_git.exchange.share_target import ShareTarget
from evox_git.files import acquire_lock
from evox_git.index.builder import refresh_index
from evox_git.index.gene_lookup import find_verified_gene_id
from evox_git.index.pool_index import PoolIndex
from evox_git.index.pool_set import PoolSet
from evox_git.pool import locations
from evox_git.pool.change import Change
from evox_git.pool.fold import GeneState
from evox_git.pool.locations import PoolKind, PoolLocation
from evox_git.records.base import RecordFields
from evox_git.records.verbs import Permission
from evox_git.store import identity

_MAX_LISTED_ITEMS = 100


class SharedSkill(TypedDict):
    """A skill, or a candidate, lesson or withdrawal of the skill `name`."""

    kind: str
    name: str
    summary: str


# Adds skills to a change, given the target's index, the sent ids and the check for private terms.
type SkillAdder = Callable[
    [PoolIndex, Change, Collection[str], Callable[[str], str | None]],
    tuple[list[SharedSkill], list[RefusedShare]],
]


class ShareRequest(NamedTuple):
    """What to send. `gene_prefixes` is None for all shareable genes."""

    gene_prefixes: Sequence[str] | None
    add_skills: SkillAdder | None
    include_sessions: bool
    push_to: str | None
    dry_run: bool


class UnmergedBranch(TypedDict):
    """An earlier share branch, and the URL that opens its pull request."""

    branch: str
    url: str | None


class ShareResult(TypedDict):
    """What was sent, or would be in a dry run. `entries` has the number of entries by verb."""

    pool: str
    genes: list[SharedGene]
    skills: list[SharedSkill]
    entries: dict[str, int]
    refused: list[RefusedShare]
    # Unless genes were sent: the approved genes that are private or have no destination.
    withheld: list[OutgoingGeneSummary]
    warnings: list[str]
    waiting: list[UnmergedBranch]
    # None if nothing was pushed.
    branch: str | None
    url: str | None
    author: NotRequired[str]
    commit: NotRequired[str]
    # Whether `url` is an open pull request, as opposed to the page that opens one.
    opened: NotRequired[bool]
    # In a dry run: each entry, and the text of each file of a skill (None if it is deleted).
    ledger: NotRequired[list[RecordFields]]
    files: NotRequired[dict[str, str | None]]


@contextmanager
def lock_and_fetch(target: PoolLocation) -> Iterator[FetchResult]:
    """Exclude concurrent shares, and fetch `target`."""
    home.create_home()
    with acquire_lock(home.get_data_path("share.lock")):
        yield fetch_pool(target, locations.get_remote_url(target))


def share_with_pool(
    pools: PoolSet, target: ShareTarget, base_branch: str, request: ShareRequest
) -> ShareResult:
    """Push one branch with what `request` selects and `target` and earlier branches lack.

    `base_branch` is the default branch of `target`. Call this inside `lock_and_fetch`.
    """
    base = pools.get_index(target.location)
    if not base.pool_id:
        raise NotFoundError(
            f"The default branch of {target.location.name} contains no pool.",
            "Push the commit that creates the pool first.",
        )
    gene_ids = [find_verified_gene_id(pools, prefix) for prefix in request.gene_prefixes or ()]
    share = _Share(pools, base, base_branch, request)
    share.select_items(gene_ids, target.is_default)
    if request.dry_run:
        share.add_preview()
        return share.result

    share.push_branch()
    refused_ids = {gene["id"] for gene in share.result["refused"]}
    sent_ids = [gene.get("copy_of", gene["id"]) for gene in share.result["genes"]]
    # The text keys let the pool withdraw that text after the personal copy is gone.
    text_keys = [pools.get_text_key(gene_id) for gene_id in sent_ids]
    pools.withdrawal_log.add_shared_genes(base.pool_id, [*sent_ids, *filter(None, text_keys)])
    pools.withdrawal_log.add_aliases(
        (gene["copy_of"], gene["id"]) for gene in share.result["genes"] if "copy_of" in gene
    )
    marked_ids = {*gene_ids, *(gene_id for gene_id in sent_ids if _is_personal(pools, gene_id))}
    mark_destination(pools, marked_ids - refused_ids, base.pool_id)
    return share.result


def _is_personal(pools: PoolSet, gene_id: str) -> bool:
    indexes = pools.find_containing_pools(gene_id)
    return any(index.location.kind == PoolKind.PERSONAL for index in indexes)


def _require_states(pools: PoolSet, gene_ids: list[str], states: Collection[GeneState]) -> None:
    for gene_id in gene_ids:
        state = pools.get_state(gene_id)
        if state not in states:
            raise GuardError(
                f"Gene {gene_id[:12]} is {state}, and only approved genes can be shared.",
                f"See `evox show {gene_id[:12]}`.",
            )


class _Share:
    """One change for `base`, the index of `base_branch`, and the `result` that describes it."""

    def __init__(
        self, pools: PoolSet, base: PoolIndex, base_branch: str, request: ShareRequest
    ) -> None:
        signer = identity.load_or_create_signer()
        self._pools = pools
        self._base = base
        self._request = request
        self._change = Change(refresh_index(base), base, signer)
        self._change.require_permission(Permission.CONTRIBUTE)
        self._outgoing = OutgoingFilter(self._change.trust, load_private_terms(pools), signer)
        assert base.indexed_commit  # the branch exists, because it contains a pool
        self._target = PullRequestTarget(
            base.location.open_repository(), base_branch, base.indexed_commit, request.push_to
        )
        self._branches = ShareBranches(self._target, signer.key)
        ids_by_branch = self._branches.fetch_unmerged_ids(self._change.trust)
        self._sent_ids: set[str] = set().union(*ids_by_branch.values())
        self._selection = ShareSelection(pools, base, self._change, self._sent_ids, self._outgoing)
        self.result: ShareResult = {
            "pool": base.location.name,
            "genes": self._selection.genes,
            "skills": [],
            "entries": {},
            "refused": self._selection.refused,
            "withheld": [],
            "warnings": self._selection.warnings,
            "waiting": [
                {"branch": branch, "url": self._target.build_url(branch)}
                for branch in ids_by_branch
            ],
            "branch": None,
            "url": None,
        }

    @property
    def _is_empty(self) -> bool:
        return not (self._change.files or self._change.entries)

    def select_items(self, gene_ids: list[str], is_default: bool) -> None:
        """Fill the change with `gene_ids`, or with all that is shareable, and with the skills."""
        request, change = self._request, self._change
        _require_states(self._pools, gene_ids, self._selection.sendable_states)
        if gene_ids or request.gene_prefixes is None:
            self._selection.add_genes_and_entries(gene_ids, is_default)
        if request.include_sessions:
            self._selection.add_closed_sessions()
        if request.add_skills:
            self.result["skills"], refused_skills = request.add_skills(
                self._base, change, self._sent_ids, self._outgoing.find_refusal_reason
            )
            self.result["refused"] += refused_skills
        self._outgoing.require_clean_change(change)
        self.result["entries"] = dict(Counter(entry["verb"] for entry in change.entries))
        if request.gene_prefixes is None and not (self.result["genes"] and is_default):
            self.result["withheld"] = self._selection.list_withheld_genes()

    def add_preview(self) -> None:
        """Add everything that would leave the machine to `result`."""
        for gene in self.result["genes"]:
            gene["fields"] = self._selection.fields_by_id[gene["id"]]
        self.result["ledger"] = self._change.entries
        self.result["files"] = {
            path: None if content is None else content.decode(errors="backslashreplace")
            for path, content in self._change.files.items()
            if not path.startswith("genes/")
        }
        if not self._is_empty:
            self.result["author"] = self._select_author().label

    def push_branch(self) -> None:
        """Push the change, unless it is empty, and open its pull request if `gh` can."""
        if self._is_empty:
            return
        result, change = self.result, self._change
        skill_count = len({skill["name"] for skill in result["skills"]})
        skills = f", {skill_count} skill(s)" if skill_count else ""
        change.title = (
            f"Share {len(result['genes'])} gene(s){skills} and {len(change.entries)} ledger entries"
        )
        author = self._select_author()
        branch, result["commit"] = self._branches.push_change(change, author.environment)
        pull_request = self._target.open_pull_request(
            branch, change.title, _format_pull_request_body(result)
        )
        result["author"] = author.label
        result["branch"] = branch
        result["url"] = pull_request.url or self._target.build_url(branch)
        result["opened"] = pull_request.url is not None
        if pull_request.error:
            result["warnings"].append(pull_request.error)

    def _select_author(self) -> CommitAuthor:
        return self._outgoing.select_author(self._target.repository, self._target.base_commit)


def _format_pull_request_body(result: ShareResult) -> str:
    items = [f"{gene['id'][:12]}  {gene['summary']}" for gene in result["genes"]]
    items += [f"{item['kind']} {item['name']}: {item['summary']}" for item in result["skills"]]
    lines = [" ".join(item.splitlines()) for item in items[:_MAX_LISTED_ITEMS]]
    if len(items) > _MAX_LISTED_ITEMS:
        lines.append(f"and {len(items) - _MAX_LISTED_ITEMS} more")
    lines += [f"{count} x {verb}" for verb, count in sorted(result["entries"].items())]
    # An indented code block has no closing fence, so a summary cannot inject markup or a mention.
    listing = textwrap.indent("\n".join(lines), "    ")
    return f"Sent with `evox share`. The check's summary shows each gene in full.\n\n{listing}\n"
