"""T5: the trigger for the end of a turn."""

from evox_git.hooks import notes, skill_tracking
from evox_git.hooks.conversation import ConversationState, record_journal_event
from evox_git.hosts.events import EventKind, HookEvent, HookResponse
from evox_git.journal.event_log import JournalEventKind

_MAX_GENES_PER_FEEDBACK_REQUEST = 10


def handle_stop(conversation: ConversationState, event: HookEvent) -> HookResponse:
    """Close the session, and request feedback on genes without an outcome once per task."""
    with conversation:
        close_session(conversation, event)
        can_extend_turn = (
            event.kind == EventKind.STOP
            and event.accepts_text
            and not conversation.has_extended_turn
        )
        feedback_request = ""
        if can_extend_turn:
            feedback_request = build_feedback_request(conversation, event, extends_turn=True)
            # A request that the host may drop stays pending until its delivery is confirmed.
            if not event.may_ignore_block:
                conversation.clear_unanswered()
        skill_notice = ""
        if conversation.has_skill_activity:
            skill_activity = conversation.get_skill_activity()
            skill_notice = skill_tracking.handle_stop(skill_activity, can_extend_turn)
        response = HookResponse(
            notes.format_short_note(skill_notice), feedback_request, blocks=True
        )
        conversation.end_turn(is_extended=response.blocks)
        has_deposited = event.can_notify_user and conversation.pop_deposited()
    if not conversation.is_saved:
        return HookResponse()
    if has_deposited:
        from evox_git.hooks.user_notices import pop_due_notices

        response.user_message = pop_due_notices(event, has_deposited)
    return response


def build_feedback_request(
    conversation: ConversationState, event: HookEvent, extends_turn: bool
) -> str:
    """Return a request for feedback on the latest unanswered genes, or "" if there are none."""
    gene_ids = conversation.unanswered_ids[-_MAX_GENES_PER_FEEDBACK_REQUEST:]
    return notes.format_feedback_request(gene_ids, event, extends_turn) if gene_ids else ""


def close_session(conversation: ConversationState, event: HookEvent) -> None:
    """Close the open journal session of `conversation`, if there is one."""
    if session_id := conversation.pop_session():
        outcome = "unresolved" if conversation.has_unresolved_failure else "completed"
        record_journal_event(
            event, JournalEventKind.SESSION_CLOSE, session=session_id, outcome=outcome
        )
