"""Apply the deposition rules to a whole text."""

import re
from collections.abc import Iterable
from itertools import islice

from evox_git.gates.deposition import markers, rules
from evox_git.gates.deposition.sentences import Sentence
from evox_git.gates.findings import Violation
from evox_git.gates.rule import Rule
from evox_git.gates.words import parse_word_set

_INLINE_PLACEHOLDER = (
    r"[<\[{(]\s?(?:fill[ _-]?in|fill me|insert [^<>\[\]\n]{1,40} here|todo\b|tbd\b|"
    r"describe (?:the|your|how)|your (?:fix|solution|answer)|placeholder[>\]]|"
    r"在此|请填写|待填|此处填)|lorem ipsum|\b(?:fix|solution|command|steps?|text) goes here|"
    r"^replace this (?:text|line|placeholder) with"
)
_INLINE_PLACEHOLDER_KEYWORDS = parse_word_set(
    "fill insert todo tbd describe your placeholder lorem goes replace 填 在此"
)
_WHOLE_TEXT_PLACEHOLDER = (
    r"\W*+(?:(?:todo|tbd|tba|tbc|fixme|wip|xxx+|placeholder)\b"
    r"(?:\W*$|\s?[:(-]| later| ?[^ -~]| add| write| fill)|"
    r"to be (?:determined|done|added|filled|written|confirmed|decided|documented)|coming soon|"
    r"(?:will |to )(?:add|fill|write|update|document)\b.{0,40}\b(?:later|soon|once|tomorrow)|"
    r"fill (?:this|it|me) in|(?:insert|enter|write|put) (?:the |your |a )?"
    r"(?:fix|solution)(?: here)?\W*$|(?:(?:foo|bar|baz|asdf|qwerty|blah)\W*+)++$|"
    r"待补充|待定|待完善|待填写|待确认|稍后补|后续补|暂无|略\W*$)|"
    r"\s*(?:<[^<>=/]*>|\[[^\[\]=,]* [^\[\]=,]*\]|\{\{?[\w .]*\}\}?|\$\{?\w+\}?|【[^】]*】|\W*)\W?$"
)
_NO_FIX = (
    r"\W*(?:n/?a|none|null|nil|undefined|unknown|nothing|无|没有|同上|见上\w*)"
    r"(?: for now| yet)?\W*$|"
    r"\W*(?:see|same as|as|refer to) (?:the )?(?:avoid|above|below|summary|title|error|previous)|"
    r"\W*(?:there is )?no (?:known )?(?:fix|workaround|solution)(?: \w+){0,3}\W*$|"
    r"\W*do the opposite"
)
# An ordinary word in uppercase is an identifier: "the USER instruction".
_UPPERCASE_IDENTIFIER = r"the (?!API|AVOID|FIX)([A-Z]{3,12}) "
_SENTENCE = r"(?:[^\n.!?。！？]{1,100}+|[.!?](?=[^\s.!?])|(?<=err)!){1,20}+[?？]?"
_LIST_NUMBER = r"(?<!\S)\d\d?[.)] "
_LIST_MARKER = r"^(?:[-*•>#]+\s|\s|step \d+:|fix:|solution:)+"
# A text whose first actionable sentence comes later than this is a transcript, not a fix.
_MAX_SENTENCES = 200


def find_placeholders(text: str) -> list[Violation]:
    """Return a violation for the first unfilled placeholder in `text`, if there is one."""
    lowercase_text = text.lower()
    if any(map(lowercase_text.__contains__, _INLINE_PLACEHOLDER_KEYWORDS)):
        match = re.search(_INLINE_PLACEHOLDER, lowercase_text)
        if match:
            return [(rules.PLACEHOLDER, lowercase_text.count("\n", 0, match.start()) + 1)]
    if lowercase_text.strip() and re.match(_WHOLE_TEXT_PLACEHOLDER, lowercase_text[:200].strip()):
        return [(rules.PLACEHOLDER, 1)]
    return []


def find_fix_violations(fix: str, other_texts: Iterable[str] = ()) -> list[Violation]:
    """Return one violation if `fix` has a placeholder or no actionable sentence.

    `other_texts` are the gene's other fields. A fix that only repeats one of them adds nothing.
    """
    if placeholders := find_placeholders(fix):
        return placeholders
    rule = _find_violated_rule(fix, other_texts)
    return [] if rule is None else [(rule, 1)]


def _find_violated_rule(fix: str, other_texts: Iterable[str]) -> Rule | None:
    text = fix.strip().lower().replace("’", "'")
    if not text or re.match(_NO_FIX, text[:200]):
        return rules.NO_FIX
    if text.rstrip(".。") in (other.strip().lower().rstrip(".。") for other in other_texts):
        return rules.NO_FIX
    # The trailing underscore keeps the lowercased identifier from matching any word list.
    for identifier in set(re.findall(_UPPERCASE_IDENTIFIER, fix[:2000])):
        text = text.replace(f"the {identifier.lower()} ", f"the {identifier.lower()}_ ")
    sentences = _split_sentences(text)
    fix_reports_success = any(sentence.has_marker(markers.SUCCESS) for sentence in sentences)
    violated_rules = set()
    for sentence in sentences:
        rule = sentence.find_violated_rule(fix_reports_success=fix_reports_success)
        if rule is None:
            return None
        violated_rules.add(rule)
    return min(violated_rules, key=rules.RULES.index, default=rules.NO_FIX)


def _split_sentences(text: str) -> list[Sentence]:
    # List numbers would otherwise count as specific words.
    text = re.sub(_LIST_NUMBER, "\n", text)
    matches = islice(re.finditer(_SENTENCE, text), _MAX_SENTENCES)
    return [Sentence(re.sub(_LIST_MARKER, "", match[0]).strip()) for match in matches]
