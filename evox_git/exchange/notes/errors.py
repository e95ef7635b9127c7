"""Find the error messages that a piece of Markdown quotes."""

import re
from collections.abc import Iterable, Iterator
from textwrap import dedent

from evox_git.exchange.notes.blocks import Block, BlockKind
from evox_git.text.error_text import is_error_output

_OUTPUT_LANGUAGES = ("", "text", "txt", "plain", "plaintext", "console", "log", "output", "none")
_SHELL_LANGUAGES = ("sh", "bash", "shell", "zsh", "shell-session", "powershell", "cmd")
_QUOTATION = re.compile(r"``(.{1,500}?)``|`([^`]+)`|\"([^\"\n]+)\"|“([^“”\n]+)”|^> ?(.+)", re.M)
# Wording that is typical of an error message, for text that is known to be output or a quotation.
_FAILURE_WORDS = re.compile(
    r"(?i)error(?!s)|exception|\b(?:fatal|fail(?:ed|ure)|cannot|can't|couldn't|could not|unable to"
    r"|not (?:found|permitted|allowed|supported|defined|recognized|available|set|a \w+)|denied"
    r"|refused|invalid|no such|no \w+ (?:named|left|found)|already (?:in use|exists)|timed? ?out"
    r"|missing|unexpected|unknown|unauthorized|forbidden|does not|exceeded|too (?:many|long|large)"
    r"|out of memory|(?-i:E[A-Z]{4,}))\b|错误|失败|无法"
)
# Wording with which a person describes a problem or asks about one.
_PROBLEM_WORDS = re.compile(
    r"(?i)\?\W{0,9}$|n[’']t\b|\b(?:not|no|never|nothing|fail\w*|problem|issue|hang\w*|crash\w*"
    r"|workaround|stuck|slow|broken|break\w*|timing out|wrong|lost|empty|blank|blocked|locked"
    r"|ignored|rejected|conflicts?|mismatch|disappears?|freezes?)\b"
)
# The words before a quotation that identify it as a program's message.
_REPORTING_WORDS = re.compile(
    r"(?i)(?<!never )\b(?:says?|prints|reports|returns?|shows|throws|raises|(?:fails|exits) with"
    r"|error|warning|message):? $"
)
_MESSAGE_START = re.compile(r"(?i)(?:cannot|could not|unable to|failed to|no such|[a-z]+: [a-z])")
_FENCED_CODE = re.compile(r"(?s)```(?:([\w-]*) *\n)?(.*?)```")
# A code span that starts a paragraph or list item, and the verbs that tell it from a command.
_LEADING_CODE_SPAN = re.compile(r"(?:[-*+] +)?`([^`]+)`")
_NAMED_ERROR = re.compile(
    r"\berror(?: is|:)? `([^`]{1,300})`|\b(?:the|an?) `([^`]{1,300})` error\b"
)
_MESSAGE_VERBS = re.compile(r" (?:is|are|was|has|must|not|cannot|would|requires|exceeds) ")
_ERROR_CODE = re.compile(r"E[A-Z]{4,}|ERR_\w+|\w+(?:Error|Exception)|[A-Z]+_?[A-Z]?\d{3,}")
# The end of a sentence that introduces output, such as "this error is thrown:".
_ERROR_ANNOUNCEMENT = re.compile(r"(?i)\b(?:this|following|an) (?:error|message)s?\b[^.,]*:$")
_MAX_ANNOUNCEMENT_LENGTH = 100
_MIN_MESSAGE_WORDS = 3


def find_errors(blocks: Iterable[Block], is_problem: bool) -> Iterator[str]:
    """Yield the errors in `blocks`. If they describe a problem, less typical output qualifies."""
    previous_text = ""
    for block in blocks:
        is_announced = bool(_ERROR_ANNOUNCEMENT.search(previous_text[-_MAX_ANNOUNCEMENT_LENGTH:]))
        previous_text = block.text
        if block.kind != BlockKind.CODE:
            yield from find_quoted_errors(block.text)
            yield from find_errors(_list_nested_code(block), is_problem)
        elif block.language in _OUTPUT_LANGUAGES + _SHELL_LANGUAGES:
            # A comment in a script can mention an error.
            output = re.sub(r"(?m)^\s*#.*\n?", "", block.text)
            is_error_chain = output.count(": ") > 1 and "\n" not in output  # "open x: read: ..."
            is_output = is_problem or is_error_chain or block.language in _OUTPUT_LANGUAGES
            if is_error_output(output) or (
                (is_output or is_announced) and _FAILURE_WORDS.search(output)
            ):
                yield output
        elif is_problem and is_error_output(block.text):
            yield block.text


