"""Install evox into an agent host, or uninstall it."""

from evox_git.installer.installation import (
    ChangeReport,
    InstallReport,
    install_host,
    uninstall_host,
)


def install(
    host: str, project: str | None = None, file: str | None = None, write: bool = False
) -> InstallReport:
    """Plan the changes that add evox's hooks and MCP server to `host`, and apply them if `write`.

    `project` is a directory in the project to install into, or None to install for the user.
    `file` is the instruction file to use when `host` is "agents-md".
    """
    return install_host(host, project, file, write)


def uninstall(
    host: str, project: str | None = None, file: str | None = None, write: bool = False
) -> ChangeReport:
    """Plan the changes that undo `install` with the same arguments, and apply them if `write`."""
    return uninstall_host(host, project, file, write)
