"""A reference model of who has seen which withdrawal. It shares no code with the product."""

from collections import defaultdict
from dataclasses import dataclass, field


@dataclass(eq=False)
class Withdrawal:
    """The withdrawal of `subject` (a gene id or a skill's name) and of its `text`, if given.

    `marker` identifies it in a pool's ledger: a reason, a successor's id or a skill's text.
    """

    kind: str
    marker: str
    subject: str
    text: str | None = None
    is_lifted: bool = False

    def covers(self, subject, text):
        return (self.kind != "deletion" and subject == self.subject) or text == self.text


@dataclass
class Model:
    """`verified` has what must bind each user, and `visible` all that the user may have read."""

    withdrawals: list = field(default_factory=list)
    verified: dict = field(default_factory=lambda: defaultdict(set))
    visible: dict = field(default_factory=lambda: defaultdict(set))

    def withdraw(self, user_name, withdrawal):
        self.withdrawals.append(withdrawal)
        self.verified[user_name].add(withdrawal)
        self.visible[user_name].add(withdrawal)

    def approve(self, user_name, gene_id, text):
        """Lift the withdrawals of the gene that the approving user has seen."""
        for withdrawal in self.withdrawals:
            is_known = withdrawal in self.visible[user_name] or withdrawal.kind == "supersession"
            if is_known and withdrawal.covers(gene_id, text):
                withdrawal.is_lifted = True

    def find_violations(self, user_name, subject, text):
        """Return the withdrawals that forbid giving `subject` with `text` to the user."""
        return [
            withdrawal
            for withdrawal in self.verified[user_name]
            if not withdrawal.is_lifted and withdrawal.covers(subject, text)
        ]
