"""Installation of skills into the directories that agent hosts read."""
