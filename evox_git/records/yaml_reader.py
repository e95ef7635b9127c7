"""Parse the subset of YAML that records use: mappings, lists and strings.

Reading the C parser's events is several times faster than building nodes. It also rejects a
malicious document at its first alias, or as soon as it exceeds `MAX_DEPTH`.
"""

from collections.abc import Iterator
from typing import Any

from ruamel.yaml import events
from ruamel.yaml.cyaml import CParser  # type: ignore[attr-defined]
from ruamel.yaml.error import YAMLError

from evox_git.errors import InputError

MAX_DEPTH = 8
_NULL_LITERALS = {"", "~", "null", "Null", "NULL"}
_BLOCK_STYLES = ("|", ">")
_START_EVENTS = (events.MappingStartEvent, events.SequenceStartEvent)
_END_EVENTS = (events.MappingEndEvent, events.SequenceEndEvent)
_NODE_EVENTS = (events.ScalarEvent, *_START_EVENTS)


def parse(text: str, allow_null: bool = False) -> Any:
    """Parse one YAML document, or raise InputError.

    Every scalar is a string. With `allow_null`, an unquoted `null` or an empty value is None.
    """
    next_event = CParser(text).get_event

    def parse_node(event: Any, depth: int) -> Any:
        event_type = type(event)
        if event.anchor is not None or event.ctag is not None:
            raise _build_error(
                event, "YAML anchors, aliases and tags are not allowed.", "Quote the value."
            )
        if event_type is events.ScalarEvent:
            if allow_null and not event.style and event.value in _NULL_LITERALS:
                return None
            return event.value
        if depth == MAX_DEPTH:
            raise _build_error(
                event, f"Nesting exceeds the limit of {MAX_DEPTH} levels.", "Flatten the structure."
            )
        if event_type is events.SequenceStartEvent:
            items = []
            while type(event := next_event()) is not events.SequenceEndEvent:
                items.append(parse_node(event, depth + 1))
            return items
        mapping = {}
        while type(event := next_event()) is not events.MappingEndEvent:
            key = parse_node(event, depth + 1)
            if type(key) is not str or not key.isascii():
                raise _build_error(
                    event, "A key is not a plain ASCII string.", "Rename or quote the key."
                )
            if key in mapping:
                raise _build_error(
                    event, f"The key `{key[:40]}` occurs twice.", "Remove one occurrence."
                )
            mapping[key] = parse_node(next_event(), depth + 1)
        return mapping

    try:
        next_event()  # stream start
        if type(next_event()) is events.StreamEndEvent:  # otherwise, document start
            return None
        document = parse_node(next_event(), 0)
        next_event()  # document end
        last_event = next_event()
    except YAMLError as error:
        raise _convert_syntax_error(error, text) from error
    if type(last_event) is not events.StreamEndEvent:
        raise _build_error(
            last_event,
            "The file contains a second document.",
            "Write one document, with a list for several items.",
        )
    return document


def _build_error(event: Any, cause: str, next_step: str) -> InputError:
    return InputError(cause, next_step, line=event.start_mark.line + 1)


def _convert_syntax_error(error: YAMLError, text: str) -> InputError:
    problem = getattr(error, "problem", None) or getattr(error, "reason", "")
    mark = getattr(error, "problem_mark", None)
    if ":\xa0" in text or "\n\xa0" in text:
        next_step = "Replace the no-break spaces (U+00A0) with ordinary spaces."
    else:
        next_step = (
            "Check the indentation, and quote values that contain `: ` or start with a symbol."
        )
    line = mark.line + 1 if mark else 1
    return InputError(f"The text is not valid YAML: {problem}.", next_step, line=line)


def _iterate_events(text: str) -> Iterator[Any]:
    return iter(CParser(text).get_event, None)


def find_field_lines(text: str) -> list[dict[str, range]]:
    """Return the line numbers of each field's value, for each outermost mapping in `text`.

    `text` must be a document that `parse` accepts.
    """
    mappings: list[dict[str, range]] = []
    depth = 0
    field_depth = 0  # the depth of the outermost mappings' keys; 0 until one is seen
    key = None  # the field whose value is being read
    first_line = 0
    for event in _iterate_events(text):
        if field_depth and depth == field_depth and isinstance(event, _NODE_EVENTS):
            if key is None:
                key = getattr(event, "value", "")
                continue
            first_line = event.start_mark.line + 1
            if getattr(event, "style", None) in _BLOCK_STYLES:
                first_line += 1  # skip the block scalar's header
        if isinstance(event, _START_EVENTS):
            depth += 1
            if isinstance(event, events.MappingStartEvent) and field_depth in (0, depth):
                field_depth = depth
                mappings.append({})
        elif isinstance(event, _END_EVENTS):
            depth -= 1
        if key is not None and depth == field_depth:
            end = event.end_mark
            last_line = end.line + 1 if end.column else end.line
            mappings[-1][key] = range(first_line, max(first_line, last_line) + 1)
            key = None
    return mappings


def extract_comments(text: str) -> str:
    """Return the comments of the valid YAML `text`, each on its original line number."""
    if "#" not in text:
        return ""
    fragments = []
    offset = 0
    for event in _iterate_events(text):
        if isinstance(event, events.ScalarEvent):
            start, end = event.start_mark.index, event.end_mark.index
            if event.style in _BLOCK_STYLES:  # the header line can end in a comment
                start += len(text[start:end].partition("\n")[0])
            fragments += [text[offset:start], "\n" * text.count("\n", start, end)]
            offset = end
    fragments.append(text[offset:])
    lines_without_scalars = "".join(fragments).split("\n")
    return "\n".join(line.partition("#")[2] for line in lines_without_scalars)
