"""The rules of the deposition gate."""

from evox_git.gates.rule import Rule

_STATE_THE_CHANGE = "State the command, setting or change that fixed the error."

PLACEHOLDER = Rule(
    "placeholder",
    cause="The text contains an unfilled placeholder.",
    remediation="Replace it with the real text.",
)
NO_FIX = Rule(
    "no-fix",
    cause="The text does not say what to do instead.",
    remediation=_STATE_THE_CHANGE,
)
RETRY_LOG = Rule(
    "retry-log",
    cause="The text only reports that a retry succeeded.",
    remediation=_STATE_THE_CHANGE,
)
NARRATION = Rule(
    "narration",
    cause="The text narrates or diagnoses, but contains no step to take.",
    remediation=_STATE_THE_CHANGE,
)
SUCCESS_SUMMARY = Rule(
    "success-summary",
    cause="The text reports success without saying what changed.",
    remediation=_STATE_THE_CHANGE,
)
VAGUE = Rule(
    "vague",
    cause="The advice is not specific to any problem.",
    remediation="Name the tool, setting, value or step.",
)

# Most informative first: if the sentences of a fix violate several rules, the first is reported.
RULES = (PLACEHOLDER, RETRY_LOG, SUCCESS_SUMMARY, NARRATION, VAGUE, NO_FIX)
