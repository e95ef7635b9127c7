"""Property tests of content scanning and file merging, on random fragments of YAML."""

from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from evox_git.pool.sources import FileInfo
from evox_git.pool.trust import TrustChain
from evox_git.scaffold import file_merging
from evox_git.verification.content_scan import scan_file_content
from tests.support.pool_builder import TOKEN

FRAGMENTS = [
    "fix: Run make.", "signature: ", "signer:", "created: 2020-13-45", "supersedes:", "kind: ",
    "repos:", "repos: 3", "- repo: x", "stages: [a]", "{", "}", "[", "]", "- ", "|", "# ", "&a",
    "*a", "!x", "---", "'", '"', "\n", "\n", "\n  ", "\r\n", "\r", "\0", "\ufeff", "\u2028", "é",
]  # fmt: skip
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=10).map("".join)
paths = st.sampled_from(["genes/a.yaml", "ledger/a.yaml", "trust/a.yaml", "notes.md"])


@settings(max_examples=100)
@given(paths, texts, texts, st.booleans())
def test_scan_finds_secret_in_arbitrary_file(path, before, after, is_new):
    blobs = {"old": (before + after).encode(), "new": f"{before}\n{TOKEN}\n{after}".encode()}
    old = FileInfo(path, "old", len(blobs["old"]))
    new = FileInfo(path, "new", len(blobs["new"]))
    source = SimpleNamespace(read_file=lambda file: blobs[file.version])
    findings = scan_file_content(TrustChain(), source, new, None if is_new else old)
    assert "provider-token" in [finding.rule for finding in findings]
    assert TOKEN not in str(findings)


@settings(max_examples=100)
@given(st.sampled_from([file_merging.PRE_COMMIT_CONFIG_PATH, file_merging.GITLAB_CI_PATH]), texts)
def test_merge_file_preserves_existing_content(path, existing):
    merged = file_merging.merge_file(path, existing, "repos:\n  - repo: local\n")
    if merged is not None:  # None means that the file is left unchanged.
        tokens = [token for token in existing.split() if "repos:" not in token]
        assert [token for token in tokens if token not in merged] == []
