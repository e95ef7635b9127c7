"""The skills that ship with evox: the authoring guide, and the slash commands."""

import os

from evox_git.pool.skills.digests import SkillFile, SkillFiles, normalize_line_endings
from evox_git.pool.skills.paths import AUTHORING_GUIDE_NAME, MAIN_FILE

SLASH_COMMAND_NAMES = ("skill-evolution", "skill-improve")
# These hosts never show a skill with `disable-model-invocation` to the model.
SLASH_COMMAND_HOSTS = ("claude-code", "pi")
BUNDLED_NAMES = (AUTHORING_GUIDE_NAME, *SLASH_COMMAND_NAMES)


def read_bundled_files(name: str) -> SkillFiles:
    with open(os.path.join(os.path.dirname(__file__), name, MAIN_FILE), "rb") as file:
        return {MAIN_FILE: SkillFile(normalize_line_endings(file.read()))}
