"""Verification of a whole pool, or of a change to it: a pull request, a push or a staged commit."""
