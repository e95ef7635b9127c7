"""The rates that reports show."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypedDict


class FeedbackRate(TypedDict):
    delivered: int
    answered: int
    rate: float | None


class Delivery(NamedTuple):
    """Genes that an agent received. A key identifies a gene and, in a team, its recipient."""

    keys: Sequence[str]


class Response(NamedTuple):
    """Feedback on the genes with the given keys."""

    keys: Sequence[str]


def compute_rate(count: int, total: int) -> float | None:
    """Return `count` / `total`, or None if `total` is 0: no observations is not a rate of zero."""
    return round(count / total, 3) if total else None


def compute_feedback_rate(history: Iterable[Delivery | Response]) -> FeedbackRate:
    """Return the fraction of the non-empty deliveries in `history` that received a response.

    A response counts only for the latest delivery of its gene.
    """
    latest_delivery_by_key: dict[str, int] = {}
    answered_deliveries: set[int] = set()
    delivery_count = 0
    for item in history:
        if isinstance(item, Response):
            for key in item.keys:
                if key in latest_delivery_by_key:
                    answered_deliveries.add(latest_delivery_by_key[key])
        elif item.keys:
            delivery_count += 1
            latest_delivery_by_key.update(dict.fromkeys(item.keys, delivery_count))
    return {
        "delivered": delivery_count,
        "answered": len(answered_deliveries),
        "rate": compute_rate(len(answered_deliveries), delivery_count),
    }
