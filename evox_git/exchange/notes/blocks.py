"""Split Markdown into a flat sequence of headings, labels and content blocks."""

import html
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode


class Role(Enum):
    """What a part of an entry describes."""

    PROBLEM = auto()
    ERROR = auto()
    CAUSE = auto()
    FIX = auto()
    AVOID = auto()
    OTHER = auto()


class BlockKind(Enum):
    HEADING = auto()
    LABEL = auto()
    CODE = auto()
    TEXT = auto()
    LIST_ITEM = auto()
    TABLE_ROW = auto()


class Block(NamedTuple):
    """A block that starts at `line`. `text` is its Markdown, or the content of a code block."""

    kind: BlockKind
    line: int
    text: str
    level: int = 0  # of a heading, or of a label that is written as one
    role: Role | None = None  # of a label
    language: str = ""  # of a code block
    cells: tuple[tuple[str, str], ...] = ()  # the column headers and values of a table row


# The level of a bold paragraph or an HTML summary that serves as a heading.
IMPLICIT_HEADING_LEVEL = 7
_LABEL_PATTERNS = {
    Role.AVOID: r"what (didn.?t|did not|does not|doesn.?t) work|avoid|don.?t|wrong|bad|incorrect",
    Role.FIX: r"(how to )?(fix(es|ed)?|resolve|solve)( it| this)?|solutions?|resolutions?|answer|a"
    r"|work-?arounds?|remed(y|ies|iation)|mitigation|recovery|(next )?action|try( this)?"
    r"|(troubleshooting |next )?steps?( to (fix|resolve))?|checks?|checklist|correct|good|guidance"
    r"|what to (do|try|check)|(?:causes?|meaning) ?(?:and|&|/) ?(?:fix(es)?|solutions?)"
    r"|解决(方法|方案|办法)?|修复",
    Role.ERROR: r"errors? (message|output|log|text|code)s?|error|message|错误(信息)?|报错",
    Role.PROBLEM: r"problem( description)?|issue|symptoms?|question|q|description|context"
    r"|failure|(?:symptom|problem|error) ?(?:or|/) ?(?:symptom|error|message)"
    r"|(what |if )?you see|when to apply|问题|症状|现象",
    Role.CAUSE: r"(root )?causes?|reason|why( (it|this) happens)?|explanation|diagnosis|原因"
    r"|what it means|meaning",
    Role.OTHER: r"prevention|why this (works|matters)|related( issues)?|references?|see also"
    r"|verif(y|ication)|status|examples?|impact|severity",
}
_LABEL_QUALIFIER = (
    r"(?:(?:the|quick|possible|likely|probable|common|recommended|suggested|permanent"
    r"|temporary) )*"
)
_LABEL_SUFFIX = r"(?: \d+| applied| (?:in|for) v?\d\S*)?(?: \([^)]*\))?"
_LABELLED_LINE = re.compile(
    r"(?:[-*+] +)?[^\w`]{0,6}([\w '’()-]{1,40}?)[*_]*\s?[:：][*_]*\s*(.*)", re.S
)
_BOLD_LINE = re.compile(r"(?:\*\*|__)(?!.*(?:\*\*|__).*(?:\*\*|__))(.+?)(?:\*\*|__):?")
_HTML_TAG = re.compile(r"<[^<>]*>")
_HTML_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
# Longer text is not a label or a title. The limits keep the patterns that read them fast.
_MAX_LABEL_LENGTH = 80
MAX_HEADING_LENGTH = 500
# Inline markup stays as it is written, so only blocks are parsed.
_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")


def classify_label(text: str) -> Role | None:
    """Return the role that `text`, such as "Root cause", announces."""
    if len(text) > _MAX_LABEL_LENGTH:
        return None
    label = re.sub(r"^[\W\d_]+|[^\w)]+$", "", text).lower()
    for role, pattern in _LABEL_PATTERNS.items():
        if re.fullmatch(f"{_LABEL_QUALIFIER}(?:{pattern}){_LABEL_SUFFIX}", label):
            return role
    return None


def parse_blocks(text: str) -> list[Block]:
    """Return the blocks of the Markdown `text`, whose line endings are `\\n`."""
    lines = text.split("\n")
    tree = SyntaxTreeNode(_PARSER.parse(text))
    return [block for node in tree.children for block in _convert_node(node, lines)]


