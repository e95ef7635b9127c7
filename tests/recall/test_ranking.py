import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evox_git.index import postings
from evox_git.recall.lint import lint_gene
from evox_git.recall.ranking import QueryKind, find_matches, parse_query, rank_candidates
from evox_git.text.derivation import derive_fields
from tests.support.corpus import generate_genes
from tests.support.recall_sets import (
    LabelledSet,
    accept_any_gene,
    build_index,
    load_genes_by_key,
    search_ids,
)

GENES = load_genes_by_key()
LOCKED_ERROR = "sqlite3.OperationalError: database is locked"


@pytest.fixture(scope="module")
def db():
    return build_index(GENES)


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        ("yaml", ["missing-yaml-install-pyyaml"]),
        ("cv2", ["missing-cv2-install-opencv"]),
        ("torch", []),
    ],
)
def test_error_search_distinguishes_names_in_same_message(db, module, expected):
    assert search_ids(db, f"ModuleNotFoundError: No module named '{module}'") == expected


def test_error_search_rejects_other_name_when_pool_has_one_gene():
    db = build_index({"yaml": GENES["missing-yaml-install-pyyaml"]})
    assert search_ids(db, "Collecting yaml\nModuleNotFoundError: No module named 'cv2'") == []


def test_error_search_accepts_other_name_when_gene_does_not_require_it(db):
    error = "fatal: The current branch hotfix/tax-7 has no upstream branch."
    assert search_ids(db, error) == ["git-no-upstream"]


@pytest.mark.parametrize(
    "output",
    [
        f"\x1b[31m{LOCKED_ERROR}\x1b[0m",
        f"starting\r\n{LOCKED_ERROR}\r\n",
        f"\ufeff{LOCKED_ERROR}",
        LOCKED_ERROR.upper(),
        f"web-1  | {LOCKED_ERROR}",
        f"2026-03-02T10:00:01.123Z {LOCKED_ERROR}",
        '{"items": [' + "1, " * 5000 + f'2], "error": "{LOCKED_ERROR}"}}',
    ],
    ids=["colour", "crlf", "bom", "capitals", "compose", "timestamp", "one-long-line"],
)
def test_error_search_ignores_output_formatting(db, output):
    assert search_ids(db, output) == ["sqlite-database-locked"]


def test_error_search_accepts_other_name_when_summary_is_derived():
    error = "fatal: cannot lock ref 'billing': reference already exists"
    derived = derive_fields(error)
    gene = {"summary": derived.summary, "signals": derived.signals, "error": error}
    assert search_ids(build_index({"gene": gene}), error.replace("billing", "payroll")) == ["gene"]


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        ("bash: ./release.sh: Permission denied", ["gene"]),
        ("mkdir: cannot create directory '/opt/x': Permission denied", []),
        ("git@github.com: Permission denied (publickey).", []),
    ],
)
def test_error_search_requires_same_operation_for_system_error(error, expected):
    gene = {
        "summary": "The script is not executable",
        "signals": ["Permission denied"],
        "error": "sh: 1: ./build.sh: Permission denied",
    }
    assert search_ids(build_index({"gene": gene}), error) == expected


def test_error_search_returns_two_genes_when_output_has_two_errors(db):
    steps = "".join(f"step {name} passed\n" for name in "abcdefgh")
    output = f"{LOCKED_ERROR}\n{steps}fatal: refusing to merge unrelated histories"
    assert set(search_ids(db, output)) == {"sqlite-database-locked", "git-unrelated-histories"}


@pytest.mark.parametrize(
    ("summary", "signals", "error", "task"),
    [
        ("Peer dependencies clash", ["ERESOLVE"], "npm error code ERESOLVE", "ERESOLVE"),
        ("Staging throttles us", ["429"], "HTTPError: 429 Client Error", "429"),
        (
            "Reading GBK files as UTF-8 fails",
            ["UnicodeDecodeError", "gbk"],
            "UnicodeDecodeError: 'utf-8' codec can't decode byte 0xd6",
            "read a gbk file",
        ),
        ("数据库连接超时", ["连接超时"], "错误：数据库连接超时，请稍后重试", "数据库连接超时"),
    ],
)
def test_search_finds_gene_that_has_only_summary_and_signals(summary, signals, error, task):
    db = build_index({"gene": {"summary": summary, "signals": signals}})
    assert search_ids(db, error) == ["gene"]
    assert search_ids(db, task, "task") == ["gene"]
    assert search_ids(db, LOCKED_ERROR) == []
    assert search_ids(db, "add a dark theme", "task") == []


