"""The commands. Each module defines `configure_parser(parser)` and `run_command(args)`."""
