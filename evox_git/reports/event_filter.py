"""Find the journal events that may relate to a gene, without parsing the other events.

`evox approve` waits for this search, so it scans each segment's bytes instead of iterating lines.
"""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice

from evox_git.journal.event_log import list_segment_paths
from evox_git.journal.reader import JournalEvent, parse_event, read_segment
from evox_git.recall.ranking import QueryKind
from evox_git.records.gene_fields import GeneFields
from evox_git.text.terms import extract_terms, sum_weights

# For each gene: the signals that are searched for, and likewise the words.
_MAX_KEYWORDS = 6
_MAX_LINES_PER_KEYWORD = 100
# The lines of the events whose text is a query of each kind.
_LINE_PATTERNS = {
    QueryKind.ERROR: rb'\n\{"kind":"(?:error|fix)".*',
    QueryKind.TASK: rb'\n\{"kind":"(?:prompt|session-open|verification)".*',
}


class RelatedEvents:
    """The journal lines that contain `gene_id` or a keyword from the gene's `fields`."""

    def __init__(self, gene_id: str, fields: GeneFields) -> None:
        self.gene_id = gene_id
        self.fields = fields
        signals = fields.get("signals", [])
        self._keywords = {
            QueryKind.ERROR: _select_keywords(signals, fields.get("error", "")),
            QueryKind.TASK: _select_keywords(signals, fields.get("summary", "")),
        }
        self._id_lines: list[bytes] = []
        self._keyword_lines: dict[QueryKind, list[bytes]] = {kind: [] for kind in QueryKind}

    def collect_id_lines(self, segment: bytes) -> None:
        self._id_lines += (segment[span] for span in _find_lines(segment, self.gene_id.encode()))

    def collect_keyword_lines(self, kind: QueryKind, lines: bytes, lowered_lines: bytes) -> None:
        """Collect the newest of `lines` for each keyword, searching their copy `lowered_lines`."""
        spans = dict.fromkeys(
            span
            for keyword in self._keywords[kind]
            for span in islice(_find_lines(lowered_lines, keyword), _MAX_LINES_PER_KEYWORD)
        )
        self._keyword_lines[kind] += (lines[span] for span in spans)

    def iter_id_events(self) -> Iterator[JournalEvent]:
        """Yield the events that contain the gene's id in any field."""
        return _parse_lines(self._id_lines)

    def iter_similar_events(self, kind: QueryKind) -> Iterator[JournalEvent]:
        """Yield the errors or tasks (`kind`) with the most keywords first, then the newest."""

        def get_sort_key(line: bytes) -> tuple[int, bytes]:
            lowered = line.lower()
            keyword_count = sum(lowered.find(keyword) >= 0 for keyword in self._keywords[kind])
            # The timestamp follows the first comma.
            return keyword_count, line.partition(b",")[2]

        return _parse_lines(sorted(self._keyword_lines[kind], key=get_sort_key, reverse=True))


def find_related_events(
    genes: Mapping[str, GeneFields], problems: list[str]
) -> list[RelatedEvents]:
    """Return the related events of each of `genes`, reading the journal once."""
    results = [RelatedEvents(gene_id, fields) for gene_id, fields in genes.items()]
    for path in list_segment_paths():
        segment = b"\n" + read_segment(path, 0, problems)
        for related in results:
            related.collect_id_lines(segment)
        for kind, pattern in _LINE_PATTERNS.items():
            lines = b"".join(re.findall(pattern, segment))
            lowered_lines = lines.lower()
            for related in results:
                related.collect_keyword_lines(kind, lines, lowered_lines)
    return results


def _find_lines(data: bytes, substring: bytes) -> Iterator[slice]:
    """Yield the span of each line of `data` that contains `substring`, last line first."""
    start = len(data)
    while (offset := data.rfind(substring, 0, start)) >= 0:
        start = data.rfind(b"\n", 0, offset) + 1
        end = data.find(b"\n", offset)
        yield slice(start, end if end >= 0 else None)


def _parse_lines(lines: list[bytes]) -> Iterator[JournalEvent]:
    for line in lines:
        if event := parse_event(line.decode(errors="replace").strip()):
            yield event


def _select_keywords(signals: list[str], text: str) -> list[bytes]:
    """Return `signals` and the rarest words of them and `text`, as lower-case JSON fragments."""
    words = dict.fromkeys(" ".join([*signals, text[-200:]]).split())
    rarest_first = sorted(words, key=lambda word: -sum_weights(set(extract_terms(word))))
    keywords = (
        json.dumps(keyword, ensure_ascii=False)[1:-1].encode(errors="replace").lower()
        for keyword in [*signals[:_MAX_KEYWORDS], *rarest_first[:_MAX_KEYWORDS]]
        if keyword
    )
    return list(dict.fromkeys(keywords))
