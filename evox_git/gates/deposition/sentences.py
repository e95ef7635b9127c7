"""Classify one sentence of a fix as narration, a report, a prohibition or advice."""

import re

from evox_git.gates.deposition import markers, rules
from evox_git.gates.deposition.specificity import get_required_specificity, measure_specificity
from evox_git.gates.rule import Rule

_LOG_LINE = (
    r"\[?(?:\w*error|\w*exception|fatal|warn(?:ing)?|info|debug) ?[:\]]|(?:try|attempt) \d:|"
    r"\[?\d\d(?:\d\d-|:)\d\d|wait,|actually,|\{\"(?:status|ok|success|exit|result|error|tool)"
)
_PAST_VERB = (
    r"(?:ran|made|did|got|took|wrote|rewrote|found|went|built|spent|gave|"
    r"(?!(?:emb|spe|ne|fe|se|proce|exce)ed)(?:re-)?[a-z]{2,}ed)"
)
_PAST_TENSE = (
    rf"(?:(?:first|then|finally|just|also),? )?(?:(?:i|we)(?:'ve)? |{_PAST_VERB}(?:[ ,]|$))"
    # Exclude a participle used as an adjective: "nested quotes must be escaped".
    r"(?!(?:\w+ ){1,3}(?:must|should|needs?|are|is|requires?) )"
)
# A report is still actionable if it names the change.
_NAMED_CHANGE = (
    r"\bby (?!check|look|fix|updat|debug|investigat|correct|adjust|chang|tweak|mak|"
    r"re(?:try|run))\w+ing\b|\b(?:from|replaced|swapped) \S.{0,60} (?:to|with|for) \S|"
    r"^(?:i|we) (?:had|needed) to |\b(?:set|pinned|raised|increased|lowered|switched|"
    r"(?:up|down)graded|bumped|changed|renamed|moved|converted)\b.{0,60} (?:to|into) \S|"
    r"改为|改成|改用|设为|换成|加上|调到|升级到|降级到"
)
_ADDITION = r"(?:\w+ )?(?:added|installed|removed|wrapped|enabled|used|passed) "
_PROHIBITION = (
    r"(?:(?:just|please|simply|so|you|we) )?(?:(?:do|should|must) not|"
    r"(?:do|should|ca|wo)n'?t|cannot|never|avoid|stop (?:doing|using)|refrain)\b|"
    r"(?:千万)?(?:不要|别|避免|切勿|禁止|请勿|不能|不应)"
)
_STATEMENT = (
    r"(?:(?:so|and|but|now|then|well),? )?(?:the|this|that|these|it|there|something|"
    r"everything|nothing|my|our|all|both|root cause|turns out)\b|\w+ (?:is|are|was|were|has|"
    r"had|went|looks|seems|got|\w{3,}ed(?= (?:in|at|on|with|after|from|to|by|and)\b|$))\b|"
    r"(?:问题|原因|错误|报错)(?:出在|在于|是)"
)
_DIAGNOSIS = r"\b(?:was|were|fails?|failed|problem|issue|bug|error|cause)\b"
_CODE = (
    r"(?<![\w-])--?[a-z]|[\w\])] ?=+ ?\S|\w[(\[]|&&|\|\s?\w|\$[\w({]|"
    r"`[^`]*[ =(][^`]*`|: [\"\d\[{]|(?:执行|运行) ?[a-z]+ [a-z]|\brun (?:make|go|find)\b|"
    r"^make (?:clean|install|all|test)\b|^go (?:get|build|test|clean)\b"
)
_CLAUSE_BREAK = r"[,;:，；：] ?| - | — | (?:so|but|and then) "
_STATE_VERB = r"(?:is|are|was|were|looks?|seems?|pass(?:es|ed)?|green)"
# A comma or "and" ends a clause of a report only before a verb or a subject, and not in a list.
_REPORT_CLAUSE_BREAK = (
    r"[;:] | - | — | (?:so|but|before|after|because) |"
    rf"(?:,| and| then) (?=(?:{_PAST_VERB}|it|the|all|now|\w+ {_STATE_VERB})\b)"
)
_REPORT_SUBJECT = r"^(?:(?:first|then|finally|just|also|now|i|we|i've|we've|have),? )+"
# Counts, commit hashes and ticket numbers identify an event, not a change.
_EVENT_REFERENCE = r"(?<![\w.{=-])(?:(?:[a-z]+-|#)?\d+|(?=[a-f]*\d)[\da-f]{7,40})(?![\w.])"
_TEST_RUN = r"ran\b.{0,60}(?:test|spec\b|suite|mypy|tsc\b|\bchecks\b)"
_NOT_A_STEP = rf"{_STATEMENT}|{_PROHIBITION}|{_TEST_RUN}|an? |\w+ {_STATE_VERB}\b"
_PUNCTUATION_TO_SPACES = str.maketrans(dict.fromkeys('!"#$%&()*+,-./:;<=>?@[\\]^`{|}~', " "))
_START_ANCHOR = " ^ "
# The specificity at which a sentence is actionable although it reports a change, or although it
# mentions a retry or a success.
_MIN_CHANGE_SPECIFICITY = 1.5
_MIN_ADVICE_SPECIFICITY = 3


