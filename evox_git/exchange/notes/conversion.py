"""Convert notes to gene fields, taking earlier imports of the same notes into account."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from evox_git import gates
from evox_git.exchange.notes.errors import unwrap_lines
from evox_git.exchange.notes.note import Note
from evox_git.index.pool_index import PoolIndex
from evox_git.records.base import RecordFields
from evox_git.records.canonical import compute_digest
from evox_git.records.drafts import normalize_draft
from evox_git.records.gene import MAX_ERROR_VARIANTS, GeneText
from evox_git.scope.globs import normalize_glob
from evox_git.scope.repositories import RepositoryIdentity, find_top_level
from evox_git.store.drafts import complete_fields

NOTES_SYSTEM = "notes"
# Every recall puts the whole fix into an agent's context, so a longer text is cut.
MAX_TEXT_LENGTH = 4_000
_MAX_CONTEXT_LENGTH = 600
_MAX_KEY_LENGTH = 300
_DIGEST_LENGTH = 16


type _Key = tuple[str, ...]


class _SourceFile(NamedTuple):
    """A file's `name` below the directory that `root_id` identifies, and its repository's ids."""

    name: str
    root_id: str
    repository_ids: list[str]


class NoteConverter:
    """Converts `notes` for the pool `index`, masking what the policy's `terms` forbid."""

    def __init__(
        self, index: PoolIndex, terms: gates.PolicyTerms, notes: Sequence[tuple[Path, Note]]
    ) -> None:
        self._terms = terms
        self._describe_file = cache(_describe_file)
        self._build_origin = cache(self._compute_origin)
        current_digests = {self._build_origin(path, note)["digest"] for path, note in notes}
        self._fields_by_digest: dict[str, RecordFields] = {}
        superseded_genes: list[RecordFields] = []
        # The genes in force whose notes are no longer in the source, by key and id.
        self._outdated_genes: dict[_Key, dict[str, RecordFields]] = defaultdict(dict)
        query = "SELECT id, fields FROM genes WHERE fields ->> '$.provenance.origin.system' = ?"
        for gene_id, encoded_fields in index.db.execute(query, (NOTES_SYSTEM,)):
            fields = json.loads(encoded_fields)
            origin = fields["provenance"]["origin"]
            if index.list_successors(gene_id):
                superseded_genes.append(fields)
            elif origin.get("digest") in current_digests:
                self._fields_by_digest[origin["digest"]] = fields
            else:
                self._outdated_genes[_get_key(origin)][gene_id] = fields
        for fields in superseded_genes:
            # If the note has an outdated gene, its edit was reverted, which is a change too.
            origin = fields["provenance"]["origin"]
            if not self._outdated_genes[_get_key(origin)]:
                self._fields_by_digest.setdefault(origin.get("digest", ""), fields)
        self._changed_notes: dict[_Key, list[Note]] = defaultdict(list)
        for path, note in notes:
            origin = self._build_origin(path, note)
            if origin["digest"] not in self._fields_by_digest:
                self._changed_notes[_get_key(origin)].append(note)

    def convert_note(self, path: Path, note: Note) -> RecordFields:
        """Return the gene for `note`. An unchanged note gives the gene that it gave before."""
        origin = self._build_origin(path, note)
        if previous := self._fields_by_digest.get(origin["digest"]):
            return {name: previous[name] for name in GeneText.model_fields if name in previous}

        scope = self._describe_file(path).repository_ids if note.globs else []
        # An error is recorded as it is written and, if the page wraps it, also on one line.
        variants = (text for error in note.errors for text in (error, unwrap_lines(error)))
        # Recall would require an ellipsis character, which stands for omitted text, to be present.
        errors = [self._mask(error.replace("…", "...")) for error in dict.fromkeys(variants)]
        remainder_notice = f"\n\n[Continued in {origin['source']}]"
        draft = {
            "summary": self._mask(note.summary),
            "context": _shorten(self._mask(note.context), _MAX_CONTEXT_LENGTH),
            "error": errors[0] if errors else "",
            "error_variants": [_shorten(error) for error in errors[1 : MAX_ERROR_VARIANTS + 1]],
            "avoid": _shorten(self._mask(note.avoid), notice=remainder_notice),
            "fix": _shorten(self._mask(note.fix), notice=remainder_notice),
            "applies_to": {"repositories": scope},
            "triggers": {"paths": [glob for item in note.globs for glob in normalize_glob(item)]},
            "supersedes": self._list_predecessors(note, _get_key(origin)),
            "provenance": {"origin": origin},
        }
        fields = complete_fields(normalize_draft(draft), self._terms)
        self._fields_by_digest[origin["digest"]] = fields  # a copy in another file adds no gene
        return fields

    def _compute_origin(self, path: Path, note: Note) -> dict[str, str]:
        source = self._describe_file(path)
        scope = source.repository_ids[:1] if note.globs else []
        content = {**asdict(note), "line": 0, "key": "", "repositories": scope}
        return {
            "system": NOTES_SYSTEM,
            "repository": source.root_id,
            "source": self._mask(source.name),
            "line": str(note.line),
            "id": self._mask(note.key)[:_MAX_KEY_LENGTH],
            "digest": _compute_short_digest(json.dumps(content)),
        }

    def _list_predecessors(self, note: Note, key: _Key) -> list[str]:
        """Return the outdated genes that resemble `note` most, of the changed notes with `key`."""
        return sorted(
            gene_id
            for gene_id, fields in self._outdated_genes[key].items()
            if note == max(self._changed_notes[key], key=partial(_measure_similarity, fields))
        )

    def _mask(self, text: str) -> str:
        return gates.mask_leaks(text, self._terms)


def _compute_short_digest(text: str) -> str:
    return compute_digest({"note": text})[:_DIGEST_LENGTH]


def _measure_similarity(fields: RecordFields, note: Note) -> float:
    """Return the Jaccard index of the words in the gene `fields` and in `note`."""
    gene_texts = (fields.get(name, "") for name in ("summary", "error", "context", "fix"))
    gene_words = set(" ".join(gene_texts).split())
    note_words = set(" ".join((note.summary, *note.errors, note.context, note.fix)).split())
    return len(gene_words & note_words) / len(gene_words | note_words)


def _get_key(origin: dict[str, str]) -> _Key:
    return tuple(origin.get(name, "") for name in ("repository", "source", "id"))


def _describe_file(path: Path) -> _SourceFile:
    path = path.parent.resolve() / path.name
    top_level = find_top_level(str(path.parent))
    repository_ids = RepositoryIdentity(top_level).opaque_ids if top_level else []
    root = top_level or path.parent
    # Without an id for its directory, a file would supersede every file with the same name.
    root_id = repository_ids[0] if repository_ids else _compute_short_digest(Path(root).as_uri())
    return _SourceFile(path.relative_to(root).as_posix(), root_id, repository_ids)


def _shorten(text: str, max_length: int = MAX_TEXT_LENGTH, notice: str = "") -> str:
    """Cut `text` after the last whole paragraph that fits in `max_length`, and append `notice`."""
    if len(text) <= max_length:
        return text
    head = text[:max_length]
    head = head.rpartition("\n\n")[0] or head.rpartition(" ")[0] or head
    if head.count("```") % 2:  # never leave half of a code block
        head = head.rpartition("```")[0]
    return head.rstrip() + notice