def _list_nested_code(block: Block) -> list[Block]:
    """Return the fenced code blocks inside the list item or quotation `block`."""
    return [
        Block(BlockKind.CODE, block.line, dedent(code).strip(), language=language.lower())
        for language, code in _FENCED_CODE.findall(block.text)
    ]


def find_explained_messages(blocks: Iterable[Block]) -> Iterator[str]:
    """Yield the quotations that `blocks` set apart, begin with, or call an error."""
    for block in blocks:
        if block.kind == BlockKind.CODE:
            continue
        text = " ".join(_FENCED_CODE.sub("", block.text).split())
        if text.startswith(">"):
            yield from find_quoted_errors(block.text)
        if (span := _LEADING_CODE_SPAN.match(text)) and _MESSAGE_VERBS.search(span[1]):
            yield span[1]
        for match in _NAMED_ERROR.finditer(text):
            if len((message := match[1] or match[2]).split()) >= _MIN_MESSAGE_WORDS:
                yield message


def find_error_output(blocks: Iterable[Block]) -> list[str]:
    """Return the code in `blocks`, nested or not, that has the format of an error message."""
    code_blocks = (
        code
        for block in blocks
        for code in ([block] if block.kind == BlockKind.CODE else _list_nested_code(block))
        if code.language in _OUTPUT_LANGUAGES
    )
    return [code.text for code in code_blocks if is_error_output(code.text)]


def find_quoted_errors(text: str) -> Iterator[str]:
    """Yield the code spans and quotations in `text` that read as error messages."""
    for match in _QUOTATION.finditer(_FENCED_CODE.sub("", text)):
        quotation = " ".join(match[match.lastindex or 0].split())
        is_sentence = len(quotation.split()) >= _MIN_MESSAGE_WORDS
        if is_sentence and (is_error_output(quotation) or _FAILURE_WORDS.search(quotation)):
            yield quotation


def _is_reported(quotation: re.Match[str]) -> bool:
    """Return whether the words before `quotation` attribute it to a program, as "it says" does."""
    start = quotation.start()
    return bool(_REPORTING_WORDS.search(quotation.string, max(start - 20, 0), start))


def unwrap_lines(error: str) -> str:
    """Return `error` without the line breaks that a page inserts in the middle of a sentence."""
    return re.sub(r"(?m)^(.{50,}[a-z,])\n(?=[a-z]+ [a-z])", r"\1 ", error)


def is_error_code(text: str) -> bool:
    """Return whether `text` identifies an error, as `ENOENT` and `TS2307` do."""
    return bool(_ERROR_CODE.fullmatch(text))


def find_symptom_output(blocks: Iterable[Block]) -> list[str]:
    """Return the terminal output in `blocks`, which are labelled as a symptom or an error."""
    code_blocks = (block for block in blocks if block.kind == BlockKind.CODE)
    return [block.text for block in code_blocks if block.language in _OUTPUT_LANGUAGES]


def find_title_errors(title: str, is_troubleshooting: bool = False) -> list[str]:
    """Return the errors that `title` quotes, or `title` itself if it is an error message."""
    if errors := list(find_quoted_errors(title)):
        return errors
    plain_title = title.replace("`", "")
    if is_error_output(plain_title) or is_error_code(plain_title):
        return [plain_title]
    if not is_troubleshooting:
        return []
    if _MESSAGE_START.match(plain_title):
        return [plain_title]
    for match in _QUOTATION.finditer(title):
        quotation = match[match.lastindex or 0]
        is_subject = match[0] == title or (match.start() == 0 and title[0] != "`")
        is_message = is_subject or _is_reported(match) or describes_problem(quotation)
        # A shorter fragment is recalled less reliably than the keywords of the title.
        is_sentence = len(quotation.split()) >= _MIN_MESSAGE_WORDS
        if (is_message and is_sentence) or (_is_reported(match) and is_error_code(quotation)):
            errors.append(quotation)
    return errors


def describes_problem(text: str) -> bool:
    """Return whether `text` mentions a failure or asks a question."""
    return bool(_FAILURE_WORDS.search(text) or _PROBLEM_WORDS.search(text))
