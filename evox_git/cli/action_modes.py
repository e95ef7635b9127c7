"""The `setup` and `recall` modes of the GitHub Action, whose inputs are `INPUT_*` variables."""

import io
import os
import re
import sys
import tempfile
from pathlib import Path

from evox_git import home
from evox_git.api import pools, user
from evox_git.api.install import install
from evox_git.cli import github_actions
from evox_git.errors import EvoxError, InputError, UsageError
from evox_git.files import decode_user_text, write_atomically
from evox_git.recall.log_search import search_log
from evox_git.verification.ci import build_auth_config

# The error of a failed job is near the end of its log.
MAX_LOG_BYTES = 16 << 20
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def main() -> int:
    """Run the mode in `INPUT_MODE` in the current directory, and return the exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    os.environ.update(build_auth_config(os.environ))
    handlers = {"setup": set_up_agent, "recall": recall_from_log}
    try:
        mode = _get_input("mode")
        if mode not in handlers:
            raise UsageError(f"The input mode={mode} is unknown.", "Give verify, setup or recall.")
        handlers[mode]()
    except EvoxError as error:
        print(github_actions.format_command("error", str(error), title="evox"))
        return error.exit_status
    return 0


def _get_input(name: str, is_required: bool = True) -> str:
    value = os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()
    if is_required and not value:
        raise UsageError(f"The input `{name}` is empty.", "Set it in the step's `with`.")
    return value


def _trust_checkout(pool_id: str) -> pools.TrustResult:
    result = pools.trust(pool_id=pool_id.lower() or None, fetch=True)
    for warning in result["warnings"]:
        print(github_actions.format_command("warning", warning, title="evox"))
    return result


def set_up_agent() -> None:
    """Trust the checkout's pool, store the signing key, and install evox in the given hosts."""
    result = _trust_checkout(_get_input("pool-id"))
    if signing_key := _get_input("signing-key", is_required=False):
        key_path = home.get_data_path("keys", "agent")
        write_atomically(key_path, f"{signing_key}\n".encode(), mode=0o600)
        user.config(signing_key=key_path)
    for host in re.findall(r"[^\s,]+", _get_input("hosts", is_required=False).lower()):
        install(host, write=True)
    print(f"Hooks now use the default branch of pool {result['pool']}.")


def recall_from_log() -> None:
    """Report the fixes on the default branch for the errors in the file `log`."""
    log = _read_log_tail(Path(os.environ.get("GITHUB_WORKSPACE", ""), _get_input("log")))
    # A self-hosted runner's own pools must not contribute to the result.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        os.environ["EVOX_HOME"] = directory
        _trust_checkout(_get_input("pool-id", is_required=False))
        genes = search_log(log, os.getcwd())
    github_actions.write_recall_outputs(genes)
    print(
        "\n".join(github_actions.format_fix_annotations(genes)) or "No known fix matches the log."
    )


def _read_log_tail(path: Path) -> str:
    try:
        with path.open("rb") as file:
            first_bytes = file.read(2)
            # The offset is even, so that it does not split a UTF-16 code unit.
            offset = max(0, path.stat().st_size - MAX_LOG_BYTES) // 2 * 2
            file.seek(offset)
            data = file.read()
    except OSError as error:
        raise InputError(
            f"The input log={path} cannot be read: {error.strerror}.",
            "Save the failing step's output there, for example with `2>&1 | tee FILE`.",
        ) from error
    if offset and first_bytes in _UTF_16_MARKS:
        data = first_bytes + data
    return decode_user_text(data, str(path), errors="replace")
