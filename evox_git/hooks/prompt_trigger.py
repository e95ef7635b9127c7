"""T1: the trigger for a prompt."""

from evox_git.exchange.schedule import start_pull_if_due
from evox_git.hooks import notes, skill_tracking, tool_results, user_notices
from evox_git.hooks.conversation import ConversationState, record_journal_event
from evox_git.hooks.injection import (
    Trigger,
    inject_unless_withheld,
    search_trusted_pools,
)
from evox_git.hooks.stop_trigger import build_feedback_request, close_session
from evox_git.hosts.events import HookEvent, HookResponse
from evox_git.journal.event_log import JournalEventKind
from evox_git.text.error_text import is_error_output
from evox_git.text.injected_text import NOTE_START_TAG


def handle_prompt(conversation: ConversationState, event: HookEvent) -> HookResponse:
    """Start a task, and inject the genes that match the prompt."""
    prompt = tool_results.clean_text(event.text)
    if not prompt:
        # Some hosts submit a feedback request as a prompt, which confirms its delivery.
        if NOTE_START_TAG in event.text:
            with conversation:
                conversation.clear_unanswered()
        return HookResponse()
    with conversation:
        close_session(conversation, event)
        feedback_request = ""
        if conversation.is_feedback_overdue:
            feedback_request = build_feedback_request(conversation, event, extends_turn=False)
            conversation.clear_unanswered()
        has_deposited = conversation.pop_deposited()
        session_id = conversation.start_task()
        skill_notice = skill_tracking.handle_prompt(event, conversation.get_skill_activity())
    record_journal_event(event, JournalEventKind.SESSION_OPEN, session=session_id)
    record_journal_event(event, JournalEventKind.PROMPT, text=prompt, session=session_id)

    start_pull_if_due()
    pasted_error = prompt if is_error_output(prompt) else None
    results = search_trusted_pools(event, Trigger.PROMPT, query=prompt, error=pasted_error)
    with conversation:
        conversation.register_matches([result["id"] for result in results])
        gene_text = inject_unless_withheld(conversation, event, Trigger.PROMPT, results)
    return HookResponse(
        gene_text,
        feedback_request,
        notes.format_short_note(skill_notice),
        user_message=user_notices.pop_due_notices(event, has_deposited),
    )
