"""The entry point. Agent hooks also start here, so each branch imports only what it needs."""

import gc
import sys


def main(argv: list[str] | None = None) -> int:
    """Run the command in `argv`, by default the process's arguments, and return its exit code."""
    if argv is not None:
        return _route_arguments(argv)
    # The process is short-lived, so garbage collection would only rescan the imported modules.
    gc.set_threshold(100_000)
    try:
        return _route_arguments(sys.argv[1:])
    finally:
        gc.freeze()


def _route_arguments(arguments: list[str]) -> int:
    # Hooks bypass argparse: it is slow to import, and its exit code 2 would block the agent.
    if arguments[:1] == ["hook"]:
        from evox_git.hooks import entry_point

        return entry_point.main(arguments[1:])
    if command := _find_wrapped_command(arguments):
        from evox_git.cli.commands.run import run_and_recall

        return run_and_recall(command)
    from evox_git.cli.dispatch import dispatch_command

    return dispatch_command(arguments)


def _find_wrapped_command(arguments: list[str]) -> list[str]:
    """Return COMMAND if `arguments` are `run [--] COMMAND...`, and otherwise an empty list."""
    match arguments:
        case ["run", "--", *command]:
            return command
        case ["run", program, *program_arguments] if not program.startswith("-"):
            return [program, *program_arguments]
    return []
