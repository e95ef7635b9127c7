"""The tables of an index. `postings` defines the tables that ranking uses."""

from enum import IntEnum

from evox_git import __version__
from evox_git.index import postings

# Part of the index's file name, so each version builds its own index and validates every file.
INDEX_VERSION = f"{__version__}-4-{postings.FORMAT_VERSION}"


class Origin(IntEnum):
    """The source that a file was listed from."""

    WORK_TREE = 0
    BRANCH = 1


SCHEMA = f"""
CREATE TABLE metadata(key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
-- The index is current while each of these paths has its stored stat key.
CREATE TABLE watched_paths(path TEXT, stat_key TEXT);
CREATE TABLE directories(
    origin INTEGER, path TEXT, version TEXT, PRIMARY KEY (origin, path)
) WITHOUT ROWID;
-- `record` is set if the file adds rows to the tables below, and `error` if it is invalid.
CREATE TABLE files(
    origin INTEGER, directory TEXT, path TEXT, version TEXT, blob TEXT, record TEXT, error TEXT,
    PRIMARY KEY (origin, directory, path)
) WITHOUT ROWID;
CREATE INDEX files_by_record ON files(record);
CREATE INDEX invalid_files ON files(error) WHERE error IS NOT NULL;
CREATE TABLE genes(
    n INTEGER PRIMARY KEY, id TEXT UNIQUE, signer TEXT, digest TEXT, text_key TEXT, fields TEXT
);
CREATE INDEX genes_by_text_key ON genes(text_key);
CREATE INDEX genes_by_text ON genes(digest);
-- `void` marks a self-approval that the policy forbids.
CREATE TABLE entries(
    id TEXT, record TEXT, signer TEXT, verb TEXT, subject TEXT, at TEXT, payload TEXT, void INTEGER
);
CREATE INDEX entries_by_subject ON entries(subject, verb);
CREATE INDEX entries_by_record ON entries(record);
CREATE INDEX entries_by_verb ON entries(verb);
CREATE INDEX lifting_entries ON entries(subject) WHERE instr(payload, '"lifts":');
CREATE TABLE supersedes(id TEXT PRIMARY KEY, predecessors TEXT) WITHOUT ROWID;
CREATE TABLE successors(id TEXT, successor TEXT, PRIMARY KEY (id, successor)) WITHOUT ROWID;
CREATE TABLE purged(id TEXT PRIMARY KEY) WITHOUT ROWID;
-- The genes that a possible new name of the default branch withdraws.
CREATE TABLE withheld(id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE member_names(key TEXT PRIMARY KEY, name TEXT) WITHOUT ROWID;
{postings.SCHEMA}
"""
