"""Read the knowledge that a team already has: Markdown pages, rule files, mulch and cq."""