def _convert_node(node: SyntaxTreeNode, lines: list[str]) -> Iterator[Block]:
    assert node.map
    start, end = node.map
    source = "\n".join(lines[start:end]).strip("\n")
    match node.type:
        case "heading":
            yield from _convert_heading(node.children[0].content, start + 1, int(node.tag[1]))
        case "fence" | "code_block":
            language = node.info.strip().partition(" ")[0].lower()
            yield Block(BlockKind.CODE, start + 1, node.content.strip("\n"), language=language)
        case "bullet_list" | "ordered_list":
            for item in node.children:
                yield from _convert_node(item, lines)
        case "list_item":
            yield from _split_label(Block(BlockKind.LIST_ITEM, start + 1, source))
        case "table":
            yield from _convert_table(node, lines)
        case "html_block":
            source = _HTML_COMMENT.sub("", source)
            summary, end_tag, rest = source.partition("</summary>")
            if end_tag:
                title = html.unescape(_HTML_TAG.sub("", summary.rpartition("<summary>")[2]))
                yield from _convert_heading(title.strip(), start + 1, IMPLICIT_HEADING_LEVEL)
                source = rest
            if content := _HTML_TAG.sub("", source).strip():
                yield Block(BlockKind.TEXT, start + 1, html.unescape(content))
        case "paragraph" | "blockquote":
            yield from _convert_paragraph(source, start + 1)


def _convert_heading(title: str, line: int, level: int) -> Iterator[Block]:
    title = title[:MAX_HEADING_LENGTH]
    # A heading such as "Error messages" introduces entries, and does not label a part of one.
    is_category = level < IMPLICIT_HEADING_LEVEL and title.lower().endswith(("messages", "codes"))
    if not is_category and (role := classify_label(title)):
        yield Block(BlockKind.LABEL, line, title, level, role)
        return
    label, _, rest = title.partition(":")
    if rest and classify_label(label) == Role.FIX:  # "Solution 2: Clear the cache"
        yield Block(BlockKind.LABEL, line, label, level, Role.FIX)
        yield Block(BlockKind.TEXT, line, rest.strip())
    else:
        yield Block(BlockKind.HEADING, line, title, level)


def _convert_paragraph(source: str, line: int) -> Iterator[Block]:
    """Split `source` at each line that starts with a label, or is a bold title."""
    pending_lines: list[str] = []
    start = line
    for number, text in enumerate(source.split("\n"), line):
        can_be_title = number == line and len(text) <= MAX_HEADING_LENGTH
        if can_be_title and (title := _BOLD_LINE.fullmatch(text.strip())):
            yield from _convert_heading(title[1], number, IMPLICIT_HEADING_LEVEL)
            start = number + 1
            continue
        if pending_lines and _match_label(text):
            yield from _split_label(Block(BlockKind.TEXT, start, "\n".join(pending_lines)))
            pending_lines, start = [], number
        pending_lines.append(text)
    if pending_lines:
        yield from _split_label(Block(BlockKind.TEXT, start, "\n".join(pending_lines)))


def _match_label(text: str) -> tuple[Role, str, str] | None:
    """Return the role, the label and the rest of `text`, if it starts with a label and a colon."""
    match = _LABELLED_LINE.match(text)
    if match and (role := classify_label(match[1])):
        return role, match[1], match[2]
    return None


def _split_label(block: Block) -> Iterator[Block]:
    if not (match := _match_label(block.text)):
        yield block
        return
    role, label, rest = match
    yield Block(BlockKind.LABEL, block.line, label, role=role)
    if role == Role.ERROR and block.text.startswith(f"{label}: "):
        rest = block.text  # a plain "Error: " is part of the message
    if rest.strip():
        yield Block(BlockKind.TEXT, block.line, rest.strip())


def _convert_table(node: SyntaxTreeNode, lines: list[str]) -> Iterator[Block]:
    header, *rows = (row for section in node.children for row in section.children)
    names = [cell.children[0].content for cell in header.children]
    for row in rows:
        assert row.map
        values = [cell.children[0].content for cell in row.children]
        cells = tuple(zip(names, values, strict=True))
        yield Block(BlockKind.TABLE_ROW, row.map[0] + 1, lines[row.map[0]], cells=cells)
