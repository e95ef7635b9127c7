"""Aggregate the journal, transcripts and ledgers: evidence, timeline, harvest and reports."""
