"""Command execution, and the one conversion of exceptions to messages and exit codes.

Every command imports this module, so the crash log's dependencies are imported on first use.
"""

import io
import json
import os
import sys

from evox_git import __version__, home
from evox_git.cli.parser import build_command_parser, format_overview, load_command_module
from evox_git.cli.reply import Reply, escape_control_characters
from evox_git.errors import EvoxError, StorageError

_INTERRUPTED_EXIT_CODE = 130


def dispatch_command(arguments: list[str]) -> int:
    """Run the command in `arguments`, print its result or error, and return its exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")

    as_json = "--json" in arguments
    try:
        reply = _run_command([argument for argument in arguments if argument != "--json"], as_json)
    except KeyboardInterrupt:
        return _INTERRUPTED_EXIT_CODE
    except Exception as exception:
        error = _convert_exception(exception)
        details = {"code": error.code, "cause": error.cause, "next_step": error.next_step}
        reply = Reply({"error": details}, "", error=error)

    try:
        _print_reply(reply, as_json)
    except BrokenPipeError:
        # The reader has exited, as in `evox list | head`. Prevent another error at shutdown.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return reply.exit_code


def _run_command(arguments: list[str], as_json: bool) -> Reply:
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:], "--help"]
    if not arguments or arguments[0] in ("-h", "--help", "help"):
        overview = format_overview()
        return Reply({"help": overview}, overview)
    name = arguments[0]
    if name == "--version":
        return Reply({"version": __version__}, f"evox {__version__}")

    args = build_command_parser(name).parse_args(arguments[1:])
    args.json = as_json
    module = load_command_module(name)
    reply: Reply = module.run_command(args)
    return reply


def _print_reply(reply: Reply, as_json: bool) -> None:
    if as_json:
        print(json.dumps(reply.data), flush=True)
    else:
        if reply.text:
            text = reply.text if reply.is_escaped else escape_control_characters(reply.text)
            print(text, flush=True)
        for warning in reply.data.get("warnings", ()):
            print(escape_control_characters(f"warning: {warning}"), file=sys.stderr)
    if reply.error:
        print(escape_control_characters(f"{reply.error.code}: {reply.error}"), file=sys.stderr)


def _convert_exception(exception: Exception) -> EvoxError:
    if isinstance(exception, EvoxError):
        return exception
    if isinstance(exception, OSError):
        cause = str(exception.strerror or exception)
        if exception.filename:
            cause += f": {exception.filename}"
        return StorageError(f"{cause}.", "Check the path, its permissions and the free disk space.")
    return _log_crash(exception)


def _log_crash(exception: Exception) -> EvoxError:
    """Write the traceback of `exception` to the crash log, and return an error that names it."""
    import traceback

    from evox_git.files import write_atomically

    cause = f"evox has a bug: {exception!r}."
    trace = "".join(traceback.format_exception(exception))
    log_path = home.get_cache_path("last-crash.log")
    try:
        write_atomically(log_path, trace.encode(errors="replace"), mode=0o600)
    except OSError:
        return EvoxError(cause, f"Please report it, with this traceback:\n{trace}")
    return EvoxError(cause, f"Please report it, with {log_path}")
