"""Connect `share` to the skills package, which `exchange` cannot import."""

from collections.abc import Callable, Collection, Sequence

from evox_git.exchange.share import SharedSkill, SkillAdder
from evox_git.exchange.share_selection import RefusedShare
from evox_git.index.pool_index import PoolIndex
from evox_git.index.pool_set import PoolSet
from evox_git.pool.change import Change
from evox_git.pool.locations import PoolKind
from evox_git.skills import share_marks
from evox_git.skills.catalog.pool_skills import PoolSkills
from evox_git.skills.sharing import add_shared_skills


def create_skill_adder(pools: PoolSet, subjects: Sequence[str]) -> SkillAdder:
    """Return the function that adds the skills and candidates `subjects`, or all shareable ones."""

    def add_skills(
        base: PoolIndex,
        change: Change,
        sent_ids: Collection[str],
        check_text: Callable[[str], str | None],
    ) -> tuple[list[SharedSkill], list[RefusedShare]]:
        skills: list[SharedSkill] = []
        refused: list[RefusedShare] = []
        for item in add_shared_skills(pools, base, change, sent_ids, subjects, check_text):
            if item.refusal:
                refused.append({"id": item.name, "reason": item.refusal})
            else:
                skills.append({"kind": item.kind, "name": item.name, "summary": item.summary})
        return skills, refused

    return add_skills


def mark_personal_skills(pools: PoolSet, names: set[str], pool_id: str) -> None:
    """Mark those of `names` that are personal skills, so that their edits also go to `pool_id`."""
    for index in pools.indexes:
        if names and index.location.kind == PoolKind.PERSONAL:
            with PoolSkills(index, frontmatter_only=True) as pool:
                for name in names & pool.summaries.keys():
                    share_marks.mark_skill(name, pool_id)
