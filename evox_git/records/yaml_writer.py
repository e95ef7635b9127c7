"""Write YAML that is readable in a diff: block scalars, no line folding, unsorted keys."""

import io
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from ruamel.yaml import events
from ruamel.yaml.cyaml import CEmitter  # type: ignore[attr-defined]

# Other YAML loaders would read these as numbers, dates, booleans or null unless they are quoted.
_AMBIGUOUS_SCALAR = re.compile(
    r"|[-+.0-9][-+.:_0-9a-fortxz ]*|[-+]?\.(inf|nan)|y|n|yes|no|on|off|true|false|null|~|=|<<", re.I
)
_UNLIMITED_WIDTH = 1 << 30


def dump(document: Any) -> bytes:
    """Serialize `document`, a tree of dicts, lists and strings. Raise TypeError for other types."""
    stream = io.BytesIO()
    emit = CEmitter(stream, allow_unicode=True, width=_UNLIMITED_WIDTH).emit
    emit(events.StreamStartEvent(encoding="utf-8"))
    emit(events.DocumentStartEvent(explicit=False))
    _emit_value(emit, document)
    emit(events.DocumentEndEvent(explicit=False))
    emit(events.StreamEndEvent())
    return stream.getvalue()


def _emit_value(emit: Callable[[events.Event], None], value: Any) -> None:
    if isinstance(value, str):
        emit(_build_scalar_event(str(value)))  # CEmitter rejects subclasses such as StrEnum
    elif isinstance(value, dict):
        emit(events.MappingStartEvent(None, None, True))
        for key, item in value.items():
            _emit_value(emit, key)
            _emit_value(emit, item)
        emit(events.MappingEndEvent())
    elif isinstance(value, list):
        emit(events.SequenceStartEvent(None, None, True))
        for item in value:
            _emit_value(emit, item)
        emit(events.SequenceEndEvent())
    else:
        raise TypeError(f"A record cannot contain a value of type {type(value).__name__}.")


@lru_cache(maxsize=1024)  # keys, verbs and the signer recur in every record
def _build_scalar_event(text: str) -> events.ScalarEvent:
    return events.ScalarEvent(None, None, (True, True), text, style=_select_style(text))


def _select_style(text: str) -> str | None:
    if "\n" in text or ": " in text or " #" in text:
        return "|"
    return "'" if _AMBIGUOUS_SCALAR.fullmatch(text) else None
