"""Detection of unmanaged copies that a host may load instead of a synced skill."""

import os
from collections.abc import Iterator, Sequence

from evox_git.hosts import registry
from evox_git.hosts.spec import SHARED_SKILLS_ROOT
from evox_git.pool.skills.paths import MAIN_FILE
from evox_git.skills.catalog.skill_catalog import SkillWarning
from evox_git.skills.sync.marker import read_marker


def find_shadowing_copies(root: str, names: Sequence[str]) -> Iterator[SkillWarning]:
    """Report each of `names` in the shared `root` that a host also finds in its own directory."""
    shared_directory, last_component = os.path.split(root)
    project, shared_name = os.path.split(shared_directory)
    for host in registry.list_hosts():
        if not host.reads_shared_skills:
            continue
        if root == os.path.realpath(host.get_skills_directory()):
            own_root = os.path.join(host.get_config_directory(), "skills")
        elif (shared_name, last_component) == (SHARED_SKILLS_ROOT, "skills"):
            own_root = os.path.join(project, host.project_directory, "skills")
        else:
            continue
        for name in names if os.path.isdir(own_root) else ():
            directory = os.path.join(own_root, name)
            is_copy = os.path.isfile(os.path.join(directory, MAIN_FILE)) and not read_marker(
                directory
            )
            path = directory if is_copy else f"{directory}.md"
            if os.path.exists(path):
                yield SkillWarning(
                    name,
                    f"{host.display_name} can load {path} instead of the synced skill {name}, and "
                    f"then receives none of its updates and lessons. Move it out of {own_root}.",
                )
