"""Skill management.

Each subpackage imports only those listed after it: `evaluation`, `editing`, `sync`, `catalog`.
The modules `schedule`, `usage` and `suspicions` hold per-machine state. Hooks import them, so they
load only small standard modules.
"""
