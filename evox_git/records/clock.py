"""Record timestamps: ISO 8601 in UTC, with milliseconds and a fixed width."""

from datetime import UTC, datetime, timedelta

_RESOLUTION = timedelta(milliseconds=1)
_MAX_DATETIME = datetime.max.replace(tzinfo=UTC)


def format_timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def get_current_timestamp() -> str:
    return format_timestamp(datetime.now(UTC))


def increment_timestamp(timestamp: str) -> str:
    """Return `timestamp` plus 1 ms, saturating at the greatest timestamp."""
    moment = datetime.fromisoformat(timestamp)
    return format_timestamp(moment + min(_RESOLUTION, _MAX_DATETIME - moment))


def get_next_timestamp(latest: str | None) -> str:
    """Return a timestamp that sorts after `latest`, even if the system clock is behind it."""
    if not latest:
        return get_current_timestamp()
    return max(get_current_timestamp(), increment_timestamp(latest))
