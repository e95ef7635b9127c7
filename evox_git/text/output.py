"""Select the lines of a program's output that may contain its error."""

import re
from collections import Counter

MAX_LINES = 120
MAX_LINE_LENGTH = 600
BANNER_PREFIXES = ("===", "!!!", "###", "@@@")
_ERROR_KEYWORDS = (
    "error", "err!", "fatal", "exception", "fail", "panic", "denied", "refus", "reject", "cannot",
    "can't", "unable", "invalid", "unexpected", "undefined", "unknown", "missing", "unsupported",
    "abort", "错误", "失败", "无法", "not found", "not allowed", "no such", "could not", "does not",
    "is not", "too many", "timed out",
)  # fmt: skip
_STACK_FRAME_PREFIXES = ('File "', "at ", "--> ", "Traceback (", "from /", "^", "~~")
# A keyword that occurs this often in a log does not indicate its error.
_MAX_KEYWORD_COUNT = MAX_LINES * 4
# CI services put a timestamp before every line, so the start of a log shows whether it has them.
_CI_TIMESTAMP_PATTERN = r"\n\d{4}-\d\d-\d\dT[\d:.]+Z "
_TIMESTAMP_SEARCH_LENGTH = 200
# What programs print at the start of every line of a message.
_GUTTERS = ("npm error", "npm ERR!", "remote:", "│")
# A line that is shorter than this was not wrapped.
_MIN_WRAP_WIDTH = 56
_MAX_WRAP_WIDTH = 160
# Words that cannot end a sentence.
_CONNECTIVES = frozenset(
    """a an and are as at be because been but by cannot for from has have if in is not of on or that
    the this to using was when which with without you your""".split()
)


def has_error_keyword(text: str) -> bool:
    # `map` is faster than a generator here, and every hook calls this function.
    return any(map(text.lower().__contains__, _ERROR_KEYWORDS))


def extract_excerpt(output: str) -> list[str]:
    """Return the distinct lines of `output`, or the MAX_LINES most likely to contain the error."""
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)
    if output.find("Z ", 0, _TIMESTAMP_SEARCH_LENGTH) > 0:
        output = re.sub(_CI_TIMESTAMP_PATTERN, "\n", f"\n{output}")
    lines = list(filter(str.strip, dict.fromkeys(output.splitlines())))
    if max(map(len, lines), default=0) > MAX_LINE_LENGTH:
        lines = [chunk for line in lines for chunk in _split_long_line(line)]
    return lines if len(lines) <= MAX_LINES else _select_rare_lines(lines)


def _split_long_line(line: str) -> list[str]:
    if len(line) <= MAX_LINE_LENGTH:
        return [line]
    # The chunks overlap, so that every short message is complete in at least one of them.
    step = MAX_LINE_LENGTH * 3 // 4
    return [line[offset : offset + MAX_LINE_LENGTH] for offset in range(0, len(line), step)]


def _select_rare_lines(lines: list[str]) -> list[str]:
    """Return the last of `lines`, and the earlier ones with a rare prefix or a rare keyword.

    Hundreds of progress lines share a prefix, whereas an error line shares its prefix with few.
    """
    log = "\n".join(lines).encode(errors="replace").lower()
    prefixes = [line[:7] for line in log.translate(None, b"0123456789 \t:.,-+[]()").split(b"\n")]
    prefix_counts = Counter(prefixes)
    frequencies: list[float] = [prefix_counts[prefix] for prefix in prefixes]
    # As a separate word, "error" can be rare in a log whose test names contain it.
    for keyword in (*_ERROR_KEYWORDS, " error "):
        sections = log.split(keyword.encode(), _MAX_KEYWORD_COUNT)
        if len(sections) <= _MAX_KEYWORD_COUNT:
            index = 0
            for section in sections[:-1]:
                index += section.count(b"\n")
                frequencies[index] = min(frequencies[index], len(sections) / 20)
    tail_start = len(lines) - MAX_LINES // 4
    # Among equally rare lines, the later one comes first.
    rarest_first = sorted(range(tail_start - 1, -1, -1), key=frequencies.__getitem__)
    selected_indexes = sorted(rarest_first[: MAX_LINES * 3 // 4])
    return [lines[index] for index in selected_indexes] + lines[tail_start:]


def extract_messages(lines: list[str]) -> dict[int, str]:
    """Return the `lines` that are neither stack frames nor quoted source code, by index."""
    messages = {}
    frame_indent = None
    # In pytest's report, lines marked E contain the error and indented lines contain source code.
    is_pytest_report = any(line.startswith("E   ") for line in lines)
    for index, line in enumerate(lines):
        text = line.strip()
        indent = len(line) - len(line.lstrip())
        is_in_frame = frame_indent is not None and indent > frame_indent
        if is_in_frame or (is_pytest_report and line.startswith(("    ", ">   "))):
            continue
        frame_indent = indent if text.startswith('File "') else None
        is_source = text.lstrip(">0123456789 ").startswith("|")
        if not is_source and not text.startswith(_STACK_FRAME_PREFIXES):
            messages[index] = text
    return messages


def join_wrapped_lines(messages: dict[int, str]) -> dict[int, str]:
    """Return `messages` with each wrapped sentence on one line, at the index of its first line."""
    joined: dict[int, str] = {}
    start = 0
    for index, text in messages.items():
        continuation = strip_gutter(text)
        is_continued = _is_wrapped(messages.get(index - 1, ""), continuation)
        if is_continued and len(joined[start]) < MAX_LINE_LENGTH:
            joined[start] += f" {continuation}"
        else:
            start = index
            joined[index] = text
    return joined


def strip_gutter(line: str) -> str:
    """Remove a prefix such as `npm error`, which is not part of the message, from `line`."""
    if line.startswith(_GUTTERS):
        line = line.removeprefix(next(filter(line.startswith, _GUTTERS)))
    return line.lstrip()


def _is_wrapped(line: str, next_line: str) -> bool:
    """Return whether `line` ends within a sentence that `next_line` continues."""
    if not _MIN_WRAP_WIDTH <= len(line) <= _MAX_WRAP_WIDTH:
        return False
    # A word with a colon, such as `fatal:`, starts another message.
    last_word, next_word = line.rpartition(" ")[2], next_line.partition(" ")[0]
    if next_word.endswith(":") or not next_word[:1].isalpha():
        return False
    if last_word in _CONNECTIVES:
        return True
    words = last_word + next_word
    is_sentence_end = next_line.endswith(".")
    return is_sentence_end and words.isalpha() and words.islower() and has_error_keyword(line)