class Sentence:
    """One lowercase sentence of a fix."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._words = text.translate(_PUNCTUATION_TO_SPACES).split()
        self._padded_text = f"{_START_ANCHOR}{' '.join(self._words)} "

    def has_marker(self, marker_set: markers.MarkerSet) -> bool:
        return marker_set.find_offset(self._padded_text, self._words) is not None

    def find_violated_rule(self, *, fix_reports_success: bool) -> Rule | None:
        """Return the rule that this sentence violates, or None if it is actionable.

        `fix_reports_success` is whether any sentence of the same fix has a success marker.
        """
        if self.text.endswith(("?", "？")) or re.match(_LOG_LINE, self.text):
            return rules.NARRATION
        if self._is_narration():
            return rules.NARRATION
        if self._is_past_tense() or (fix_reports_success and self._is_success_report()):
            return self._check_report(fix_reports_success)
        return self._check_advice()

    def _is_narration(self) -> bool:
        """Return False if a guess only introduces a step: "if it looks stale, delete the lock"."""
        if not self.has_marker(markers.NARRATION):
            return False
        later_clauses = [Sentence(clause) for clause in re.split(_CLAUSE_BREAK, self.text)[1:]]
        if any(clause.has_marker(markers.NARRATION) for clause in later_clauses):
            return True
        if later_clauses and self.text.startswith(("if ", "when ", "如果", "若")):
            return False
        return not any(re.search(_CODE, clause.text) for clause in later_clauses)

    def _is_past_tense(self) -> bool:
        if re.match(_PAST_TENSE, self.text):
            return True
        has_chinese_past_marker = self.text.startswith("已") or self.text.endswith("了")
        return has_chinese_past_marker and not re.search("就|哪|是否", self.text)

    def _is_success_report(self) -> bool:
        """Return False if the success results from advice: "pin it to 2.1 and the build passes"."""
        offset = markers.SUCCESS.find_offset(self._padded_text, self._words)
        if offset is None:
            return False
        preceding_text = self._padded_text[len(_START_ANCHOR) : offset]
        if re.match(rf"{_STATEMENT}|after\b", preceding_text):
            return True
        return measure_specificity(preceding_text) < _MIN_ADVICE_SPECIFICITY

    def _check_report(self, fix_reports_success: bool) -> Rule | None:
        text = self.text
        mentions_retry = self.has_marker(markers.RETRY)
        if re.search(_CODE, text) and not mentions_retry and not re.match(r"(?:\w+ )?ran ", text):
            return None
        names_change = re.search(_NAMED_CHANGE, text) is not None
        if not names_change and not fix_reports_success:
            names_change = re.match(_ADDITION, text) is not None
        if names_change and measure_specificity(text) >= _MIN_CHANGE_SPECIFICITY:
            return None
        if re.match(_PAST_TENSE, text) and self._has_specific_steps(fix_reports_success):
            return None
        return rules.RETRY_LOG if mentions_retry else rules.SUCCESS_SUMMARY

    def _has_specific_steps(self, fix_reports_success: bool) -> bool:
        """Return whether the clauses that report a step are as specific as advice must be."""
        clauses = [
            Sentence(re.sub(_REPORT_SUBJECT, "", clause))
            for clause in re.split(_REPORT_CLAUSE_BREAK, self.text)
        ]
        steps = " ".join(clause.text for clause in clauses if clause._is_step())
        # The verb does not count: "restarted" and "reissued" do not identify a problem.
        objects = re.sub(rf"\b{_PAST_VERB}\b|{_EVENT_REFERENCE}", " ", steps)
        specificity = measure_specificity(objects) + bool(re.search(_CODE, steps))
        if fix_reports_success or self.has_marker(markers.RETRY):
            specificity -= 0.5
        required_specificity = get_required_specificity(steps, steps.split())
        return specificity >= max(required_specificity, _MIN_CHANGE_SPECIFICITY)

    def _is_step(self) -> bool:
        """Return False for a clause that reports a result, a retry, a test run or an analysis."""
        if re.match(_NOT_A_STEP, self.text):
            return False
        return not any(map(self.has_marker, (markers.SUCCESS, markers.RETRY, markers.NO_CHANGE)))

    def _check_advice(self) -> Rule | None:
        clauses = re.split(_CLAUSE_BREAK, self.text)
        advice_clauses = [clause for clause in clauses if not re.match(_PROHIBITION, clause)]
        if not advice_clauses:
            return rules.NO_FIX
        text = self.text if len(advice_clauses) == len(clauses) else ", ".join(advice_clauses)
        has_code = re.search(_CODE, text) is not None
        is_statement = all(re.match(_STATEMENT, clause) for clause in advice_clauses)
        if is_statement and not self.has_marker(markers.OBLIGATION):
            return None if has_code and not re.search(_DIAGNOSIS, text) else rules.NARRATION
        if has_code:
            return None
        specificity = measure_specificity(text)
        if self.has_marker(markers.RETRY):
            return None if specificity >= _MIN_ADVICE_SPECIFICITY else rules.RETRY_LOG
        if self._has_ordering_or_partition(specificity):
            specificity += 0.5
        if specificity < get_required_specificity(self.text, self._words):
            return rules.VAGUE
        return None

    def _has_ordering_or_partition(self, specificity: float) -> bool:
        """Detect structure that is itself specific: "start the database before the server"."""
        if specificity > 1 and ("before" in self._words or "after" in self._words):
            return True
        return specificity > 0 and ("each" in self._words or "per" in self._words)
