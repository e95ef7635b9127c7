"""Evidence collection, lesson drafting and trials of candidates."""
