"""Group Markdown blocks into sections, each with a title and labelled parts."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from evox_git.exchange.notes.blocks import IMPLICIT_HEADING_LEVEL, Block, BlockKind, Role
from evox_git.exchange.notes.errors import describes_problem

# The titles and file names under which every subsection describes a problem.
TROUBLESHOOTING_TITLE = re.compile(
    r"(?i)trouble.?shoot|\bfaqs?\b|frequently.asked|gotchas?|pitfalls?|caveats|lessons.learned"
    r"|(?:known|common).(?:\w+.)?(?:issues|problems|errors|mistakes|failures)|故障|常见问题"
)
# The title of a group of problems, such as "Build errors".
CATEGORY_TITLE = re.compile(r"(?i)\b(?:issues|problems|errors|failures)\W*$")
_PROBLEM_TITLE = re.compile(r"(?i)\W*(?:problem|issue)\b")


@dataclass
class Section:
    """The blocks below `title`. The key None in `parts` holds the blocks before the first label."""

    title: str
    line: int
    level: int = 0
    ancestor_titles: tuple[str, ...] = ()
    has_subsections: bool = False
    parts: defaultdict[Role | None, list[Block]] = field(default_factory=lambda: defaultdict(list))


def group_sections(blocks: Iterable[Block], document_title: str) -> list[Section]:
    """Return the sections of `blocks`. The first, `document_title`, has what precedes a heading."""
    sections = [Section(document_title, 1)]
    ancestors = [sections[0]]
    label: Block | None = None
    for block in blocks:
        section = sections[-1]
        if block.kind == BlockKind.HEADING and not _is_inside_entry(block, label, section):
            while ancestors[-1].level >= block.level:
                ancestors.pop()
            ancestors[-1].has_subsections = True
            titles = tuple(ancestor.title for ancestor in ancestors)
            sections.append(Section(block.text, block.line, block.level, titles))
            ancestors.append(sections[-1])
            label = None
        elif block.kind == BlockKind.LABEL:
            if block.role in (Role.PROBLEM, Role.ERROR) and section.parts[Role.FIX]:
                # Another problem under the same heading. Its description becomes its title.
                titles = (
                    (*section.ancestor_titles, section.title)
                    if section.title
                    else section.ancestor_titles
                )
                sections.append(Section("", block.line, section.level, titles))
            label = block
        else:
            section.parts[label.role if label else None].append(block)
    return sections


def _is_inside_entry(heading: Block, label: Block | None, section: Section) -> bool:
    """Return whether `heading` subdivides the open part or problem, as "Option 1" does."""
    if heading.level < IMPLICIT_HEADING_LEVEL and TROUBLESHOOTING_TITLE.search(heading.text):
        return False
    if label and 0 < label.level < IMPLICIT_HEADING_LEVEL and label.role != Role.PROBLEM:
        return heading.level > label.level and not _PROBLEM_TITLE.match(heading.text)
    if label and label.role == Role.FIX and heading.level > section.level > 0:
        fix_blocks = section.parts[Role.FIX]
        if not fix_blocks or fix_blocks[0].kind == BlockKind.HEADING:
            return True  # the fix consists of its subheadings
    awaits_fix = section.parts[Role.PROBLEM] and not section.parts[Role.FIX]
    if awaits_fix and 0 < section.level < heading.level == IMPLICIT_HEADING_LEVEL:
        return True  # an unknown label between a symptom and its fix
    if heading.level <= section.level or describes_problem(heading.text):
        return False
    is_category = any(
        pattern.search(section.title) for pattern in (TROUBLESHOOTING_TITLE, CATEGORY_TITLE)
    )
    is_problem = describes_problem(section.title) and not is_category
    return section.level > 1 and (is_problem or bool(section.parts[Role.FIX]))
