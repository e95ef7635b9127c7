"""The validity rules for skills, lessons and trials."""
