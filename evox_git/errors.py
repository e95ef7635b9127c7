"""Expected errors. Each has a cause and a next step, which the CLI prints in one handler."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self


class EvoxError(Exception):
    """The base class. An instance of this class itself reports a bug."""

    code = "E_INTERNAL"
    exit_status = 1
    rule = ""

    def __init__(self, cause: str, next_step: str) -> None:
        super().__init__(cause, next_step)
        self.cause = cause
        self.next_step = next_step

    def with_rule(self, rule: str) -> Self:
        """Set the rule id for a finding that is created from this error, and return the error."""
        self.rule = rule
        return self

    def __str__(self) -> str:
        return f"{self.cause} {self.next_step}"


class UsageError(EvoxError):
    """The command line is invalid."""

    code = "E_USAGE"
    exit_status = 2


class InputError(EvoxError):
    """A value or file from the user is invalid. `line` is the line number within a file."""

    code = "E_ARGS"

    def __init__(self, cause: str, next_step: str, line: int = 1) -> None:
        super().__init__(cause, next_step)
        self.line = line


class GuardError(EvoxError):
    """A gate or a safety rule refused the operation."""

    code = "E_GUARD"


class NotFoundError(EvoxError):
    """A requested id, pool or member does not exist."""

    code = "E_NOTFOUND"


class TrustError(EvoxError):
    """A signature, the trust chain or the pool's policy forbids the operation."""

    code = "E_TRUST"


class StorageError(EvoxError):
    """The file system, git or the network failed."""

    code = "E_IO"
