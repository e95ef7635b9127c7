"""The static description of an agent host. This module is on the hook path."""

import os
import sys
from types import ModuleType

# Most hosts load skills from `.agents/skills`.
SHARED_SKILLS_ROOT = ".agents"


def import_host_module(name: str) -> ModuleType:
    """Import `name`, such as "claude-code.adapter", from the `hosts` package."""
    full_name = f"evox_git.hosts.{name.replace('-', '_')}"
    __import__(full_name)  # Importing `importlib` would slow down every hook.
    return sys.modules[full_name]


class HostSpec:
    """The name, directories and capabilities of a host.

    Attributes:
        name: The name in commands and in the journal. With `_` for `-`, it names the subpackage.
        display_name: The product name, for messages.
        program: The name of the host's executable. The default is `name`.
        config_directory: The default configuration directory, relative to the user's home.
        config_variable: The environment variable that overrides `config_directory`, if any.
        variable_subdirectory: The configuration directory, relative to that variable's value.
        windows_directory: The default on Windows, relative to LOCALAPPDATA, if it differs.
        project_directory: The configuration directory at the root of a project. The default is
            the first component of `config_directory`.
        supports_project_scope: Whether the host loads hooks from a project's files.
        reads_shared_skills: Whether skills go in `SHARED_SKILLS_ROOT`, not `config_directory`.
        sync_only_if_installed: Whether a default skill sync skips the host when it is absent.
        transcript_directory: The transcripts' subdirectory of the configuration directory, if
            evox can read them.
        headless_program: The executable that trials run, if they support the host.
    """

    __slots__ = (
        "config_directory",
        "config_variable",
        "display_name",
        "headless_program",
        "name",
        "program",
        "project_directory",
        "reads_shared_skills",
        "supports_project_scope",
        "sync_only_if_installed",
        "transcript_directory",
        "variable_subdirectory",
        "windows_directory",
    )

    def __init__(
        self,
        *,
        name: str,
        display_name: str,
        config_directory: str,
        program: str | None = None,
        config_variable: str | None = None,
        variable_subdirectory: str = "",
        windows_directory: str | None = None,
        project_directory: str | None = None,
        supports_project_scope: bool = True,
        reads_shared_skills: bool = True,
        sync_only_if_installed: bool = False,
        transcript_directory: str | None = None,
        headless_program: str | None = None,
    ) -> None:
        self.name = name
        self.display_name = display_name
        self.config_directory = config_directory
        self.config_variable = config_variable
        self.program = program or name
        self.project_directory = project_directory or config_directory.partition("/")[0]
        self.variable_subdirectory = variable_subdirectory
        self.windows_directory = windows_directory
        self.supports_project_scope = supports_project_scope
        self.reads_shared_skills = reads_shared_skills
        self.sync_only_if_installed = sync_only_if_installed
        self.transcript_directory = transcript_directory
        self.headless_program = headless_program

    def load_module(self, module_name: str) -> ModuleType:
        """Import `module_name`, such as "adapter", from this host's subpackage."""
        return import_host_module(f"{self.name}.{module_name}")

    def get_config_directory(self) -> str:
        """Return the current user's configuration directory for this host."""
        home = os.path.expanduser("~")
        if self.config_variable and (override := os.environ.get(self.config_variable)):
            root = os.path.expanduser(override)
            return os.path.normpath(os.path.join(root, self.variable_subdirectory))
        if self.windows_directory and sys.platform == "win32":
            return os.path.join(os.environ.get("LOCALAPPDATA", home), self.windows_directory)
        return os.path.join(home, *self.config_directory.split("/"))

    def get_skills_directory(self, project: str | None = None) -> str:
        """Return the skills directory in `project`, or the user's if `project` is None."""
        if self.reads_shared_skills:
            root = os.path.join(project or "~", SHARED_SKILLS_ROOT)
        elif project:
            root = os.path.join(project, self.project_directory)
        else:
            root = self.get_config_directory()
        return os.path.join(os.path.expanduser(root), "skills")
