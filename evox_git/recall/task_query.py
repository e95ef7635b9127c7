"""A query that matches a task description against the problems that genes describe.

The feature names are the keys of `weights.TASK_WEIGHTS`, and `recall --explain` prints them.
A report ("the build fails on...") describes the problem itself, and a request ("add...") only the
work that may cause it. So the features of a report have their own weights, under `report.`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import fsum, log, log1p, prod

from evox_git.index import postings
from evox_git.index.postings import GeneFilter
from evox_git.recall.query import Evidence, Query
from evox_git.recall.weights import TASK_WEIGHTS
from evox_git.text import vocabulary
from evox_git.text.gene_features import GeneFeatures
from evox_git.text.line import Signal
from evox_git.text.output import has_error_keyword
from evox_git.text.terms import (
    build_bigrams,
    detect_ecosystems,
    extract_prose_terms,
    get_weight,
    has_ecosystem_mismatch,
    normalize_words,
    split_words,
    sum_weights,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

# Only the start and the end of a longer prompt are read: the middle is usually pasted material.
MAX_PROMPT_LENGTH = 6000
# Terms co-occur by chance in a long prompt, so one with more terms is split into passages.
MAX_UNSPLIT_TERMS = 24
PASSAGE_LENGTH = 16
PASSAGE_STEP = 6
# A text of up to this many terms is a list of keywords rather than a sentence.
MAX_KEYWORDS = 4
# A longer text that mentions a problem usually goes on to request a change.
MAX_REPORT_TERMS = 10
# The embedding of a longer text resembles too many genes.
MAX_SENTENCE_TERMS = 10
# A term that occurs in more genes than this is weaker evidence for each of them.
MAX_GENES_PER_RARE_TERM = 8

_TOOL_TERMS = set(normalize_words(vocabulary.TOOL_NAMES))
_LIMIT_TERMS = set(normalize_words(vocabulary.LIMIT_WORDS))
_PROBLEM_TERMS = set(normalize_words(vocabulary.PROBLEM_WORDS))
_REQUEST_TERMS = set(normalize_words(vocabulary.REQUEST_WORDS))
_TOPICS = [set(normalize_words(topic.split())) for topic in vocabulary.TOPICS.split("\n")]
_SIZE_PATTERN = (
    r"\d(?:,000|0000| ?[km])\b|(?<![a-z])[kmgt]i?b\b|million|thousand|abyte|huge|large|[万亿]"
)


class TaskQuery(Query):
    weights = TASK_WEIGHTS
    is_exclusive = True
    min_independent_odds = 1000.0

    def __init__(self, text: str) -> None:
        if len(text) > MAX_PROMPT_LENGTH:
            text = f"{text[: MAX_PROMPT_LENGTH // 2]}\n{text[-MAX_PROMPT_LENGTH // 2 :]}"
        self.text = text
        term_sequence = extract_prose_terms(text)
        content_terms = list(filter(get_weight, term_sequence))
        self._all_terms = set(term_sequence)
        self._bigrams = build_bigrams(term_sequence)
        self._terms = set(content_terms)
        is_long = len(content_terms) > MAX_UNSPLIT_TERMS
        self._passages = _split_passages(text) if is_long else [self._terms]
        self._ecosystems = detect_ecosystems(self._terms)
        self._gene_counts: dict[str, int] = {}
        self._is_question = _is_question(text)
        is_report = len(content_terms) <= MAX_REPORT_TERMS and _is_report(term_sequence)
        self.feature_prefix = "report." if is_report else ""
        # An embedding adds nothing to a few keywords, and is imprecise for a text with many terms.
        self.is_sentence = (
            len(content_terms) <= MAX_SENTENCE_TERMS
            and len(term_sequence) > MAX_KEYWORDS
            and sum_weights(self._terms) >= 1
        )

    def find_candidates(
        self, databases: Sequence[Connection], gene_filter: GeneFilter
    ) -> dict[str, GeneFeatures]:
        for db in databases:
            for term, count in postings.count_genes_by_term(db, self._terms).items():
                self._gene_counts[term] = max(count, self._gene_counts.get(term, 0))
        related_terms = {term for topic in _TOPICS if topic & self._terms for term in topic}
        term_weights = {term: get_weight(term) / 4 for term in related_terms}
        term_weights |= {term: get_weight(term) for term in self._terms}
        return postings.find_candidates(databases, term_weights, gene_filter)

    def collect_evidence(self, genes: Mapping[str, GeneFeatures]) -> Iterator[tuple[str, Evidence]]:
        all_tool_terms = _TOOL_TERMS | {term for gene in genes.values() for term in gene.tool_terms}
        has_any_tool = not self._terms.isdisjoint(all_tool_terms)
        for gene_id, gene in genes.items():
            evidence = self._extract_evidence(gene, has_any_tool)
            yield gene_id, evidence
            if self._is_keyword_lookup(gene):
                yield gene_id, Evidence({"keywords": 1}, evidence.matched, evidence.query_parts)

    def _is_keyword_lookup(self, gene: GeneFeatures) -> bool:
        """Return whether the task consists of specific terms of the heading fields of `gene`."""
        shared_terms = self._terms & (gene.keyword_terms | gene.subject_terms | gene.tool_terms)
        ignored_terms = _TOOL_TERMS
        if len(shared_terms) > 1:
            # A tool's name is the subject if the author gave it as a signal and not as `tool`.
            ignored_terms = _TOOL_TERMS - (gene.keyword_terms - gene.tool_terms)
        if self._is_question or sum_weights(shared_terms - ignored_terms) < 1:
            return False
        if self._terms - _PROBLEM_TERMS <= shared_terms:
            return True
        # A few keywords that include a signal may be accompanied by one or two common words.
        return (
            len(shared_terms) > 1
            and len(self._terms) <= MAX_KEYWORDS
            and sum_weights(self._terms - shared_terms) < 1
            and any(s.terms <= self._terms for s in gene.signals if sum_weights(s.terms))
        )

    def _extract_evidence(self, gene: GeneFeatures, has_any_tool: bool) -> Evidence:
        heading = gene.keyword_terms | gene.subject_terms
        passage = max(
            self._passages, key=lambda terms: sum_weights(terms & heading) - sum_weights(terms) / 10
        )
        tool_terms = _TOOL_TERMS | gene.tool_terms
        scores = _score_shared_terms(gene, passage)
        shared_tools = sorted(scores.keys() & tool_terms)
        specific_terms = sorted(scores.keys() - tool_terms, key=lambda term: (-scores[term], term))
        # Padded, so that the best and the second-best score always exist.
        ranked_scores = [scores[term] for term in specific_terms] + [0.0, 0.0]
        topic_scores = _score_topics(passage - scores.keys(), heading - scores.keys())
        signals = [
            signal
            for signal in gene.signals
            if signal.terms <= self._all_terms and not signal.terms.isdisjoint(passage)
        ]
        phrase_lengths = [len(s.bigrams) for s in signals if s.bigrams <= self._bigrams]
        features: dict[str, float] = {
            "task": 1,
            "best_word": ranked_scores[0],
            "second_word": ranked_scores[1],
            "further_words": log1p(fsum(ranked_scores[2:])),
            "heading_words": log1p(sum_weights((heading & passage) - tool_terms)),
            "summary_words": log1p(sum_weights(gene.subject_terms.intersection(specific_terms))),
            "version": any(term[0].isdigit() and get_weight(term) >= 0.5 for term in scores),
            "rare_signal": any(len(s.terms) == sum_weights(s.terms) == 1 for s in signals),
            "phrase": min(2, max(phrase_lengths, default=0)),
            "related_words": min(2, fsum(topic_scores)),
            "related_topics": min(2, len(topic_scores)),
            "size_meets_limit": bool(scores and heading & _LIMIT_TERMS) and _has_size(self.text),
            "word_with_tool": ranked_scores[0] if shared_tools else 0,
            "tools": min(1, fsum(scores[term] for term in shared_tools)),
            "other_genes_share_words": fsum(
                scores[term] * self._compute_frequency_penalty(term) for term in specific_terms
            ),
            "no_word_of_its_tool": (
                sum_weights(gene.tool_terms) >= 1 and gene.tool_terms.isdisjoint(self._terms)
            ),
            "other_tool": has_any_tool and not shared_tools,
            "other_ecosystem": has_ecosystem_mismatch(self._ecosystems, gene.ecosystems),
            "other_use_of_signal_words": _score_scattered_terms(gene, specific_terms, signals),
            "unexplained_words": log1p(sum_weights(passage - scores.keys())),
            "unexplained_summary": log1p(sum_weights(gene.subject_terms - passage)),
            "share_of_task": _compute_weight_ratio(passage & scores.keys(), passage),
            "share_of_gene": _compute_weight_ratio(heading & passage, heading),
            "detail": log1p(min(8, sum_weights(passage))),
            "passages": log(len(self._passages)),
            "asks_for_words": self._is_question,
        }
        matched = self._restore_words(specific_terms[:5] + shared_tools[:2])
        features = {self.feature_prefix + name: value for name, value in features.items()}
        return Evidence(features, matched, specific_terms)

    def _compute_frequency_penalty(self, term: str) -> float:
        return log(max(1, self._gene_counts.get(term, 0) / MAX_GENES_PER_RARE_TERM))

    def _restore_words(self, terms: list[str]) -> list[str]:
        """Return `terms` as they are spelled in the task, for display."""
        words = split_words(self.text)
        words_by_term = dict(zip(normalize_words(words), words, strict=True))
        return [words_by_term.get(term, term.strip("_")) for term in terms]


def _is_question(text: str) -> bool:
    words = split_words(text[:40])
    return bool(words) and words[0] in vocabulary.QUESTION_WORDS and not has_error_keyword(text)


def _is_report(terms: list[str]) -> bool:
    """Return whether the text with `terms` reports a problem, rather than requests a change."""
    return not _PROBLEM_TERMS.isdisjoint(terms) and terms[0] not in _REQUEST_TERMS


def _has_size(text: str) -> bool:
    """Return whether `text` mentions a large size, such as 50,000, 400k, 2 GB or "huge"."""
    return re.search(_SIZE_PATTERN, text.lower()) is not None


def _split_passages(text: str) -> list[set[str]]:
    """Return the terms of each sentence of `text`, and of each two adjacent short sentences.

    A long sentence is split into overlapping windows.
    """
    # A heading or a fragment would match like keywords, so it is joined to an adjacent sentence.
    sentences: list[list[str]] = [[]]
    for part in re.split(r"[.!?]\s|[\n。！？]", text):
        if len(sentences[-1]) > MAX_KEYWORDS:
            sentences.append([])
        sentences[-1] += filter(get_weight, extract_prose_terms(part))
    if len(sentences) > 1 and len(sentences[-1]) <= MAX_KEYWORDS:
        fragment = sentences.pop()
        sentences[-1] += fragment
    windows = [
        set(sentence[start : start + PASSAGE_LENGTH])
        for sentence in sentences
        for start in range(0, max(1, len(sentence) - PASSAGE_LENGTH + PASSAGE_STEP), PASSAGE_STEP)
    ]
    return windows + [a | b for a, b in pairwise(windows) if len(a) + len(b) <= PASSAGE_LENGTH]


def _score_shared_terms(gene: GeneFeatures, task_terms: set[str]) -> dict[str, float]:
    """Score each of `task_terms` that `gene` has, by its weight and the fields that contain it."""
    field_weights = (
        (gene.keyword_terms, 0.7),
        (gene.subject_terms, 0.6),
        (gene.tool_terms, 0.5),
        (gene.advice_terms, 0.4),
        ({term for line in gene.key_lines for term in line.terms}, 0.25),
    )
    shared_terms = {term for terms, _ in field_weights for term in terms & task_terms}
    return {
        term: get_weight(term)
        * (1 - prod(1 - weight for terms, weight in field_weights if term in terms))
        for term in shared_terms
    }


def _score_scattered_terms(gene: GeneFeatures, terms: list[str], signals: list[Signal]) -> float:
    """Sum the weights of the `terms` that `gene` has only within a signal that the task lacks.

    `signals` are those that the task has. An error class is common to many problems, so it counts.
    """
    signal_terms = gene.keyword_terms.intersection(terms) - gene.subject_terms - gene.advice_terms
    complete_terms = (signal.terms for signal in signals if not signal.is_error_class)
    return sum_weights(signal_terms.difference(*complete_terms))


def _score_topics(task_terms: set[str], gene_terms: set[str]) -> list[float]:
    """Score each topic that contains one of `task_terms` and one of `gene_terms`."""
    return [
        max(map(get_weight, topic & task_terms)) * max(map(get_weight, topic & gene_terms)) ** 0.5
        for topic in _TOPICS
        if not topic.isdisjoint(task_terms) and not topic.isdisjoint(gene_terms)
    ]


def _compute_weight_ratio(subset: set[str], terms: set[str]) -> float:
    total_weight = sum_weights(terms)
    return sum_weights(subset) / total_weight if total_weight else 0.0
