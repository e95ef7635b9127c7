"""The random assignment of conversations to a group in which hooks withhold matching fixes."""

import os
from enum import StrEnum

from evox_git.errors import InputError
from evox_git.home import load_settings

HOLDOUT_SETTING = "holdout"
MAX_PERCENT = 100


class Group(StrEnum):
    INJECTED = "injected"
    WITHHELD = "withheld"


def validate_percent(percent: object) -> int:
    """Return `percent`, or raise InputError unless it is an integer from 0 to `MAX_PERCENT`."""
    if type(percent) is not int or not 0 <= percent <= MAX_PERCENT:
        raise InputError(
            f"The holdout is {str(percent)[:40]}, but must be an integer from 0 to {MAX_PERCENT}.",
            "Run `evox config --holdout 20`, or `evox config --holdout 0` to turn it off.",
        )
    return percent


def load_percent() -> int:
    """Return the percentage of conversations to withhold fixes in. An invalid setting is 0."""
    try:
        return validate_percent(load_settings().get(HOLDOUT_SETTING, 0))
    except InputError:
        return 0


def draw_group(percent: int) -> Group:
    """Return WITHHELD with a probability of `percent`, and otherwise INJECTED."""
    is_withheld = int.from_bytes(os.urandom(8)) % 100 < percent
    return Group.WITHHELD if is_withheld else Group.INJECTED
