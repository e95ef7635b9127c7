"""Regex fragments and validators for shell commands, shared by several rules."""

import re

FETCH_KEYWORDS = "curl wget iwr irm webrequest restmethod"
FETCH_COMMAND = r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b"
SHELL = r"(?:ba|z|da|k|fi)?sh"
# An interpreter that is given a script or a module reads the pipe as data, not as code.
PIPE_TO_INTERPRETER = (
    r"\|\s{0,4}(?:sudo (?:-\w+ ){0,3})?(?:env )?(?:\w{1,40}=\S{1,40} ){0,3}"
    rf"(?:/[\w/]{{1,20}}/)?(?:(?:{SHELL}|iex|invoke-expression|pwsh|powershell)\b(?![.-]\w)|"
    r"(?:python[\d.]{0,4}|perl|ruby|node|php)\b(?! -[a-z]| \S{1,80}\.[a-z]{2,3}\b))"
)
# One character of the current command. It stops at the next fetch, which has its own match, so
# that no text is scanned twice.
COMMAND_CHARACTER = r"(?:(?!curl |wget )[^\n])"


def has_remote_target(match: re.Match[str], _value: str) -> bool:
    """Return False if the command that starts at `match` addresses the local machine."""
    command = match.string[match.start() : match.end() + 120].partition("\n")[0]
    return not re.search(r"//(?:localhost|127\.0\.0\.1)[:/\s]", command)
