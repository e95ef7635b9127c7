"""Signed fixes and skill lessons for coding agents, shared through git."""

__version__ = "0.2.0.dev0"
