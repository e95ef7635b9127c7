"""Hermes."""

from evox_git.hosts.spec import HostSpec

SPEC = HostSpec(
    name="hermes",
    display_name="Hermes",
    config_directory=".hermes",
    config_variable="HERMES_HOME",
    windows_directory="hermes",
    supports_project_scope=False,
    reads_shared_skills=False,
    sync_only_if_installed=True,
)
