"""The rule class of the redaction gate."""

from evox_git.gates.regexes import RegexPattern
from evox_git.gates.rule import Rule

REDACTED = "<redacted>"
_REPLACE_AND_ROTATE = (
    "Replace it with a variable or a <placeholder>, and rotate it if it was ever shared."
)


class LeakRule(Rule):
    """A kind of secret or private data. Masking replaces each match with `placeholder`."""

    __slots__ = ("patterns", "placeholder")

    def __init__(
        self,
        id: str,
        *,
        cause: str,
        remediation: str = _REPLACE_AND_ROTATE,
        placeholder: str = REDACTED,
        patterns: tuple[RegexPattern, ...] = (),
    ) -> None:
        super().__init__(id, cause=cause, remediation=remediation)
        self.placeholder = placeholder
        self.patterns = patterns
