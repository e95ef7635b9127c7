"""Reading of skills from a git tree."""

from collections.abc import Collection

from evox_git.pool.layout import SKILL_DIRECTORIES
from evox_git.pool.skills.validation import Skill, group_by_skill, read_skill
from evox_git.pool.sources import GitTreeSource
from evox_git.pool.trust import TrustChain
from evox_git.verification.record_lookup import RecordLookup


def read_skills(tree: GitTreeSource, trust: TrustChain, names: Collection[str]) -> dict[str, Skill]:
    """Read those of the skills `names` that have files or ledger entries in `tree`."""
    if not names:
        return {}
    entries = RecordLookup(tree, trust).find_entries(names)
    groups = group_by_skill(tree.list_files(*SKILL_DIRECTORIES), entries)
    return {
        name: read_skill(tree, trust, name, group.files, group.entries)
        for name, group in groups.items()
        if name in names
    }
