"""Rank the genes that match an error or a task."""
