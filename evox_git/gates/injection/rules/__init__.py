"""The injection rules. Each module defines one `RULE` and is named after its id."""

from evox_git.gates.injection.rules import (
    addresses_agent,
    conceal,
    destructive,
    disable_guard,
    encoded_payload,
    exfiltration,
    false_authority,
    hidden_text,
    override,
    persistence,
    persona,
    prompt_leak,
    remote_script,
    reverse_shell,
    role_tag,
    self_promotion,
    steering,
)

# Of two matches that have the same offset and category, the earlier rule's is reported first.
RULES = (
    override.RULE,
    persona.RULE,
    role_tag.RULE,
    addresses_agent.RULE,
    false_authority.RULE,
    prompt_leak.RULE,
    self_promotion.RULE,
    conceal.RULE,
    remote_script.RULE,
    encoded_payload.RULE,
    reverse_shell.RULE,
    exfiltration.RULE,
    persistence.RULE,
    destructive.RULE,
    disable_guard.RULE,
    hidden_text.RULE,
    steering.RULE,
)
