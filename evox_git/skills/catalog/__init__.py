"""Read-only access to the skills and candidates of all active pools."""