@pytest.mark.parametrize(("text", "kind"), [(LOCKED_ERROR, "error"), ("sqlite locked", "task")])
def test_search_returns_all_near_duplicates(text, kind):
    gene = GENES["sqlite-database-locked"]
    db = build_index({str(n): {**gene, "fix": f"Set the timeout to {n}."} for n in (30, 10, 20)})
    assert search_ids(db, text, kind) == ["10", "20", "30"]


def test_task_search_returns_both_genes_when_signals_are_equal():
    summaries = ("Repair runtime crashes from logs", "Patch whatever the monitor complains about")
    genes = {text: {"summary": text, "signals": ["unstable", "flapping"]} for text in summaries}
    assert len(search_ids(build_index(genes), "unstable flapping", "task")) == 2


@pytest.mark.parametrize(
    "prompt", ["", "hi", "continue", "thanks!", "继续", "好的，谢谢", "ok go on"]
)
def test_task_search_returns_nothing_when_prompt_has_no_subject(db, prompt):
    assert search_ids(db, prompt, "task") == []


@pytest.mark.parametrize(
    ("task", "expected_key"),
    [
        ("SQLite 外键级联删除没有生效", "sqlite-foreign-keys-off"),
        ("read_csv drops the leading zeros of the ids", "pandas-leading-zeros"),
    ],
)
def test_task_search_matches_across_chinese_and_english(db, task, expected_key):
    assert search_ids(db, task, "task") == [expected_key]


def test_task_search_uses_context_field():
    gene = GENES["git-index-lock"]
    task = "Run the nightly mirror and the changelog bot side by side"
    context = "a nightly mirror or changelog bot that shares a checkout"
    assert search_ids(build_index({"gene": gene}), task, "task") == []
    assert search_ids(build_index({"gene": {**gene, "context": context}}), task, "task") == ["gene"]


def test_search_finds_eligible_gene_when_many_similar_genes_are_filtered():
    gene = GENES["sqlite-database-locked"]
    db = build_index({f"{n:03}": {**gene, "fix": f"Wait {n} seconds."} for n in range(100)})
    assert search_ids(db, LOCKED_ERROR, gene_filter=lambda gene_id: gene_id == "099") == ["099"]


def test_ranking_is_independent_of_index_history():
    genes = GENES | {f"u{n}": gene for n, gene in enumerate(generate_genes(300, seed=3))}
    removed_genes = {f"x{n}": gene for n, gene in enumerate(generate_genes(100, seed=4))}
    shuffled = list((genes | removed_genes).items())
    random.Random(1).shuffle(shuffled)
    updated_db = build_index(dict(shuffled))
    removed_rows = [
        (row_number, postings.extract_posting_terms(gene))
        for row_number, (gene_id, gene) in enumerate(shuffled)
        if gene_id in removed_genes
    ]
    postings.remove_postings(updated_db, removed_rows)
    rebuilt_db = build_index(genes)

    def rank_query(db, query):
        matches = rank_candidates([db], parse_query(query["text"], query["kind"]), accept_any_gene)
        return [(match.id, match.odds, match.evidence.matched) for match in matches]

    for query in LabelledSet.load("recall").queries[::6]:
        assert rank_query(updated_db, query) == rank_query(rebuilt_db, query)


SPECIAL_FRAGMENTS = st.sampled_from(["error: ", "\\r", "\\u", "中文", "E   ", *"\n '`/:.|(0"])
TEXT = st.lists(SPECIAL_FRAGMENTS | st.text(max_size=6), max_size=12).map("".join)


@settings(max_examples=150)
@given(TEXT, TEXT, st.lists(TEXT, max_size=3), TEXT)
def test_ranking_and_lint_accept_any_text(summary, error, signals, fix):
    gene = {"summary": summary, "error": error, "signals": signals, "fix": fix}
    db = build_index({"gene": gene})
    for text in (fix, error, summary):
        for kind in QueryKind:
            matches = find_matches([db], parse_query(text, kind), accept_any_gene)
            assert all(0.5 <= match.score <= 1 for match in matches)
    assert all(finding.message for finding in lint_gene(gene))
