"""Handling of agent hook events: `entry_point` reads an event, and `triggers` dispatches it.

A host starts a new process for every event, so import time dominates. These modules avoid `typing`,
`pathlib` and `dataclasses`, and import what only some events need inside the function that uses it.
"""
