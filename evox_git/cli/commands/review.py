"""`evox review`: edit, approve or quarantine each pending gene, and share the approved ones."""

import subprocess
from argparse import ArgumentParser, Namespace
from enum import StrEnum

from evox_git.api.decisions import approve, quarantine
from evox_git.api.evidence import get_evidence
from evox_git.api.gene_review import get_review
from evox_git.api.genes import list_genes, show
from evox_git.api.joining import list_join_requests
from evox_git.api.review import amend_from_draft, list_destination_names, open_gene_draft
from evox_git.api.sharing import share
from evox_git.cli import options
from evox_git.cli.commands.share import build_reply
from evox_git.cli.commands.show import format_field, format_gene_fields
from evox_git.cli.event_rows import format_event_row
from evox_git.cli.gene_review import format_review
from evox_git.cli.reply import Reply
from evox_git.cli.tables import format_table
from evox_git.errors import EvoxError, GuardError, InputError, NotFoundError, TrustError, UsageError
from evox_git.exchange.share_target import format_share_command
from evox_git.git.process import find_git_executable
from evox_git.pool.fold import GeneState
from evox_git.pool.locations import PERSONAL

_MAX_EVIDENCE_EVENTS = 3


class _Outcome(StrEnum):
    APPROVED = "approved"
    QUARANTINED = "quarantined"
    SKIPPED = "skipped"


def configure_parser(parser: ArgumentParser) -> None:
    options.add_pool_option(parser)


def run_command(args: Namespace) -> Reply:
    if not options.is_interactive():
        raise UsageError(
            "`evox review` requires a terminal.",
            "Use `evox list --state pending` and `evox approve`.",
        )
    _print_join_requests(args.pool)
    review = _InteractiveReview(args.pool)
    pending_genes = list_genes(state=GeneState.PENDING, pool=args.pool)["genes"]
    if not pending_genes:
        return Reply(review.ids_by_outcome, "No gene is pending.")
    for number, gene in enumerate(pending_genes, 1):
        if not review.prompt_for_decision(gene["id"], f"{number} of {len(pending_genes)}"):
            break
    counts = [f"{len(gene_ids)} {name}" for name, gene_ids in review.ids_by_outcome.items()]
    summary = f"{', '.join(counts)}."
    if not review.ids_to_share:
        return Reply(review.ids_by_outcome, summary)
    reply = _share_genes(review.ids_to_share, review.destinations)
    data = {
        **review.ids_by_outcome,
        "share": reply.data,
        "warnings": reply.data.get("warnings", []),
    }
    return Reply(data, f"{summary}\n{reply.text}", error=reply.error)


def _print_join_requests(pool: str | None) -> None:
    if pool == PERSONAL:
        return
    result = list_join_requests(pool)
    for warning in result["warnings"]:
        options.print_status(f"warning: {warning}")
    for request in result["requests"]:
        options.print_status(
            f"{request['name']} ({request['fingerprint']}) asks to join pool {request['pool']}. "
            f"To accept: {request['accept_command']}"
        )


class _InteractiveReview:
    """The decisions of one sitting on the genes of `pool`, or of all pools."""

    def __init__(self, pool: str | None) -> None:
        self.ids_by_outcome: dict[str, list[str]] = {outcome: [] for outcome in _Outcome}
        self.ids_to_share: list[str] = []
        self.destinations = list_destination_names()
        if pool in self.destinations:
            self.destinations = [pool]
        self._pool = pool

    def prompt_for_decision(self, gene_id: str, progress: str) -> bool:
        """Prompt until a decision on `gene_id` succeeds. Return False if the user exits."""
        self._print_gene(gene_id, progress)
        share_choice = "approve and s[h]are, " if self.destinations else ""
        question = f"[a]pprove, {share_choice}[e]dit, [q]uarantine, [s]kip or e[x]it?"
        while (answer := options.prompt_user(question)) is not None:
            try:
                match answer.lower():
                    case "a" | "approve":
                        self._approve_gene(gene_id, should_share=False)
                    case "h" | "share" if self.destinations:
                        self._approve_gene(gene_id, should_share=True)
                    case "e" | "edit":
                        gene_id = self._edit_gene(gene_id)
                        self._print_gene(gene_id, progress)
                        continue
                    case "q" | "quarantine":
                        quarantine(gene_id, options.prompt_user("Reason:") or "", pool=self._pool)
                        self.ids_by_outcome[_Outcome.QUARANTINED].append(gene_id)
                    case "s" | "skip":
                        self.ids_by_outcome[_Outcome.SKIPPED].append(gene_id)
                    case "x" | "exit" | "quit":
                        break
                    case _:
                        continue
            except (GuardError, InputError, NotFoundError, TrustError) as error:
                options.print_status(str(error))
            else:
                return True
        return False

    def _print_gene(self, gene_id: str, progress: str) -> None:
        evidence = get_evidence(gene_id, pool=self._pool)
        rows = [format_event_row(event) for event in evidence["events"][-_MAX_EVIDENCE_EVENTS:]]
        lines = [
            f"\n[{progress}] {gene_id[:12]}",
            *format_gene_fields(show(gene_id, pool=self._pool)),
            format_field("evidence", "\n".join([evidence["level"], *format_table(rows)])),
            *format_review(get_review(gene_id, pool=self._pool)),
        ]
        options.print_status("\n".join(lines))

    def _approve_gene(self, gene_id: str, should_share: bool) -> None:
        result = approve(gene_id, skip_evidence=True, pool=self._pool)
        self.ids_by_outcome[_Outcome.APPROVED].append(gene_id)
        if result["state"] != GeneState.APPROVED:
            options.print_status(f"It is still {result['state']}; see `evox show {gene_id[:12]}`.")
        elif should_share or (
            len(self.destinations) == 1 and show(gene_id, pool=self._pool)["shareable"]
        ):
            self.ids_to_share.append(gene_id)

    def _edit_gene(self, gene_id: str) -> str:
        """Open `gene_id` in git's editor, and return the id of the amended or unchanged gene."""
        with open_gene_draft(gene_id, pool=self._pool) as path:
            # This command opens any file, and resolves the editor as `git commit` does.
            while subprocess.call([find_git_executable(), "config", "--file", path, "--edit"]) == 0:
                try:
                    return amend_from_draft(gene_id, path, pool=self._pool)["id"]
                except (GuardError, InputError) as error:
                    options.print_status(str(error))
                if not options.confirm_action("Continue editing?"):
                    break
        return gene_id


def _share_genes(gene_ids: list[str], destinations: list[str]) -> Reply:
    """Show what would be sent and, if the user confirms, send it as one pull request."""
    pool = _prompt_for_destination(destinations)
    commands = [
        format_share_command(name, *gene_ids) for name in ([pool] if pool else destinations)
    ]
    reminder = f"Nothing was sent. To share later: {'  or  '.join(commands)}"
    if not pool:
        return Reply({}, reminder)
    try:
        preview = share(gene_ids, dry_run=True, pool=pool)
        if not (preview["genes"] or preview["entries"]):
            return build_reply(preview)
        options.print_status(f"\n{build_reply(preview).text}")
        if not options.confirm_action("Send this as one pull request?"):
            return Reply({}, reminder)
        return build_reply(share(gene_ids, pool=pool))
    except EvoxError as error:
        return Reply({}, reminder, error=error)


def _prompt_for_destination(names: list[str]) -> str | None:
    if len(names) == 1:
        return names[0]
    while answer := options.prompt_user(f"Share with which pool ({', '.join(names)})?"):
        if answer in names:
            return answer
    return None
