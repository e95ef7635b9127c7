"""Text analysis: terms, error lines, shell commands and the features of a gene."""
