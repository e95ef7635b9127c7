"""Create a pool's repository and its template files: documentation, CI and pre-commit hooks."""
