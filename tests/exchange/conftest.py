"""Fixtures for the share and pull tests."""

import pytest


@pytest.fixture
def member(team):
    """A member of `team` who has pulled its pool at the official tier."""
    return team.subscribe(team.add_member("member"))
