"""Exit codes of Codex commands, which the transcript records but hook payloads omit.

This module is on the hook path.
"""

import json
import os

# A command's record is among the last lines, and includes up to a megabyte of output.
_TAIL_SIZES = (2**16, 2**22)
_EXIT_CODE_PREFIXES = ("Process exited with code ", "Exit code: ")
_MAX_HEADER_LENGTH = 300


def read_exit_code(transcript_path: str, call_id: str) -> int | None:
    """Return the exit code of the recent call `call_id`, or None if the transcript lacks it."""
    if not call_id or not os.path.isfile(transcript_path):
        return None
    try:
        with open(transcript_path, "rb") as file:
            file_size = file.seek(0, os.SEEK_END)
            for tail_size in _TAIL_SIZES:
                file.seek(max(file_size - tail_size, 0))
                exit_code = _find_exit_code(file.read(tail_size), call_id)
                if exit_code is not None or file_size <= tail_size:
                    return exit_code
    except OSError:
        return None
    return None


def split_output(output: str) -> tuple[int | None, str]:
    """Split a call's `output` into the exit code in Codex's header, if any, and the rest."""
    if output.startswith('{"output":'):
        try:
            wrapper = json.loads(output)
            return int(wrapper["metadata"]["exit_code"]), str(wrapper["output"])
        except ValueError, TypeError, KeyError, OverflowError:
            return None, output
    header, separator, body = output.partition("\nOutput:\n")
    if not separator or "Wall time" not in header or len(header) > _MAX_HEADER_LENGTH:
        return None, output
    for line in header.splitlines():
        last_word = line.rpartition(" ")[2]
        if line.startswith(_EXIT_CODE_PREFIXES) and last_word.removeprefix("-").isdecimal():
            return int(last_word), body
    return None, body


def _find_exit_code(tail: bytes, call_id: str) -> int | None:
    encoded_id = json.dumps(call_id).encode()
    for line in reversed(tail.split(b"\n")):
        if encoded_id in line:
            exit_code = _parse_exit_code(line, call_id)
            if exit_code is not None:
                return exit_code
    return None


def _parse_exit_code(line: bytes, call_id: str) -> int | None:
    try:
        payload = json.loads(line)["payload"]
        if payload["type"] == "item_completed" and payload["item"]["id"] == call_id:
            return int(payload["item"]["exit_code"])
        if payload["type"] == "function_call_output" and payload["call_id"] == call_id:
            exit_code, _ = split_output(payload["output"])
            return exit_code
    except ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError:
        pass  # The line is truncated, or Codex is still writing it.
    return None
