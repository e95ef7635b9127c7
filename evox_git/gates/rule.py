"""The base classes of rules and patterns."""


class Rule:
    """A condition that blocks a text.

    Signed waivers refer to `id`, so it must never change. `cause` tells the user what is wrong and
    `remediation` how to correct it.
    """

    __slots__ = ("cause", "id", "remediation")

    def __init__(self, id: str, *, cause: str, remediation: str) -> None:
        self.id = id
        self.cause = cause
        self.remediation = remediation

    def __repr__(self) -> str:
        return f"<rule {self.id}>"


class Pattern:
    """One way to violate a rule. `id` is unique within that rule.

    The tests check that the pattern matches `example`, and that `counterexample`, a similar but
    harmless text, passes the gate. They first expand templates such as `{{alnum:36}}` to random
    characters, so that the source contains nothing that a secret scanner would report.
    """

    __slots__ = ("counterexample", "example", "id")

    def __init__(self, id: str, example: str, counterexample: str) -> None:
        self.id = id
        self.example = example
        self.counterexample = counterexample

    def __repr__(self) -> str:
        return f"<pattern {self.id}>"
