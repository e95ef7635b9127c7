"""After a SIGKILL at a seeded random point, a command can be repeated and no write is lost."""

import itertools
import os
import random
import shutil
import signal
import sys
import threading
from contextlib import contextmanager

import pytest

from tests.support import corpus
from tests.support.users import run_git

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="forks and kills a process group"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]

# The audit events at which a command can be killed.
IO_EVENTS = {"open", "os.rename", "os.remove", "os.mkdir", "subprocess.Popen", "sqlite3.connect"}


def run_in_fork(user, arguments, kill_at_event=None, delay_seconds=0.0):
    """Run `evox ARGUMENTS` in a child process. Return its I/O event count, or None if killed.

    The child and its git processes are killed `delay_seconds` after event number `kill_at_event`.
    """
    read_fd, write_fd = os.pipe()
    child_pid = os.fork()
    if child_pid == 0:
        try:
            os.setsid()
            event_counter = install_kill_hook(kill_at_event, delay_seconds)
            if user.run(*arguments).exit_code == 0:
                os.write(write_fd, str(next(event_counter)).encode())
        finally:
            os._exit(0)
    os.close(write_fd)
    _, wait_status = os.waitpid(child_pid, 0)
    with open(read_fd, "rb") as pipe:
        output = pipe.read()
    if output:
        return int(output)
    assert os.WIFSIGNALED(wait_status), "the command failed without being killed"
    return None


def install_kill_hook(kill_at_event, delay_seconds):
    """Count I/O events, kill this process group at `kill_at_event`, and return the counter."""
    event_counter = itertools.count()

    def handle_audit_event(event, _arguments):
        if event not in IO_EVENTS or next(event_counter) != kill_at_event:
            return
        if delay_seconds:
            threading.Timer(delay_seconds, os.killpg, (0, signal.SIGKILL)).start()
        else:
            os.killpg(0, signal.SIGKILL)

    sys.addaudithook(handle_audit_event)
    return event_counter


class Scenarios:
    """Context managers that yield a user and a command, and check the command's effect on exit."""

    def __init__(self, team):
        self.team = team
        self.maintainer = team.maintainer
        self.member = team.subscribe(team.add_member("member"))
        self._genes = iter(corpus.generate_genes(300, seed=5))

    @contextmanager
    def prepare_deposit(self):
        old_states = self.maintainer.get_gene_states()
        yield self.maintainer, self._build_deposit_arguments("--shareable", "--auto-approve")
        new_states = self.maintainer.get_gene_states()
        assert [state for _, state in new_states.items() - old_states.items()] == ["approved"]
        assert old_states.items() < new_states.items()
        self._assert_committed(self.maintainer.cwd)

    @contextmanager
    def prepare_first_deposit(self):
        new_user = self.team.create_user(f"user-{os.urandom(4).hex()}")
        yield new_user, self._build_deposit_arguments("--auto-approve")
        assert list(new_user.get_gene_states().values()) == ["approved"]
        self._assert_committed(new_user.home / "personal")

    @contextmanager
    def prepare_approve(self):
        gene_id = self._deposit_gene(self.maintainer, "--shareable")
        yield self.maintainer, ["approve", gene_id, "--skip-evidence"]
        assert self.maintainer.get_gene_states()[gene_id] == "approved"
        self._assert_committed(self.maintainer.cwd)

    @contextmanager
    def prepare_share(self):
        gene_id = self._deposit_gene(self.member, "--shareable", "--auto-approve")
        yield self.member, ["share"]
        (unmerged,) = self.member.run_json("share")["waiting"]
        self.team.merge_branch(unmerged["branch"])
        assert self.maintainer.get_gene_states()[gene_id] == "approved"

    @contextmanager
    def prepare_pull(self):
        gene_id = self._deposit_gene(self.maintainer, "--shareable", "--auto-approve")
        self.team.push()
        yield self.member, ["pull"]
        assert self.member.get_gene_states()[gene_id] == "approved"

    @contextmanager
    def prepare_index_build(self):
        self._deposit_gene(self.maintainer, "--shareable", "--auto-approve")
        old_states = self.maintainer.get_gene_states()
        shutil.rmtree(self.maintainer.home / "cache")
        yield self.maintainer, ["recall", "--query", "anything"]
        assert self.maintainer.get_gene_states() == old_states

    def _build_deposit_arguments(self, *flags):
        gene = next(self._genes)
        field_flags = [f"--{name}={gene[name]}" for name in ("summary", "avoid", "fix")]
        return ["deposit", *field_flags, *flags]

    def _deposit_gene(self, user, *flags):
        return user.run_json(*self._build_deposit_arguments(*flags))["deposited"][0]["id"]

    def _assert_committed(self, directory):
        assert run_git(directory, "status", "--porcelain") == ""
        self.maintainer.run_json("verify", "--pool", directory)


@pytest.mark.parametrize("expected_kill_count", [2, pytest.param(34, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "scenario_name", ["deposit", "first_deposit", "approve", "share", "pull", "index_build"]
)
def test_command_succeeds_when_repeated_after_kill(team, scenario_name, expected_kill_count):
    prepare_scenario = getattr(Scenarios(team), f"prepare_{scenario_name}")
    # The first run imports modules, which would inflate the event count.
    with prepare_scenario() as (user, arguments):
        user.run_json(*arguments)
    with prepare_scenario() as (user, arguments):
        event_count = run_in_fork(user, arguments)
        user.run_json(*arguments)

    rng = random.Random(scenario_name)
    kill_count = 0
    while kill_count < expected_kill_count:
        with prepare_scenario() as (user, arguments):
            delay_seconds = rng.choice([0, rng.uniform(0.001, 0.02)])
            if run_in_fork(user, arguments, rng.randrange(event_count), delay_seconds) is None:
                kill_count += 1
            user.run_json(*arguments)
