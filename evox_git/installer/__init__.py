"""Reversible edits to the configuration files of agent hosts."""
