"""Changes to skills, and decisions on candidates."""
