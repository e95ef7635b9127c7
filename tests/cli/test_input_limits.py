"""Commands reject input far beyond their limits, within limited memory and CPU time."""

import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="limits a process's address space")

SPARSE_FILE_SIZE = 8 << 30
MEMORY_LIMIT_BYTES = 1 << 30
CPU_LIMIT_SECONDS = 10


def apply_resource_limits():
    import resource  # not available on Windows

    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_LIMIT_SECONDS, CPU_LIMIT_SECONDS))


# If `content` is None, the file is a sparse file of SPARSE_FILE_SIZE bytes.
@pytest.mark.parametrize(
    ("file_name", "content", "arguments", "expected_text"),
    [
        ("genes/huge.yaml", None, ["verify"], "limit"),
        ("genes/deep.yaml", b"[" * 1_000_000, ["verify"], "Nesting"),
        ("../genes.jsonl", None, ["deposit", "../genes.jsonl"], "limit"),
        ("../deep.json", b"[" * 1_000_000, ["deposit", "../deep.json"], "nested"),
        ("../query", None, ["recall", "--error", "-"], "16,777,216 bytes"),
        ("../bundle.jsonl", None, ["import", "../bundle.jsonl"], "limit"),
        ("../skill/SKILL.md", None, ["skill", "add", "../skill"], "limit"),
        ("../bank.json", None, ["skill", "bank", "validate", "../bank.json"], "limit"),
    ],
    ids=["record", "nesting", "drafts", "JSON nesting", "query", "bundle", "skill", "bank"],
)
def test_command_reports_limit_when_input_is_oversized(
    user, pool, file_name, content, arguments, expected_text
):
    path = pool / file_name
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        if content is None:
            file.truncate(SPARSE_FILE_SIZE)
        else:
            file.write(content)

    with path.open("rb") as stdin:
        process = user.start_process(*arguments, stdin=stdin, preexec_fn=apply_resource_limits)
        output = "".join(process.communicate())
    path.unlink()

    assert process.returncode == 1, output
    assert expected_text in output
    assert "E_INTERNAL" not in output
