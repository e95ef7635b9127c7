"""The deposition gate: reject a fix that contains nothing actionable."""
