"""Facts about a project that decide where a gene applies."""
