"""The injection gate: reject text that manipulates the agent that reads it."""
