"""The days that a report covers, and the time series of counts over them."""

import bisect
import math
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from evox_git.errors import InputError

MAX_DAYS = 3660
_MAX_BUCKETS = 45


class ActivityCounts(NamedTuple):
    """The total of each counter, and rows with a `date` and its counts for `bucket_days` days."""

    totals: dict[str, int]
    series: list[dict[str, str | int]]
    bucket_days: int


class Period:
    """The last `days` local calendar days, including today."""

    def __init__(self, days: int) -> None:
        if not 1 <= days <= MAX_DAYS:
            raise InputError(f"--days is {days}.", f"Give a number from 1 to {MAX_DAYS}.")
        self.days = days
        self.last_day = date.fromtimestamp(time.time())
        self.first_day = self.last_day - timedelta(days - 1)
        self.start_time = _get_midnight_timestamp(self.first_day)

    def count_activity(
        self, counter_names: Sequence[str], occurrences: Iterable[tuple[str, float]]
    ) -> ActivityCounts:
        """Count `occurrences`, each one of `counter_names` and a timestamp, in daily buckets.

        In a long period, each bucket spans several days.
        """
        bucket_days = math.ceil(self.days / _MAX_BUCKETS)
        start_days = [self.first_day + timedelta(day) for day in range(0, self.days, bucket_days)]
        start_times = [_get_midnight_timestamp(day) for day in start_days]
        counts = Counter(
            (name, bisect.bisect(start_times, timestamp) - 1) for name, timestamp in occurrences
        )
        buckets = range(len(start_days))
        return ActivityCounts(
            totals={name: sum(counts[name, index] for index in buckets) for name in counter_names},
            series=[
                {"date": str(day), **{name: counts[name, index] for name in counter_names}}
                for index, day in enumerate(start_days)
            ],
            bucket_days=bucket_days,
        )


def _get_midnight_timestamp(day: date) -> float:
    return datetime(day.year, day.month, day.day).timestamp()
