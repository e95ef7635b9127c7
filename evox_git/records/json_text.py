"""Parse JSON and JSON Lines. The caller's decoder determines how numbers are read."""

import io
import json
from collections.abc import Iterator
from typing import Any

from evox_git.errors import InputError

_JSON_WHITESPACE = " \t\r\n"


def try_parse(text: str, decoder: json.JSONDecoder) -> Any:
    """Return the value that `text` encodes, or an InputError if it is invalid."""
    try:
        return decoder.decode(text)
    except json.JSONDecodeError as error:
        cause = f"The text is not valid JSON: {error.msg}."
        return InputError(cause, "Correct the syntax and try again.", line=error.lineno)
    except RecursionError:
        return InputError("The JSON is nested too deeply.", "Flatten the structure.")
    except InputError as error:  # raised by a hook of `decoder`
        return error


def starts_with_value(text: str, decoder: json.JSONDecoder) -> bool:
    """Return whether `text` starts with a complete JSON value, whatever follows it."""
    try:
        decoder.raw_decode(text.lstrip(_JSON_WHITESPACE))
    except json.JSONDecodeError, RecursionError, InputError:
        return False
    return True


def iterate_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the number and the stripped content of each non-blank line of `text`."""
    for line_number, line in enumerate(io.StringIO(text, newline=None), 1):
        # Concatenating files leaves the byte order mark of each at the start of a line.
        if content := line.lstrip("\ufeff").strip():
            yield line_number, content
