"""Cursor."""

from evox_git.hosts.spec import HostSpec

SPEC = HostSpec(name="cursor", display_name="Cursor", config_directory=".cursor")
