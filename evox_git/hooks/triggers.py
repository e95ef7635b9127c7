"""Dispatch of a hook event to one of the five triggers (T1 to T5). See docs/triggers.md.

A process handles one event, so it imports only that event's trigger. All triggers follow two rules:

- The conversation's state is unlocked during a search, so that it delays no other hook.
- A response blocks the agent only if the state was saved, or else it could block every attempt.
"""

from evox_git.hosts.events import EventKind, HookEvent, HookResponse


def handle_event(event: HookEvent) -> HookResponse:
    """Run the trigger for `event`. The response is empty if there is nothing to send."""
    if event.kind == EventKind.ACTION:
        from evox_git.hooks.action_trigger import handle_action

        return handle_action(event)
    from evox_git.hooks.conversation import ConversationState

    conversation = ConversationState(event)
    with conversation:
        is_new_event = conversation.register_event(event)
    if not is_new_event:
        return HookResponse()
    match event.kind:
        case EventKind.START:
            # Conversations without an id share the state of their directory.
            if not event.conversation:
                with conversation:
                    conversation.clear()
        case EventKind.COMPACT:
            with conversation:
                conversation.forget_shown()
        case EventKind.PROMPT:
            from evox_git.hooks.prompt_trigger import handle_prompt

            return handle_prompt(conversation, event)
        case EventKind.RESULT:
            from evox_git.hooks.result_triggers import handle_result

            return handle_result(conversation, event)
        case EventKind.STOP | EventKind.END:
            from evox_git.hooks.stop_trigger import handle_stop

            return handle_stop(conversation, event)
    return HookResponse()
