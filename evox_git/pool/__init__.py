"""The layout and locations of pools, and the rules that determine which records are valid."""
