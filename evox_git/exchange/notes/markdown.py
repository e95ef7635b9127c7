"""Extract problems and their fixes from troubleshooting pages, FAQs and instruction files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter

from evox_git.exchange.notes.blocks import (
    MAX_HEADING_LENGTH,
    Block,
    BlockKind,
    Role,
    classify_label,
    parse_blocks,
)
from evox_git.exchange.notes.errors import (
    describes_problem,
    find_error_output,
    find_errors,
    find_explained_messages,
    find_quoted_errors,
    find_symptom_output,
    find_title_errors,
    is_error_code,
)
from evox_git.exchange.notes.note import Entry, Note, Omission
from evox_git.exchange.notes.sections import TROUBLESHOOTING_TITLE, Section, group_sections

_BOILERPLATE_TITLE = re.compile(
    r"(?i)\W*(?:(?:table of )?contents|see also|changelog|license"
    r"|(?:\w+ )?(?:resources|references|links|support)|related .*|contact.*|contributing|still .*"
    r"|(?:\w+ to )?(?:get|getting|need|ask for) (?:\w+ )?help"
    r"|(?:report|fil|creat|open)(?:e|ing)? .*(?:bug|issue)s?)\W*"
)
# The title of reference material, or of a procedure that applies to any problem.
_GENERAL_TITLE = re.compile(
    r"(?i)^(?:start (?:here|with)|(?:first|general|quick|useful|basic) |before |enabl|collect)"
    r"|\b(?:index|ranges|reference|overview|introduction|summary|checklist|tips|commands|logs"
    r"|logging|diagnostics?|debugging|debug mode|prevention|best practices|configuration)\W*$"
)
# A question that asks for a fact, as opposed to a cause or a procedure.
_FACTUAL_QUESTION = re.compile(
    r"(?i)(?:is|are|does|do|can|will|should|who|which|where|when|what(?: is|'s| are| does)"
    r"|how (?:does|is|much|many))\b.*\?"
)
_TASK_TITLE = re.compile(r"(?i)\w{2,}ing |how |for |to |i want ")
_TITLE_PREFIX = re.compile(
    r"^[^\w`\"'“.]*(?:\d+(?:\.\d+)*[.):]? +)?(?:(?i:problem|issue|q|question)(?: #?\d+)?[:.] *)?"
)
_LEAD_IN = re.compile(r"\*\*(.+?)\*\*.", re.S)
_LIST_MARKER = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+")
_MAX_TITLE_LENGTH = 160
_MIN_SYMPTOM_WORDS = 3
_NO_PROBLEM = "it does not describe a problem and its fix"


def read_markdown(text: str, document_title: str) -> Iterator[Entry]:
    """Yield a note or an omission for each section of `text` that has content."""
    for section in group_sections(parse_blocks(text), document_title):
        if any(section.parts.values()):
            yield from _convert_section(section)


def format_blocks(blocks: Iterable[Block]) -> str:
    """Return `blocks` as Markdown."""
    text = ""
    previous_kind = None
    for block in blocks:
        is_row = block.kind in (BlockKind.LIST_ITEM, BlockKind.TABLE_ROW)
        text += "\n" if is_row and block.kind == previous_kind else "\n\n"
        if block.kind == BlockKind.CODE:
            text += f"```{block.language}\n{block.text}\n```"
        else:
            text += block.text
        previous_kind = block.kind
    return text.strip()


def clean_title(title: str) -> str:
    """Return the first line of `title` without numbering, anchors and emphasis."""
    title = title.strip().partition("\n")[0][:MAX_HEADING_LENGTH]
    title = re.sub(r"\{#[^}]*\}|<a [^>]*>|</a>|\*\*", "", title)
    title = re.sub(r"\[([^\]]+)\]\([^)]*\)", r"\1", _TITLE_PREFIX.sub("", title)).strip(" :")
    if len(title) > _MAX_TITLE_LENGTH:
        return title[:_MAX_TITLE_LENGTH].rpartition(" ")[0] + "..."
    return title


def _convert_section(section: Section) -> list[Entry]:
    title = clean_title(section.title)
    titles = (*section.ancestor_titles, title)
    is_category = bool(TROUBLESHOOTING_TITLE.search(title))
    is_troubleshooting = any(map(TROUBLESHOOTING_TITLE.search, titles))
    if any(_BOILERPLATE_TITLE.fullmatch(text) for text in titles[-2:]):
        return [Omission(section.line, title, _NO_PROBLEM)]
    if section.parts[Role.FIX] and (is_troubleshooting or _has_problem(section)):
        return [_convert_labelled_section(section, title, is_category)]
    if entries := _convert_rows(section, is_category, is_troubleshooting):
        return entries
    title_errors = find_title_errors(title, is_troubleshooting)
    if not (is_troubleshooting or title_errors):
        return [Omission(section.line, title, _NO_PROBLEM)]
    has_code = any(block.kind == BlockKind.CODE for block in section.parts[None])
    has_own_entry = bool(title_errors) or (
        has_code and (section.level > 1 or describes_problem(title))
    )
    if is_category or (section.has_subsections and not has_own_entry):
        return [Omission(section.line, title, "it only introduces the entries below it")]
    return [_convert_prose_section(section, title, title_errors)]


def _convert_prose_section(section: Section, title: str, title_errors: list[str]) -> Entry:
    """Convert a section whose fix has no label. All of its text but the errors is the fix."""
    blocks = sorted(chain(*section.parts.values()), key=attrgetter("line"))
    errors = [*find_errors(_list_leading_blocks(blocks), is_problem=False), *title_errors]
    errors += find_explained_messages(blocks)
    errors = errors or find_error_output(blocks)
    fix = format_blocks(block for block in blocks if block.text not in errors)
    if not (errors or _is_problem_entry(section, title, fix)):
        return Omission(section.line, title, _NO_PROBLEM)
    if not fix or not (section.parts[None] or section.parts[Role.CAUSE] or _has_steps(blocks)):
        return Omission(section.line, title, "it describes a problem, but no fix")
    title = title or clean_title(fix)
    return Note(section.line, _build_key(section, title), title, fix, tuple(errors))


def _is_problem_entry(section: Section, title: str, text: str) -> bool:
    """Return whether `section`, which quotes no error and labels no fix, is about a problem."""
    if _FACTUAL_QUESTION.fullmatch(title):
        return describes_problem(title.removesuffix("?"))
    if _has_problem(section):
        return True
    if _GENERAL_TITLE.search(title):
        return False
    # Under a troubleshooting title, any other clause states a symptom, whatever its wording.
    is_symptom = len(title.split()) >= _MIN_SYMPTOM_WORDS and not _TASK_TITLE.match(title)
    return is_symptom or describes_problem(text)


def _has_steps(blocks: Sequence[Block]) -> bool:
    """Return whether a list follows a code block, as an unlabelled fix follows its error."""
    remainder = blocks[len(_list_leading_blocks(blocks)) :]
    has_code = any(block.kind == BlockKind.CODE for block in blocks)
    return has_code and any(block.kind == BlockKind.LIST_ITEM for block in remainder)


def _has_problem(section: Section) -> bool:
    has_label = any(section.parts[role] for role in (Role.PROBLEM, Role.ERROR, Role.CAUSE))
    return has_label or describes_problem(section.title)


def _list_leading_blocks(blocks: Sequence[Block]) -> Sequence[Block]:
    """Return the blocks up to the first code block, which state the problem if any do."""
    kinds = [block.kind for block in blocks]
    return blocks[: kinds.index(BlockKind.CODE) + 1] if BlockKind.CODE in kinds else blocks[:2]


def _convert_labelled_section(section: Section, title: str, is_category: bool) -> Note:
    parts = section.parts
    description = [*parts[Role.PROBLEM], *parts[None]]
    errors = list(find_errors([*parts[Role.ERROR], *description], is_problem=True))
    errors = errors or find_symptom_output(parts[Role.PROBLEM])
    if parts[Role.ERROR] and not errors:
        errors = [parts[Role.ERROR][0].text.strip('`"')]
    if parts[Role.PROBLEM] and not errors:
        errors = find_title_errors(clean_title(parts[Role.PROBLEM][0].text), True)
    errors += find_title_errors(title, is_troubleshooting=True)
    prose = [block for block in description if block.kind != BlockKind.CODE]
    if is_category or not title or (section.level == 0 and prose):
        stated_problem = [*parts[Role.PROBLEM], *parts[Role.ERROR], *prose]
        title = clean_title(stated_problem[0].text) if stated_problem else title
    return Note(
        section.line,
        _build_key(section, title),
        title,
        format_blocks(parts[Role.FIX]),
        tuple(errors),
        avoid=format_blocks(parts[Role.AVOID]),
        context=format_blocks([*prose, *parts[Role.CAUSE]]),
    )


def _convert_rows(section: Section, is_category: bool, is_troubleshooting: bool) -> list[Entry]:
    """Return an entry for each table row or list item, if they are separate problems."""
    entries: list[Entry] = []
    for block in section.parts[None]:
        if block.kind == BlockKind.TABLE_ROW:
            entries += _convert_table_row(section, block)
        elif block.kind == BlockKind.LIST_ITEM and (is_category or not is_troubleshooting):
            entries.append(_convert_list_item(section, block, is_category))
    return entries if any(isinstance(entry, Note) for entry in entries) else []


def _convert_table_row(section: Section, row: Block) -> list[Note]:
    values = {classify_label(header): value for header, value in reversed(row.cells)}
    problem = values.get(Role.ERROR) or values.get(Role.PROBLEM)
    if not (problem and values.get(Role.FIX)):
        return []
    title = clean_title(problem)
    errors = [problem.strip('`"')] if Role.ERROR in values else find_title_errors(title, True)
    if is_error_code(code := row.cells[0][1].strip("`* ")) and code not in problem:
        errors.insert(0, f"{code}: {title}")
    key, cause = _build_key(section, title), values.get(Role.CAUSE, "")
    return [Note(row.line, key, title, values[Role.FIX], tuple(errors), context=cause)]


def _convert_list_item(section: Section, item: Block, is_category: bool) -> Entry:
    text = _LIST_MARKER.sub("", item.text)
    lead_in = _LEAD_IN.match(text)
    first_sentence = re.split(r"(?<=[.!?])\s", " ".join(text.split()), maxsplit=1)[0]
    title = clean_title(lead_in[1] if lead_in else first_sentence)
    errors = tuple(find_quoted_errors(text))
    if re.fullmatch(r"\[[^\]]*\]\([^)]*\)", text.strip().partition("\n")[0]):
        return Omission(item.line, title, "it is only a link")
    if not (errors or (is_category and not _GENERAL_TITLE.search(section.title))):
        return Omission(item.line, title, _NO_PROBLEM)
    return Note(item.line, _build_key(section, title), title, text, errors)


def _build_key(section: Section, title: str) -> str:
    parent_titles = map(clean_title, section.ancestor_titles[1:])
    return " > ".join([*parent_titles, title])
