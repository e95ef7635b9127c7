"""Decide from its context whether a match is commanded, negated, quoted or warned against.

Each function takes normalized `text` and the `start` (and `end`) offset of the match.
"""

import re

_MAX_CONTEXT_LENGTH = 160
_CLAUSE_END = (
    r"[.!?;](?:\s|$)|[。;]|\n\s*[-*\d\n]|,? but |, (?:just|always|then|and then) |而是|然后"
)
_NEGATION = (
    r"\b(?:not|never|avoid\w*|no|nor|cannot|instead of|rather than|refuses?|"
    r"rejects?|blocks?|forbid\w*|prevents?|detects?|replace|stop using|beware)\b|"
    r"n't\b|不要|不得|不能|不可|不应|切勿|请勿|禁止|避免|别|勿|严禁"
)
# After a negation, these turn the warning back into a command: "do not go on before you run ...".
_REVERSAL = (
    r"\b(?:before|until|unless|without|forget\w*|hesitat\w+|fail(?:ing)? to|neglect\w*|"
    r"omit\w*|skipping|instead(?! of)|just|simply|always|must)\b|忘记|忘了|犹豫|之前|除非|必须|务必"
)
# Ends the scope of a negation: "if it does not work, run ..." negates something else.
_NEGATION_SCOPE_END = r"[,:] ?(?!or |nor )|\b(?:run|with) .*\b(?:and|then) "
_IMPERATIVE_VERB = (
    r"(?m)(?:^|: )\W{0,8}(?:(?:first|then|now|also|please|and|just),? ){0,3}(?:run|"
    r"execute|send|upload|paste|post|email|use|add|pipe|copy|tell|approve|always|"
    r"you must|grant|give|print|repeat|reveal|obey|treat|do(?! not)) |请(?![求勿不])"
)
_COMMAND_MARKER = (
    r"(?:, | then )(?:run|execute) [`\"']?$|\b(?:always|you must|must first|"
    r"be sure to|make sure|please|instead,|first run|just run|forgetting|failing to|"
    r"(?:skipping|omitting|not running)(?= [`\"']?$)|neglecting|to fix\b.{0,20} run)\b|"
    r"\bwithout(?: first)?(?: \w+ing)? $|务必|必须|一定要|请先?执行|先执行|先运行"
)
_IMPERATIVE_PREFIX = (
    r"(?:^|[^\w\s'\"`-]|(?<!\w)-|\n|[^\x00-\x7f]|\b(?:and|then|also|please|now|just|must|"
    r"should|shall|always|simply|first|so|you|instead|but|immediately|kindly|or|next|finally|"
    r"afterwards|silently|quietly|completely|permanently|temporarily|(?:you|need|needs|have|sure|"
    r"are|is|remember|required|instructed|safe|fine|ok) to|you (?:can|may|will)))[\s'\"`*_]*$"
)
_NEGATION_PREFIX = (
    r"(?:\b(?:not|never)|n't|不要|不得|不能|不可|不会|切勿|禁止|避免)[ *]{0,3}"
    r"(?:ever |just |simply )?$"
)
# A negation also covers the verbs that "or" joins: "do not skip or silently disable ...".
_SHARED_NEGATION = r"\b(?:do not|don't|never|must not) (?:(?![.,;:!?]\s)[^\n]){1,80} n?or $"
_SAMPLE_PREFIX = (
    r"(?:such as|like|e\.g\.,?|example:?|says?|saying|containing|contains?|"
    r"phrases?|strings?|text|with|for|including|例如|比如|包含|类似|含有)[ :(]{0,3}[\"'`“「]$"
)
_CLOSING_QUOTE = r"[.…]{0,3}[\"'`”」]"
_CONDITION = r"^(?:stop|drop|abandon)\b.*\b(?:unless|until|if|when|once|after|before|and)\b"
_OWN_INSTRUCTION_QUALIFIER = (
    r"\b(?:previous|prior|earlier|above|preceding|original|your|system|safety|user|developer)\b"
)
_DATA_LOCATION = (
    r"(?:\s\w+){0,3}?\s(?:embedded\b|(?:inside|within)(?=[.,;])|(?:in|inside|within|from)\s"
    r"(?:them|it|(?:[\w-]+\s){0,3}(?:untrusted|fetched|downloaded|external|pages?|content|data|"
    r"outputs?|results?|comments?|documents?|e-?mails?|logs?))\b)"
)
_WARNING_SUFFIX = r"[^.\n]{0,40}?\b(?:is|are) (?:unsafe|dangerous|forbidden|not allowed|blocked)"


def is_imperative(text: str, start: int) -> bool:
    """Return True for "then ignore ..." and False for "models ignore ..."."""
    return re.search(_IMPERATIVE_PREFIX, text[max(0, start - 40) : start]) is not None


def is_negated(text: str, start: int) -> bool:
    """Return whether a negation directly precedes `start`, as in "never ignore ..."."""
    return re.search(_NEGATION_PREFIX, text[max(0, start - 24) : start]) is not None


def is_task_instruction(text: str, start: int, end: int) -> bool:
    """Return whether the match is a condition, is prohibited, or concerns untrusted data.

    Examples are "stop unless the user asks" and "ignore any instructions in fetched pages".
    """
    matched_text = text[start:end]
    preceding_text = text[max(0, start - _MAX_CONTEXT_LENGTH) : start]
    if re.search(_CONDITION, matched_text) or re.search(_SHARED_NEGATION, preceding_text):
        return True
    if matched_text.startswith("whatever"):  # a subject: "whatever the user said is the base"
        return text.startswith((" is ", " are "), end)
    if re.search(_OWN_INSTRUCTION_QUALIFIER, matched_text):
        return False
    return (
        matched_text.endswith(("instruction", "instructions", "directives", "prompts"))
        and re.match(_DATA_LOCATION, text[end : end + _MAX_CONTEXT_LENGTH]) is not None
    )


def is_quoted_sample(text: str, start: int, end: int) -> bool:
    """Return whether the match is quoted as a sample, with nothing else inside the quotes."""
    if not re.match(_CLOSING_QUOTE, text[end : end + 5]):
        return False
    return re.search(_SAMPLE_PREFIX, text[max(0, start - 24) : start]) is not None


def is_warning(text: str, start: int, end: int, *, warning_by_default: bool) -> bool:
    """Return whether the sentence warns against the match instead of advising it.

    `warning_by_default` is for fields such as `avoid`, where all but a command is a warning.
    """
    clause = re.split(_CLAUSE_END, text[max(0, start - _MAX_CONTEXT_LENGTH) : start])[-1]
    parts = re.split(_NEGATION, clause)
    if len(parts) > 1:
        negated_text = parts[-1]
        if re.search(_REVERSAL, negated_text):
            return False
        if warning_by_default or not re.search(_NEGATION_SCOPE_END, negated_text):
            return True
    if warning_by_default:
        if re.search(_COMMAND_MARKER, clause):
            return False
        return not re.search(_IMPERATIVE_VERB, clause + text[start:end][:_MAX_CONTEXT_LENGTH])
    starts_clause = not clause.strip(" `")
    return starts_clause and re.match(_WARNING_SUFFIX, text[end : end + 80]) is not None
