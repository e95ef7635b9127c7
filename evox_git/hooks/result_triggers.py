"""T3 and T4: the triggers for a failed and a successful tool call."""

from evox_git.hooks import notes, skill_tracking, tool_results
from evox_git.hooks.conversation import SHORT_ID_LENGTH, ConversationState, record_journal_event
from evox_git.hooks.failure_tracking import is_worth_depositing
from evox_git.hosts.events import HookEvent, HookResponse
from evox_git.journal.event_log import JournalEventKind, ObservedOutcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.hooks.failure_tracking import OpenFailure


def handle_result(conversation: ConversationState, event: HookEvent) -> HookResponse:
    """Run T3 or T4. If it has no text, inject the results that T2 deferred."""
    with conversation:
        is_only_evox_call = tool_results.track_evox_calls(conversation, event)
        if is_only_evox_call:
            return HookResponse()
        deferred_results = conversation.pop_deferred_results()
        skill_notice = ""
        if not event.failed:
            skill_notice = skill_tracking.handle_result(event, conversation.get_skill_activity())
    error = tool_results.extract_error(event)
    if error is None:
        text = _handle_success(conversation, event)
    else:
        text = _handle_error(conversation, event, error)
    if deferred_results and not text:
        from evox_git.hooks.injection import Trigger, inject_genes

        with conversation:
            text = inject_genes(conversation, event, Trigger.ACTION, deferred_results)
    return HookResponse(text, notes.format_short_note(skill_notice))


def record_error(event: HookEvent, failure: OpenFailure) -> None:
    """Record in the journal that the call in `event` is the new `failure`."""
    record_journal_event(
        event,
        JournalEventKind.ERROR,
        text=failure["error"],
        command=failure["command"],
        tool=event.tool,
        call=event.call_id or None,
    )


def record_fix(event: HookEvent, failure: OpenFailure) -> None:
    """Record in the journal that the call in `event` succeeded after the changes of `failure`."""
    record_journal_event(
        event,
        JournalEventKind.FIX,
        text=failure["error"],
        command=" && ".join(change or "(an edit)" for change in failure["changes"]),
        tool=failure["tool"],
        call=failure["call"] or None,
    )


def _handle_error(conversation: ConversationState, event: HookEvent, error: str) -> str:
    """T3: track the failure, and return the text of the genes that match `error`."""
    if not error:
        return ""
    from evox_git.hooks import injection

    with conversation:
        failure = conversation.add_failure(event, error)
    record_error(event, failure)
    results = injection.search_trusted_pools(event, injection.Trigger.ERROR, error=error)
    if not results:
        return ""
    gene_ids = [result["id"] for result in results]
    with conversation:
        # A pool already has a fix, so T4 offers no deposit.
        conversation.mark_covered(failure)
        conversation.attach_genes(failure, gene_ids)
        repeated_ids = conversation.register_matches(gene_ids)
        _record_outcome(conversation, event, ObservedOutcome.RECURRED, repeated_ids)
        return injection.inject_unless_withheld(
            conversation, event, injection.Trigger.ERROR, results
        )


def _handle_success(conversation: ConversationState, event: HookEvent) -> str:
    """T4: record the failures that `event` ends, and return at most one deposit offer."""
    offer = ""
    with conversation:
        for failure in conversation.resolve_failures(event):
            gene_ids = failure.get("genes", [])
            _record_outcome(conversation, event, ObservedOutcome.RECOVERED, gene_ids)
            if not failure["changes"]:
                continue
            record_fix(event, failure)
            if (
                not offer
                and is_worth_depositing(failure)
                and conversation.can_offer_deposit(failure)
            ):
                conversation.record_deposit_offer(failure)
                offer = notes.format_deposit_offer(failure, event)
    return offer


def _record_outcome(
    conversation: ConversationState, event: HookEvent, outcome: ObservedOutcome, gene_ids: list[str]
) -> None:
    """Record `outcome` for `gene_ids`, which then need no feedback from the agent."""
    if not gene_ids:
        return
    conversation.mark_answered(tuple(gene_id[:SHORT_ID_LENGTH] for gene_id in gene_ids))
    record_journal_event(
        event,
        JournalEventKind.OUTCOME,
        outcome=outcome,
        genes=gene_ids,
        group=conversation.holdout_group,
        call=event.call_id or None,
    )
