"""Installation of skills for agent hosts."""

from evox_git.skills.sync.installation import sync_skills

__all__ = ["sync_skills"]
