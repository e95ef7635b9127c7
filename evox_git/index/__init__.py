"""Cache the verified state of pools in SQLite."""
