"""Commands on a real file system that is full or read-only. Mounting one requires root."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import corpus
from tests.support.teams import SOURCE
from tests.support.users import CliUser, run_git

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="mounts a tmpfs")

PAGE_SIZE = 4096


@pytest.fixture
def mount_point(tmp_path):
    """The root of a 4 MiB tmpfs."""
    directory = tmp_path / "disk"
    directory.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "evox", directory]).returncode:
        pytest.skip("this user cannot mount a file system")
    yield directory
    subprocess.run(["umount", "--lazy", directory], check=True)


@pytest.fixture
def owner(mount_point):
    """A user whose home and pool are on the tmpfs."""
    user = CliUser("owner", mount_point / "home", mount_point)
    user.run_json("init", "pool", "--source", SOURCE)
    user.cwd = mount_point / "pool"
    return user


@pytest.mark.parametrize("page_step", [16, pytest.param(1, marks=pytest.mark.slow)])
def test_deposit_is_atomic_when_disk_is_full(owner, mount_point, page_step):
    existing_id = owner.deposit("yaml", "--shareable")["id"]
    genes = list(corpus.generate_genes(49, seed=4))
    filler = mount_point / "filler"
    exit_codes = set()
    for free_pages in range(0, len(genes), page_step):
        gene = genes[free_pages]
        gene_count = len(owner.get_gene_states())
        filler.write_bytes(bytes(shutil.disk_usage(mount_point).free - free_pages * PAGE_SIZE))
        flags = ("--summary", gene["summary"], "--fix", gene["fix"], "--auto-approve")
        result = owner.run("deposit", *flags, "--shareable")
        assert owner.recall_ids() == [existing_id]
        os.remove(filler)

        exit_codes.add(result.exit_code)
        if result.exit_code == 0:
            gene_count += 1
        else:
            assert result.stderr.startswith("E_IO"), result.stderr
        owner.run_json("hit", existing_id)
        assert len(owner.get_gene_states()) == gene_count
        assert run_git(owner.cwd, "status", "--porcelain") == ""
    assert exit_codes == {0, 1}
    owner.run_json("verify")


@pytest.mark.parametrize("has_index", [True, False])
def test_reads_succeed_and_writes_fail_when_disk_is_read_only(owner, mount_point, has_index):
    gene_ids = [owner.deposit("yaml", "--shareable")["id"], owner.deposit("locked")["id"]]
    if not has_index:
        shutil.rmtree(owner.home / "cache")
    subprocess.run(["mount", "-o", "remount,ro", mount_point], check=True)

    assert owner.recall_ids("yaml") + owner.recall_ids("locked") == gene_ids
    owner.run_json("verify")
    for gene_id in gene_ids:
        assert owner.run("hit", gene_id).stderr.startswith("E_IO")
