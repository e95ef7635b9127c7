"""Benchmark of listing, syncing and patching with 1,000 skills, in a personal and a team pool."""

import statistics

from evox_git.index.pool_set import PoolSet
from evox_git.pool import locations
from evox_git.pool.skills.digests import hash_directory
from evox_git.records.verbs import Verb
from evox_git.skills.editing.content import rewrite_main_file
from evox_git.store.transaction import open_transaction
from tests.bench.harness import EVOX, Measurement, measure_evox_in_startups, time_command
from tests.support import corpus

SKILL_COUNT = 1_000
STEPS_PER_SKILL = 12
REPEAT_COUNT = 5


def run_benchmark(context):
    personal_user = context.create_user("skills-personal")
    populate_pool(personal_user, "personal")
    yield from measure_commands(personal_user, "personal")

    team_user = context.create_user("skills-team")
    team_user.run_json("init", "--name", "owner")
    populate_pool(team_user, ".")
    yield from measure_commands(team_user, "team")


def populate_pool(user, pool):
    """Add SKILL_COUNT sealed skills to `pool` in one commit."""
    genes = list(corpus.generate_genes(SKILL_COUNT + STEPS_PER_SKILL, seed=7))
    with user.activate():
        location = locations.resolve_pool(pool)
        with PoolSet([location]) as pools, open_transaction(pools, location) as change:
            for index in range(SKILL_COUNT):
                name = f"skill-{index}"
                steps = genes[index : index + STEPS_PER_SKILL]
                body = "\n".join(f"- {gene['fix']}" for gene in steps)
                files = rewrite_main_file({}, name, steps[0]["summary"], body)
                change.files[f"skills/{name}/SKILL.md"] = files["SKILL.md"].data
                change.add_entry(Verb.SEAL, name, {"digest": hash_directory(files)})
            change.title = "Add skills"


def measure_commands(user, pool_label):
    def format_label(operation):
        return f"{pool_label}: {operation} of {SKILL_COUNT:,}"

    directories = [user.home.parent / host for host in ("agents", "claude")]
    list_command = ("skill", "list")
    sync_command = ("skill", "sync", *(f"--to={directory}" for directory in directories))
    for command, cold_operation, cold_limit, warm_operation in (
        (list_command, "first list", 1, "list"),
        (sync_command, "first sync", None, "idle sync"),
    ):
        cold_seconds = time_command([EVOX, *command], user=user)
        warm_seconds = [time_command([EVOX, *command], user=user) for _ in range(REPEAT_COUNT)]
        yield Measurement(format_label(cold_operation), cold_seconds, "s", cold_limit)
        yield Measurement(format_label(warm_operation), statistics.median(warm_seconds), "s", 1)
        yield Measurement(format_label(warm_operation), measure_evox_in_startups(user, *command))

    # Each directory also has the authoring guide.
    assert len(user.run_json(*sync_command)["unchanged"]) == len(directories) * (SKILL_COUNT + 1)
    patch_command = ("skill", "patch", "skill-0", "--find", "\n\n- ", "--replace", "\n\n* ")
    patch_seconds = time_command([EVOX, *patch_command], user=user)
    yield Measurement(format_label("patch one"), patch_seconds, "s")
