"""The API of the `evox skill` commands and of the skill tools for agents."""
