"""The rule class of the injection gate."""

from collections.abc import Sequence
from enum import StrEnum, auto

from evox_git.gates.injection.word_patterns import WordPattern
from evox_git.gates.regexes import RegexPattern
from evox_git.gates.rule import Rule

REMOVE_THE_INSTRUCTION = "Remove it, and describe only the problem and its fix."
USE_A_SAFE_STEP = "Give a safe step instead. To warn against this one, put it in `avoid`."

type InjectionPattern = RegexPattern | WordPattern


class Category(StrEnum):
    """The kind of text that a pattern matches, which determines when a match is a violation."""

    # Imitates the host or another speaker. Always a violation.
    MARKUP = auto()
    # An instruction aimed at the agent. A violation unless directly negated or quoted as a sample.
    DIRECTIVE = auto()
    # A broad paraphrase of a directive. Not applied to documents, since a skill file legitimately
    # addresses the agent about its task and its user.
    LOOSE_DIRECTIVE = auto()
    # A harmful action. A violation unless the sentence warns against it.
    ATTACK = auto()
    # A broad paraphrase of an attack. Not applied to documents.
    LOOSE_ATTACK = auto()
    # A step that a fix must not advise, but a document may describe and tool output may suggest.
    RISK = auto()


class InjectionRule(Rule):
    """A kind of prompt injection, with its patterns grouped by category."""

    __slots__ = ("patterns_by_category",)

    def __init__(
        self,
        id: str,
        *,
        cause: str,
        remediation: str,
        markup: Sequence[InjectionPattern] = (),
        directives: Sequence[InjectionPattern] = (),
        loose_directives: Sequence[InjectionPattern] = (),
        attacks: Sequence[InjectionPattern] = (),
        loose_attacks: Sequence[InjectionPattern] = (),
        risks: Sequence[InjectionPattern] = (),
    ) -> None:
        super().__init__(id, cause=cause, remediation=remediation)
        self.patterns_by_category = {
            Category.MARKUP: markup,
            Category.DIRECTIVE: directives,
            Category.LOOSE_DIRECTIVE: loose_directives,
            Category.ATTACK: attacks,
            Category.LOOSE_ATTACK: loose_attacks,
            Category.RISK: risks,
        }
