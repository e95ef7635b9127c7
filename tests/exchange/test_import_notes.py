"""Import of troubleshooting pages, rule files, memory notes, mulch records and cq units."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from evox_git.exchange.notes.documents import read_document
from evox_git.exchange.notes.note import Note
from tests.support.users import run_git

ERROR = "Error: listen EADDRINUSE: address already in use"
FIX = "Run `make stop` to end the previous server."
PAGE = f"""\
# Troubleshooting

Problems that we have met.

## The server does not start

**Symptom:**

```text
{ERROR}
```

**Cause:** A previous server still runs.

**Solution:** {FIX}

## Getting help

Ask in the team's channel.
"""
LAYOUTS = {
    "inline labels": PAGE,
    "subheadings": f"## 1) No start\n### Symptom\n```\n{ERROR}\n```\n### Solution\n{FIX}\n",
    "sibling headings": f"## No start\n## Error\n`{ERROR}`\n## How to fix\n{FIX}\n",
    "list labels": f'### No start\n- **Symptom**: it prints "{ERROR}"\n- **Fix**: {FIX}\n',
    "error as title": f"## `{ERROR}`\n\n{FIX}\n",
    "unknown label": f"## Start\n**Symptom**: `{ERROR}`\n\n**Probes**:\n\nls\n\n**Fix**: {FIX}\n",
    "category below label": f"## What to check\n### Common errors\n#### `{ERROR}`\n{FIX}\n",
    "bold title": f"## Common problems\n\n**{ERROR}**\n{FIX}\n",
    "details": f"<details>\n<summary>{ERROR}</summary>\n\n{FIX}\n\n</details>\n",
    "table": f"| Error | Cause | Fix |\n|--|--|--|\n| `{ERROR}` | It runs. | {FIX} |\n",
    "questions": f"## FAQ\n\nQ: Why do I see `{ERROR}`?\nA: {FIX}\n",
    "unlabelled": f"# Known issues\n## No start\nIt prints:\n\n    {ERROR}\n\n{FIX}\n",
    "list item": f"## Commands\n- Build with `make`.\n- On `{ERROR}`: {FIX}\n",
}


def list_notes(text, name="guide.md"):
    return [entry for entry in read_document(Path(name), text) if isinstance(entry, Note)]


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def import_genes(user, *paths):
    """Import `paths`, and return the result and the fields of each gene."""
    result = user.run_json("import", *paths)
    return result, [user.run_json("show", gene["id"]) for gene in result["imported"]]


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_read_document_finds_error_and_fix_in_each_layout(text):
    (note,) = list_notes(text)
    assert note.errors[0] == ERROR
    assert FIX in note.fix


def test_read_document_splits_section_when_it_has_several_problems():
    text = "## Build\n**Problem:** One.\n**Fix:** Do A.\n\n**Problem:** Two.\n**Fix:** Do B.\n"
    assert [note.fix for note in list_notes(text)] == ["Do A.", "Do B."]


def test_read_document_keeps_options_in_fix_when_solution_has_subheadings():
    text = "## It fails\n### Solution\n#### Option 1\nDo A.\n#### Option 2\nDo B.\n## Next\nText.\n"
    (note,) = list_notes(text)
    assert note.fix == "Option 1\n\nDo A.\n\nOption 2\n\nDo B."


@pytest.mark.parametrize(
    ("front_matter", "expected_globs"),
    [
        ("globs: **/*.ts, src/{a,b}/*.py\nalwaysApply: false", ("**/*.ts", "src/{a,b}/*.py")),
        ('paths:\n  - "db/**"\n  - schema.sql', ("db/**", "schema.sql")),
        ('paths: ["db/**", "*.sql"]', ("db/**", "*.sql")),
        ("applyTo: 'content/**,data/**'", ("content/**", "data/**")),
        ("globs: src/*.[ch]", ("src/*.[ch]",)),
        ('applyTo: "**"', None),
        ("globs: *.ts\nalwaysApply: true", None),
        ("globs: []", None),
    ],
)
def test_read_document_returns_globs_when_rule_applies_to_some_files(front_matter, expected_globs):
    notes = list_notes(f"---\n{front_matter}\n---\n# Style\nRun `make format` after an edit.\n")
    assert [note.globs for note in notes] == ([expected_globs] if expected_globs else [])


def test_import_adds_pending_gene_with_source_and_lists_skipped_sections(user, tmp_path):
    write_file(tmp_path / "TROUBLESHOOTING.md", PAGE)
    result, (gene,) = import_genes(user, "TROUBLESHOOTING.md")
    assert gene["state"] == "pending"
    assert gene["error"] == ERROR
    assert gene["fix"] == FIX
    origin = gene["provenance"]["origin"]
    assert origin["source"] == "TROUBLESHOOTING.md"
    assert origin["line"] == "5"
    assert [section["line"] for section in result["skipped"]] == [1, 17]
    user.run_json("approve", gene["id"])
    assert user.run_json("recall", "--error", f"{ERROR} :::3000")["results"][0]["id"] == gene["id"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_import_adds_nothing_when_page_is_only_saved_differently(user, tmp_path, encoding):
    page = write_file(tmp_path / "faq.md", PAGE)
    user.run_json("import", page)
    page.write_bytes(f"\n\n{PAGE}".replace("\n", " \r\n").encode(encoding))
    result = user.run_json("import", page)
    assert [gene["new"] for gene in result["imported"]] == [False]
    assert result["commit"] is None


def test_import_supersedes_earlier_gene_once_when_section_changes(user, tmp_path):
    page = write_file(tmp_path / "faq.md", PAGE)
    _, (original,) = import_genes(user, page)
    write_file(page, PAGE.replace("make stop", "make kill"))
    _, (successor,) = import_genes(user, page)
    assert successor["supersedes"] == [original["id"]]
    assert user.run_json("import", page)["added"] == 0


def test_import_writes_nothing_when_dry_run(user, tmp_path):
    result = user.run_json("import", write_file(tmp_path / "faq.md", PAGE), "--dry-run")
    assert result["added"] == 1
    assert result["commit"] is None
    assert user.get_gene_states() == {}


def test_import_reads_every_format_in_one_commit_when_given_directory(user, tmp_path):
    project = tmp_path / "project"
    run_git(tmp_path, "init", "--quiet", project)
    run_git(project, "commit", "--quiet", "--allow-empty", "-m", "Start")
    write_file(project / "node_modules/lib/FAQ.md", PAGE)
    write_file(project / ".cursor/rules/db.mdc", "---\nglobs: db/**\n---\nRun `make schema`.\n")
    write_file(project / ".claude/memory/me.md", "---\ntype: user\n---\nRun `make coffee`.\n")
    write_file(
        project / ".claude/memory/cache.md",
        "---\ndescription: Trap: the cache is stale\nmetadata:\n  type: project\n---\n"
        "Run `make clean` after switching branches.\n",
    )
    write_file(
        project / "docs/solutions/build/lint.md",
        "---\ntitle: Lint hangs\nproblem_type: build_error\nsymptoms:\n"
        '  - "FATAL: heap limit reached"\n---\n## What Didn\'t Work\nRetrying.\n'
        "## Solution\nRun `make lint JOBS=1`.\n",
    )
    common = {"classification": "tactical", "recorded_at": "2027-01-02T00:00:00Z"}
    records = [
        {"type": "failure", "description": "The seed fails", "resolution": "Run `make migrate`."},
        {"type": "failure", "description": "The process died", "resolution": ""},
    ]
    lines = "".join(json.dumps(common | record) + "\n" for record in records)
    write_file(project / ".mulch/expertise/db.jsonl", lines)
    unit = {"insight": {"summary": "The tag is old", "detail": "", "action": "Run `make pin`."}}
    with closing(sqlite3.connect(tmp_path / "local.db")) as database, database:
        database.execute("CREATE TABLE knowledge_units(data TEXT)")
        for row in (unit, unit | {"flags": [{"reason": "incorrect"}]}):
            database.execute("INSERT INTO knowledge_units VALUES (?)", (json.dumps(row),))

    result, genes = import_genes(user, project, "local.db")

    genes_by_target = {gene["fix"].split("`")[1].split()[1]: gene for gene in genes}
    assert sorted(genes_by_target) == ["clean", "lint", "migrate", "pin", "schema"]
    assert genes_by_target["schema"]["triggers"] == {"paths": ["db/**"]}
    assert genes_by_target["schema"]["applies_to"]["repositories"]
    assert genes_by_target["clean"]["summary"] == "Trap: the cache is stale"
    assert genes_by_target["lint"]["error"] == "FATAL: heap limit reached"
    assert genes_by_target["lint"]["avoid"] == "Retrying."
    assert len(result["skipped"]) == 3
    assert run_git(user.home / "personal", "rev-list", "--count", "HEAD") == "2"


def test_import_names_file_and_keeps_others_when_one_is_not_decodable(user, tmp_path):
    write_file(tmp_path / "docs/faq.md", PAGE)
    (tmp_path / "docs/old.md").write_bytes("# Größe\n".encode("cp1252"))
    result = user.run_json("import", "docs", exit_code=1)
    assert result["added"] == 1
    assert "old.md" in result["refused"][0]["path"]


@pytest.mark.parametrize(
    ("text", "expected_error"),
    [
        ('## The sync says "waiting for the lease"\n{fix}', "waiting for the lease"),
        ("## Two jobs: `the queue is locked`\n{fix}", "the queue is locked"),
        ('## "Lease taken by peer" on Windows\n{fix}', "Lease taken by peer"),
        ("## Start-up\n- `the key must be set`: {fix}", "the key must be set"),
        (
            "## On NFS\n- It prints:\n  ```sh\n  a: b: cannot lock\n  ```\n{fix}",
            "a: b: cannot lock",
        ),
        ("## Get help\nAsk.\n## Error messages\n### Cannot lock it\n{fix}", "Cannot lock it"),
        ("|Failure|Next action|\n|-|-|\n|Cannot lock it|{fix}|", "Cannot lock it"),
        ("# No start\n```\nerror: no lock\n```\n{fix}\n## Tips\nRead on.", "error: no lock"),
        ("## In CI\nIt ends with the error `No usable port!`. {fix}", "No usable port!"),
        ("## Slow\nYou get this error:\n```sh\n- lock timed out\n```\n{fix}", "- lock timed out"),
        ("## In CI\n```\nmake\n```\nThen:\n```\nerror: no lock\n```\n{fix}", "error: no lock"),
        ("## Cannot lock it\n**Solutions**:\n### Missing lock file\n{fix}", "Cannot lock it"),
        ("## Locks\nOne.\n\nTwo.\n\n> the lock is invalid\n\n{fix}", "the lock is invalid"),
        ("## CI\n### Symptom\n`cannot lock it`\n### Fix in v2.1+\n{fix}", "cannot lock it"),
        ("## The upload fails with `EPIPE`\n{fix}", "EPIPE"),
        ("## In CI\n### Problem\nCannot open the cache\n### Fix\n{fix}", "Cannot open the cache"),
        ("|Code|Description|Fix|\n|-|-|-|\n|`DB_104`|Pool closed|{fix}|", "DB_104: Pool closed"),
        ("## No start\nSymptoms:\n```\nerror: port is busy\n```\n1. {fix}", "error: port is busy"),
    ],
)
def test_read_document_finds_error_when_page_does_not_label_it(text, expected_error):
    (note,) = list_notes(text.format(fix=FIX), "troubleshooting.md")
    assert note.errors[0] == expected_error


@pytest.mark.parametrize(
    ("name", "title", "expected_count"),
    [
        ("troubleshooting.md", "The preview opens twice", 1),
        ("troubleshooting.md", "Useful commands", 0),
        ("troubleshooting.md", "Where to get help", 0),
        ("faq.md", "My arguments go to the wrapper", 1),
        ("faq.md", "Using it with a proxy", 0),
        ("faq.md", "Is there a Windows build?", 0),
        ("faq.md", "Why does the preview open twice?", 1),
        ("faq.md", "What does `cannot bind the port` mean?", 1),
        ("memory/troubleshooting.md", "Useful commands", 0),
    ],
)
def test_read_document_returns_note_only_when_section_is_problem(name, title, expected_count):
    assert len(list_notes(f"## {title}\n{FIX}\n", name)) == expected_count


@pytest.mark.parametrize("fragment", ["**a", "<", "<!--", "<summary>", "[a](", "“", "?", "{#"])
@pytest.mark.parametrize("prefix", ["## a", "## It fails\n", "## It fails\n<div>"])
def test_read_document_returns_quickly_when_markup_is_repeated(prefix, fragment):
    start_time = time.process_time()
    list_notes(f"{prefix}{fragment * 50_000}b\n{FIX}\n", "troubleshooting.md")
    assert time.process_time() - start_time < 2


def format_sections(*targets):
    """Return a page whose sections have one title, and a different fix for each of `targets`."""
    return "".join(f"## It fails\n**Fix:** Run `make {target}` first.\n\n" for target in targets)


def test_import_supersedes_only_edited_section_when_titles_are_equal(user, tmp_path):
    page = write_file(tmp_path / "faq.md", format_sections("seed db", "lint ui", "pin tag"))
    _, (seed, lint, _) = import_genes(user, page)
    write_file(page, format_sections("lint ui -j1", "seed db -j1", "pin tag", "docs"))
    _, genes = import_genes(user, page)
    assert [gene.get("supersedes", []) for gene in genes] == [[lint["id"]], [seed["id"]], [], []]


def test_import_supersedes_nothing_when_other_directory_has_same_file_name(user, tmp_path):
    import_genes(user, write_file(tmp_path / "one/faq.md", format_sections("seed")))
    _, (gene,) = import_genes(user, write_file(tmp_path / "two/faq.md", format_sections("lint")))
    assert not gene.get("supersedes")


def test_import_restores_fix_when_edit_is_reverted(user, tmp_path):
    for text in (PAGE, PAGE.replace("make stop", "make kill"), PAGE):
        user.run_json("import", write_file(tmp_path / "faq.md", text), "--tier", "official")
    assert [gene["fix"] for gene in user.run_json("recall", "--error", ERROR)["results"]] == [FIX]
    assert user.run_json("import", "faq.md")["added"] == 0


def test_import_refuses_personal_notes_when_pool_is_shared(user, pool, tmp_path):
    write_file(tmp_path / "notes/CLAUDE.local.md", PAGE)
    write_file(tmp_path / "notes/memory/port.md", f"---\ntype: feedback\n---\n{FIX}\n")
    result = user.run_json("import", tmp_path / "notes", "--pool", pool, exit_code=1)
    assert result["imported"] == []
    assert ["is personal" in refusal["reason"] for refusal in result["refused"]] == [True, True]


def test_import_lists_symbolic_link_as_skipped_when_target_is_outside_directory(user, tmp_path):
    write_file(tmp_path / "docs/CLAUDE.md", PAGE)
    (tmp_path / "docs/AGENTS.md").symlink_to("CLAUDE.md")
    (tmp_path / "docs/faq.md").symlink_to(write_file(tmp_path / "a.md", format_sections("seed")))
    result = user.run_json("import", "docs")
    assert result["added"] == 1
    assert "not a regular file" in result["skipped"][-1]["reason"]


def test_import_reads_cq_units_when_database_is_open_with_write_ahead_log(user, tmp_path):
    unit = {"insight": {"summary": "The tag is old", "action": "Run `make pin`."}, "flags": None}
    with closing(sqlite3.connect(tmp_path / "local.db", autocommit=True)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE knowledge_units(id TEXT PRIMARY KEY, data TEXT NOT NULL)")
        for unit_id, data in enumerate((json.dumps(unit), "{", "[]")):
            database.execute("INSERT INTO knowledge_units VALUES (?, ?)", (unit_id, data))
        result = user.run_json("import", "local.db", exit_code=1)
    assert result["added"] == 1
    assert [refusal["line"] for refusal in result["refused"]] == [2, 3]


def test_import_adds_error_variant_when_page_wraps_message(user, tmp_path):
    lines = ("error: the lease of the build directory expired while another", "job was using it")
    page = write_file(tmp_path / "faq.md", PAGE.replace(ERROR, "\n".join(lines)))
    _, (gene,) = import_genes(user, page)
    assert gene["error_variants"] == [" ".join(lines)]
