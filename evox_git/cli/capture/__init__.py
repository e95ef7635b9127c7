"""Run a command as a shell would, while keeping the end of its output."""
