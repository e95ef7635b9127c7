"""The command line and the MCP server: argument parsing and output formatting, without rules."""
