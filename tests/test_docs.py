"""The examples and links in the README and the docs."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.ci_jobs import PROJECT_ROOT

README = PROJECT_ROOT / "README.md"
DOC_PAGES = sorted((PROJECT_ROOT / "docs").glob("*.md"))
ALL_PAGES = [README, *DOC_PAGES]


def extract_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def run_bash(script, directory):
    """Run `script` in `directory`, with this interpreter's scripts on PATH."""
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    return subprocess.run(
        ["bash", "-e", "-c", script],
        cwd=directory,
        env={**os.environ, "PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize(
    "page",
    [page for page in ALL_PAGES if extract_code_blocks(page, "sh")],
    ids=lambda page: page.name,
)
def test_sh_examples_succeed_in_empty_directory(page, tmp_path):
    directory = tmp_path / "empty"
    directory.mkdir()
    process = run_bash("set -x\n" + "".join(extract_code_blocks(page, "sh")), directory)
    assert process.returncode == 0, process.stdout[-2000:] + process.stderr[-2000:]


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: page.name)
def test_relative_link_targets_exist(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_readme_links_to_every_page():
    readme = README.read_text("utf-8")
    assert [page.name for page in DOC_PAGES if f"(docs/{page.name})" not in readme] == []


def test_ci_runs_readme_test_command():
    test_command = extract_code_blocks(README, "bash")[1].strip()
    assert test_command in (PROJECT_ROOT / ".ci" / "run").read_text("utf-8")


@pytest.mark.tools
def test_readme_first_command_recalls_fix_in_fresh_copy(tmp_path):
    copy = tmp_path / "copy"
    shutil.copytree(PROJECT_ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"))
    # The template needs its dotfiles.
    shutil.copytree(PROJECT_ROOT / "pool-template", copy / "pool-template", dirs_exist_ok=True)
    process = run_bash(extract_code_blocks(README, "bash")[0], copy)
    assert process.returncode == 0, process.stdout[-2000:] + process.stderr[-2000:]
    assert "--allow-unrelated-histories" in process.stdout
