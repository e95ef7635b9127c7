import pytest
from hypothesis import given
from hypothesis import strategies as st

from evox_git.recall.conflicts import find_conflict
from evox_git.text.derivation import derive_fields, derive_signals
from evox_git.text.error_text import MAX_SUMMARY_LENGTH, compute_fingerprint, is_error_output
from tests.support.recall_sets import LabelledSet, build_index, search_ids

NPM_USAGE_ERROR = """npm error code EUSAGE
npm error
npm error The `npm ci` command can only install with an existing package-lock.json or
npm error npm-shrinkwrap.json with lockfileVersion >= 1.
npm error
npm error Usage:
npm error npm ci
npm error
npm error Options:
npm error [--install-strategy <hoisted|nested|shallow|linked>] [--legacy-bundling]"""
OPTION_ERROR = "python -m pytest: error: unrecognized arguments: "


def test_derive_fields_extracts_summary_signals_and_tool_from_traceback():
    derived = derive_fields(
        "Traceback (most recent call last):\n"
        '  File "/srv/a/app.py", line 1, in <module>\n'
        "    import yaml\n"
        "ModuleNotFoundError: No module named 'yaml'\n"
        "make: *** [Makefile:2: run] Error 1"
    )
    assert derived.summary == "ModuleNotFoundError: No module named 'yaml'"
    assert derived.signals == ["ModuleNotFoundError", "No module named", "yaml"]
    assert derived.tool == "python"


def test_derive_fields_uses_first_compiler_error():
    derived = derive_fields(
        "   Compiling shop v0.1.0\nwarning: unused variable\n"
        "error[E0382]: borrow of moved value: `v`\n --> src/main.rs:1:50\n"
        "error: could not compile `shop` due to 1 previous error"
    )
    assert derived.signals == ["E0382", "borrow of moved value"]
    assert derived.tool == "cargo"


def test_derive_fields_returns_anti_patterns_that_never_conflict():
    genes = [gene for gene in LabelledSet.load("recall").genes.values() if "error" in gene]
    for gene in genes:
        anti_patterns = derive_fields(gene["error"]).anti_patterns
        assert anti_patterns
        derived_gene = {**gene, "anti_patterns": anti_patterns}
        assert not any(find_conflict(derived_gene, other) for other in genes)


def test_derive_fields_omits_positions_from_signals():
    error = "json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)"
    assert derive_fields(error).signals == ["JSONDecodeError", "Expecting value"]


def test_derive_fields_joins_wrapped_cause_when_usage_text_follows():
    summary = derive_fields(NPM_USAGE_ERROR).summary
    assert summary.startswith("The `npm ci` command can only install")
    assert "package-lock.json or npm-shrinkwrap.json" in summary


@pytest.mark.parametrize(
    "error",
    [
        'Exception in thread "main" java.lang.IllegalStateException: Failed to start\n'
        "Caused by: java.io.IOException: Failed to read the store\n"
        "Caused by: java.io.IOException: Keystore was tampered with",
        "error: failed to load the manifest\n\nCaused by:\n  Keystore was tampered with",
        "* What went wrong:\nExecution failed for task ':app:sign'.\n"
        "> Failed to read the key\n   > Keystore was tampered with",
    ],
    ids=["java", "cargo", "gradle"],
)
def test_derive_fields_uses_innermost_cause(error):
    assert derive_fields(error).summary.endswith("Keystore was tampered with")


def test_derive_fields_prefers_line_that_shares_words_with_advice():
    error = "error: the upload step was rejected\nerror: the bucket quota is exhausted"
    assert "quota" in derive_fields(error, "Raise the bucket quota.").summary


@pytest.mark.parametrize(
    ("error", "advice", "expected"),
    [
        (f"{OPTION_ERROR}--cov=shop", "", "--cov"),
        ("error: the upload was rejected with status 413", "413 means too large.", "status 413"),
        ("error: failed to run the build script of `zstd-sys v2.0.9`", "Pin zstd-sys.", "zstd-sys"),
    ],
    ids=["option", "number", "module"],
)
def test_derive_fields_keeps_name_when_it_is_pitfall(error, advice, expected):
    assert expected in derive_fields(error, advice).signals


def test_derive_fields_omits_address_when_advice_repeats_it():
    error = "Error: connect ECONNREFUSED 10.1.2.3:5432 on port 5432"
    signals = derive_fields(error, "Nothing listens on 10.1.2.3:5432.").signals
    assert not any(character.isdigit() for signal in signals for character in signal)


@pytest.mark.parametrize(
    ("error", "output", "expected"),
    [
        (f"{OPTION_ERROR}--cov=shop", f"{OPTION_ERROR}--cov=blog", ["gene"]),
        (f"{OPTION_ERROR}--cov=shop", f"{OPTION_ERROR}-n", []),
        ("AssertionError: assert 1 == 0", "AssertionError: assert 1 == 0", ["gene"]),
        ("AssertionError: assert 1 == 0", "AssertionError: assert len(queue) == 0", []),
        (
            "mv: cannot move 'a.csv' to 'old/a.csv': No such file or directory",
            "cat: notes.txt: No such file or directory",
            [],
        ),
    ],
)
def test_derived_signals_distinguish_error_from_its_siblings(error, output, expected):
    gene = {**derive_fields(error)._asdict(), "tool": "", "error": error}
    assert search_ids(build_index({"gene": gene}), output) == expected


def test_derive_signals_returns_rarest_words_first():
    assert derive_signals("The build fails when ccache is stale")[:2] == ["ccache", "stale"]


def test_derive_signals_finds_words_in_chinese():
    assert derive_signals("导出的报表是乱码")


@given(st.text(" \n:'/.\\Eerror0x中(") | st.text())
def test_error_analysis_accepts_any_text(text):
    derived = derive_fields(text)
    assert len(derived.summary) <= MAX_SUMMARY_LENGTH
    assert "\n" not in derived.summary
    assert "" not in derived.signals
    assert derived.signals == [signal.strip() for signal in derived.signals]
    assert compute_fingerprint(text) == compute_fingerprint(text + "\n")
    assert isinstance(is_error_output(text), bool)
