"""JavaScript regular expressions, matched in a child process with a timeout.

The engine backtracks, so a pattern such as `(a+)+$` can take exponential time.
"""

import json
import os
import sys
from collections.abc import Sequence

import regress

from evox_git.errors import InputError
from evox_git.trials.process import run_process

MATCH_TIMEOUT_SECONDS = 5.0
_MATCHER_SCRIPT = """
import json, sys, regress
patterns, text = json.load(sys.stdin)
if sys.platform == "linux":  # Backtracking can exhaust memory. Only Linux enforces this limit.
    import resource
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
for pattern, flags in patterns:
    print(int(regress.Regex(pattern, flags).find(text) is not None), flush=True)
"""


def validate_pattern(pattern: str) -> str:
    """Return `pattern`, or raise ValueError if its syntax is invalid."""
    try:
        regress.Regex(pattern)
    except regress.RegressError as error:
        raise ValueError(f"not a JavaScript regular expression ({error})") from None
    return pattern


def match_patterns(patterns: Sequence[tuple[str, str]], text: str) -> list[bool]:
    """Return, for each (pattern, flags) pair in `patterns`, whether it matches within `text`."""
    if not patterns:
        return []
    result = run_process(
        [sys.executable, "-P", "-c", _MATCHER_SCRIPT],
        cwd=os.curdir,
        env=os.environ,
        timeout_seconds=MATCH_TIMEOUT_SECONDS,
        stdin=json.dumps([patterns, text.encode(errors="replace").decode()]),
    )
    matches = [line == "1" for line in result.stdout.split()]
    if len(matches) < len(patterns):
        unfinished_pattern, _ = patterns[len(matches)]
        raise InputError(
            f"The pattern /{unfinished_pattern}/ did not finish within "
            f"{MATCH_TIMEOUT_SECONDS:g} seconds and 1 GiB of memory.",
            "Rewrite it without nested repetition.",
        )
    return matches
