"""The records under `trust/`: the links of the trust chain, and maintainers' rulings."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from evox_git.records.base import (
    LongText,
    PublicKey,
    Record,
    RecordFields,
    RecordId,
    ShortText,
    StrictModel,
    Timestamp,
)
from evox_git.records.skill import SkillPolicy

Role = Literal["maintainer", "contributor", "agent"]
MemberName = Annotated[str, StringConstraints(pattern=r"^\w([\w .@+'-]*[\w.])?$", max_length=64)]


class Policy(StrictModel):
    """Who may contribute and approve, and the settings of the redaction gate and of skills."""

    contribute: Literal["members", "anyone"] = "members"
    approve: Literal["member", "peer", "maintainer"] = "member"
    visibility: Literal["public", "private"] = Field(
        "public",
        description="A private pool allows internal hosts, addresses, account ids and email.",
    )
    domains: list[ShortText] = Field([], description="Domains that the redaction gate blocks.")
    code_names: list[ShortText] = Field([], description="Words that the redaction gate blocks.")
    allowed: list[ShortText] = Field([], description="Text that the redaction gate allows.")
    skills: SkillPolicy = Field(default_factory=SkillPolicy)

    def to_link_fields(self) -> RecordFields:
        """Return the fields that a link stores: `contribute`, `approve` and non-default ones."""
        permissions = {"contribute": self.contribute, "approve": self.approve}
        return permissions | self.model_dump(exclude_defaults=True)


class Enrolment(StrictModel):
    """A key, the member who owns it, and its role."""

    member: MemberName
    role: Role
    key: PublicKey


class Removal(StrictModel):
    """The keys that a link removes."""

    keys: list[PublicKey] = Field(min_length=1)
    compromised_since: Timestamp | None = None


class Link(Record):
    """One change to the members or the policy of a pool."""

    kind: Literal["link"]
    previous: RecordId | None = Field(
        None, description="The id of the previous link. The initial link has none."
    )
    nonce: ShortText | None = Field(
        None,
        description="In the initial link, a random value that makes the pool id unique. "
        "In a later link, `extension:` and the digest of its extension file.",
    )
    at: Timestamp
    add: Enrolment | None = None
    remove: Removal | None = None
    policy: Policy | None = None
    standing: list[RecordId] = Field(
        [], description="Records that remain valid although this link revokes their permission."
    )

    @model_validator(mode="after")
    def _validate_single_change(self) -> Self:
        change_count = sum(change is not None for change in (self.add, self.remove, self.policy))
        if self.previous and change_count != 1:
            raise ValueError("a link must have exactly one of `add`, `remove` and `policy`")
        return self


class Ruling(Record):
    """A `purge`, which bans a record id, or a `waive`, which exempts a text from a gate rule."""

    kind: Literal["ruling"]
    pool: RecordId
    verb: Literal["purge", "waive"]
    subject: RecordId
    rule: ShortText | None = None
    reason: LongText
    at: Timestamp


class JoinRequest(Record):
    """A request to enrol the signer's key as `member`. It grants no permission."""

    kind: Literal["join"]
    pool: RecordId
    head: RecordId = Field(description="The id of the latest link that the signer has seen.")
    member: MemberName
    at: Timestamp
