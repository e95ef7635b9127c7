"""Estimate the effect of injected fixes from the conversations of a randomized holdout."""
