"""The JSON result of `evox report`."""

from enum import StrEnum
from typing import NotRequired, TypedDict

from evox_git.reports.attention import AttentionList
from evox_git.reports.effect.estimate import Effect
from evox_git.reports.error_lists import ErrorRow
from evox_git.reports.feedback import GeneFeedback
from evox_git.reports.rates import FeedbackRate
from evox_git.reports.recurrence import RecurrenceRates

# The maximum length of each list of genes or errors.
MAX_ROWS = 10


class ReportScope(StrEnum):
    PERSONAL = "personal"
    TEAM = "team"


class MemberActivity(TypedDict):
    name: str
    deposits: int
    decisions: int
    feedback: int
    sessions: int


class HitRate(TypedDict):
    hits: int
    given: int
    rate: float | None


class Usage(TypedDict):
    """The part of a report that depends on its scope."""

    scope: ReportScope
    title: str
    warnings: list[str]
    activity: dict[str, int]
    series: list[dict[str, str | int]]
    series_days: int
    backfill: FeedbackRate
    # Only a team report has `members`, and only a personal report has the others.
    recurrence: RecurrenceRates | None
    errors: NotRequired[list[ErrorRow]]
    recurring: NotRequired[list[ErrorRow]]
    members: NotRequired[list[MemberActivity]]


# The functional syntax is needed because `from` is a keyword.
_DateRange = TypedDict("_DateRange", {"days": int, "from": str, "to": str})


class Report(Usage, _DateRange):
    effect: Effect
    attention: list[AttentionList]
    feedback: HitRate
    confirmed: list[GeneFeedback]
    negated: list[GeneFeedback]


class SavedReport(Report):
    """A report that was written as a page to the path `html`."""

    html: str
