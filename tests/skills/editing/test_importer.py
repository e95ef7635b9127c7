"""Tests of `evox skill add`."""

import os

import pytest
import skills_ref

from tests.support.skills import run_failing_command, sync_skill_files

DOCUMENT = (
    "---\nname: pdf-forms\ndescription: Fill in PDF forms.\n---\nRun [it](scripts/fill.sh).\n"
)
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"


def write_source_directory(tmp_path, files):
    """Write DOCUMENT as SKILL.md, and `files`, which maps paths to text or bytes."""
    directory = tmp_path / "source"
    for relative_path, data in {"SKILL.md": DOCUMENT, **files}.items():
        path = directory / relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return directory


def add_frontmatter(lines):
    return DOCUMENT.replace("---\nRun", f"{lines}---\nRun")


def test_add_preserves_scripts_and_binary_assets(user, tmp_path):
    image = b"\x89PNG\r\n\x1a\n\0" + bytes(range(256))
    files = {
        "SKILL.md": b"\xef\xbb\xbf" + DOCUMENT.replace("\n", "\r\n").encode(),
        "scripts/fill.sh": "echo a\r\n",
        "assets/图.png": image,
        "run.bat": "echo a\r\n",
        ".git/HEAD": "",
        "scripts/__pycache__/a.pyc": b"\0",
    }
    source = write_source_directory(tmp_path, files)
    (source / "scripts" / "fill.sh").chmod(0o755)

    assert user.run_json("skill", "add", source)["warnings"] == ["Skipped .git."]

    installed_files = sync_skill_files(user, "pdf-forms")
    del installed_files[".evox-sync.json"]
    assert installed_files == {
        "SKILL.md": DOCUMENT.replace("\n", "\r\n").encode(),
        "scripts/fill.sh": b"echo a\r\n",
        "run.bat": b"echo a\r\n",
        "assets/图.png": image,
    }
    assert os.access(user.home.parent / "user-skills/pdf-forms/scripts/fill.sh", os.X_OK)


def test_add_moves_files_out_of_reserved_lessons_directory(user, tmp_path):
    files = {
        "SKILL.md": DOCUMENT + "- [Flatten](lessons/flatten.md)\n",
        "lessons/flatten.md": "Do.",
    }

    result = user.run_json("skill", "add", write_source_directory(tmp_path, files))

    assert result["files"] == ["SKILL.md", "references/lessons/flatten.md"]
    content = user.run_json("skill", "show", "pdf-forms")["content"]
    assert "(references/lessons/flatten.md)" in content
    assert "links to scripts/fill.sh" in result["warnings"][1]


def test_add_moves_host_fields_to_metadata_when_conform_is_set(user, tmp_path):
    host_fields = "version: 2\nallowed-tools: [Read, Grep]\nmetadata: {host: {bins: [pdftk]}}\n"
    source = write_source_directory(tmp_path, {"SKILL.md": add_frontmatter(host_fields)})

    result = user.run_json("skill", "add", source, "--conform")

    assert "`version`" in str(result["warnings"])
    directory = user.home / "personal" / "skills" / "pdf-forms"
    assert skills_ref.validate(directory) == []
    properties = skills_ref.read_properties(directory)
    assert properties.allowed_tools == "Read Grep"
    assert properties.metadata == {"host": '{"bins": ["pdftk"]}', "version": "2"}


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot create these files")
@pytest.mark.parametrize(
    ("files", "expected_error"),
    [
        ({"a:b.md": ""}, "not safe"),
        ({"docs/aux.md": ""}, "not safe"),
        ({"dot./a.md": ""}, "not safe"),
        ({"a\\b.md": ""}, "not safe"),
        ({"big.bin": bytes((5 << 20) + 1)}, "over the limit"),
        ({f"{index}.txt": "" for index in range(500)}, "500 files"),
        ({"notes.md": "Steps".encode("utf-16")}, "not UTF-8"),
        ({"key.bin": b"\0" + TOKEN.encode()}, "provider-token"),
        ({"SKILL.md": "No frontmatter."}, "frontmatter"),
        ({"SKILL.md": add_frontmatter("name: other\n")}, "`name` occurs twice"),
    ],
)
def test_add_fails_when_directory_is_invalid(user, tmp_path, files, expected_error):
    source = write_source_directory(tmp_path, files)

    assert expected_error in run_failing_command(user, "add", source)
    assert user.run_json("skill", "list")["skills"] == []


@pytest.mark.skipif(os.name == "nt", reason="symbolic links require a privilege on Windows")
def test_add_fails_when_directory_has_symbolic_link(user, tmp_path):
    (tmp_path / "private.txt").write_text("Private.", encoding="utf-8")
    source = write_source_directory(tmp_path, {})
    (source / "notes.txt").symlink_to(tmp_path / "private.txt")

    assert "symbolic link" in run_failing_command(user, "add", source)
