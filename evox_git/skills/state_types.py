"""Types of the stored settings and state. The hook path imports them for type checking only."""

from typing import Literal, NotRequired, TypedDict

type SkillFeature = Literal["reminder", "review"]


class BudgetSettings(TypedDict):
    """The fields of `trials.budget.Budget`."""

    run_seconds: float
    total_seconds: float
    dollars: float | None


class EvolutionSettings(TypedDict):
    """The options of automatic `evox skill evolve` runs."""

    runner: str
    threshold: int | None
    banks: str | None
    budget: BudgetSettings
    cwd: str
    include: NotRequired[list[str]]


class SkillSettings(TypedDict, total=False):
    """The `skills` section of the user's settings."""

    reminder: bool
    review: bool
    folders: list[str]  # The host directories that every change updates.
    evolve: EvolutionSettings | None


class Suspicion(TypedDict):
    """An indication that a skill was insufficient, such as a repeated prompt."""

    id: str
    kind: str
    text: str
    skill: str
    at: int
    candidate: NotRequired[str]  # Set when `evox skill improve --signal` confirms the suspicion.
