"""Compute members, policy and permissions from the trust chain and the rulings, without I/O."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from evox_git import gates
from evox_git.errors import InputError, TrustError
from evox_git.pool import layout, link_extensions
from evox_git.pool.findings import Finding, convert_error
from evox_git.pool.record_reader import read_signed_record
from evox_git.pool.sources import FileSource, read_record_bytes
from evox_git.records.signed import Signed
from evox_git.records.trust import Enrolment, Link, Policy, Ruling
from evox_git.records.verbs import Permission

# The content of each file under `trust/`, or the error from reading it, by path.
type TrustFiles = Mapping[str, bytes | InputError]

_ENROLMENT_REMEDY = (
    "Request membership with `evox join`, or ask a maintainer to run `evox member add NAME KEY` "
    "with the key from `evox whoami`."
)


class PolicyViolation(NamedTuple):
    """The reason why a key or a record is not permitted. `rule` is the rule id of its finding."""

    rule: str
    cause: str
    next_step: str

    def to_error(self) -> TrustError:
        return TrustError(self.cause, self.next_step).with_rule(self.rule)


class TrustChain:
    """The state of a pool at the head of its trust chain. An empty chain grants no permission.

    With `is_personal`, the pool is private whatever its links say.
    """

    def __init__(self, is_personal: bool = False) -> None:
        self.is_personal = is_personal
        self.links: list[Signed[Link]] = []
        self.rulings: list[Signed[Ruling]] = []
        self.members: dict[str, Enrolment] = {}  # by key
        self.member_names: dict[str, str] = {}  # by key, including removed keys
        self._set_policy(Policy())
        self.compromised_keys: set[str] = set()
        self.purged_ids: set[str] = set()
        self.waivers: set[tuple[str, str | None]] = set()  # text digests and rule ids
        # The number of the last link that removed each key, or listed each record in `standing`.
        self._removal_link_numbers: dict[str, int] = {}
        self._standing_link_numbers: dict[str, int] = {}

    @property
    def pool_id(self) -> str:
        """The id of the initial link, or an empty string if the chain is empty."""
        return self.links[0].id if self.links else ""

    def append_link(self, signed: Signed[Link]) -> None:
        """Apply the next link. If it is invalid, raise TrustError and change nothing."""
        link = signed.record
        self._verify_authority(link)
        self.members = self._compute_members(link)
        self.links.append(signed)
        link_number = len(self.links)
        self._standing_link_numbers.update(dict.fromkeys(link.standing, link_number))
        if link.add:
            self.member_names[link.add.key] = link.add.member
        if link.remove:
            self._removal_link_numbers.update(dict.fromkeys(link.remove.keys, link_number))
            if link.remove.compromised_since:
                self.compromised_keys.update(link.remove.keys)
        if link.policy:
            self._set_policy(link.policy)

    def _set_policy(self, policy: Policy) -> None:
        if self.is_personal:
            policy = policy.model_copy(update={"visibility": "private"})
        self.policy = policy
        self.terms = gates.PolicyTerms(
            tuple(policy.domains),
            tuple(policy.code_names),
            tuple(policy.allowed),
            is_private=policy.visibility == "private",
        )

    def _verify_authority(self, link: Link) -> None:
        """Raise TrustError unless `link` follows the head and its signer may append it."""
        head_id = self.links[-1].id if self.links else None
        if link.previous != head_id:
            raise TrustError(
                "The link's `previous` field is not the id of the preceding link.",
                "Fetch, then repeat the command that created the link.",
            ).with_rule("broken-chain")
        enrols_signer = link.add is not None and link.add.key == link.signer
        if not self.links:
            if not enrols_signer:
                raise TrustError("The initial link must enrol its signer.", "Run `evox init`.")
        elif self.check_permission(link.signer, Permission.MAINTAINER):
            if enrols_signer:
                cause = "A key cannot enrol or promote itself."
                raise TrustError(cause, _ENROLMENT_REMEDY).with_rule("self-enrolment")
            target = "policy" if link.policy else "members"
            raise TrustError(
                f"Only a maintainer may change a pool's {target}.",
                "Ask a maintainer to make the change.",
            ).with_rule(f"{target}-by-non-maintainer")

    def _compute_members(self, link: Link) -> dict[str, Enrolment]:
        """Return the members after `link`, or raise TrustError if the change is not allowed."""
        members = dict(self.members)
        if link.add:
            self._verify_enrolment(link.add)
            members[link.add.key] = link.add
        if link.remove:
            for key in link.remove.keys:
                if key not in members:
                    raise TrustError(
                        f"The link removes the key {_abbreviate_key(key)}, which no member has.",
                        "Repeat the command that created the link.",
                    )
                del members[key]
        if not any(member.role == "maintainer" for member in members.values()):
            raise TrustError("The pool would have no maintainer.", "Add another maintainer first.")
        return members

    def _verify_enrolment(self, enrolment: Enrolment) -> None:
        if enrolment.key in self.compromised_keys:
            raise TrustError(
                f"The key {_abbreviate_key(enrolment.key)} is marked as compromised.",
                "Enrol a new key.",
            )
        # Reassigning a key would turn its self-approvals into peer approvals.
        owner = self.member_names.get(enrolment.key, enrolment.member)
        if owner != enrolment.member:
            raise TrustError(
                f"The key {_abbreviate_key(enrolment.key)} belongs to {owner}.",
                "Enrol a separate key for each member.",
            )
        current = self.members.get(enrolment.key)
        if enrolment.role == "agent" and current and current.role != "agent":
            raise TrustError(
                f"The key {_abbreviate_key(enrolment.key)} is enrolled as a {current.role}.",
                "Enrol a separate key for the agent.",
            )

    def add_ruling(self, signed: Signed[Ruling]) -> None:
        """Apply a purge or a waiver. If it is invalid, raise TrustError and change nothing."""
        ruling = signed.record
        if ruling.pool != self.pool_id:
            raise TrustError(
                f"The ruling was signed for another pool, {ruling.pool[:12]}.", "Remove the file."
            )
        if violation := self.check_permission(ruling.signer, Permission.MAINTAINER, signed.id):
            raise violation.to_error()
        self.rulings.append(signed)
        if ruling.verb == "purge":
            self.purged_ids.add(ruling.subject)
        else:
            self.waivers.add((ruling.subject, ruling.rule))

    def check_permission(
        self, key: str, permission: Permission, record_id: str = "", author: str = ""
    ) -> PolicyViolation | None:
        """Return the violation if `key` lacks `permission`, and otherwise None.

        `record_id` is the record that requires the permission. It is exempt if a link lists it in
        `standing`, unless a later link removes `key`. For an approval, `author` is the key that
        signed the approved content.
        """
        if self._standing_link_numbers.get(record_id, -1) >= self._removal_link_numbers.get(key, 0):
            return None
        member = self.members.get(key)
        if not member:
            return self._check_non_member(key, permission)
        if member.role == "agent" and permission != Permission.CONTRIBUTE:
            return PolicyViolation(
                "agent-decision",
                f"{member.member} has the role `agent`, which may only add pending genes and "
                "feedback.",
                "Leave the decision to a contributor or a maintainer.",
            )
        requirement = self.policy.approve if permission == Permission.APPROVE else permission
        if requirement == "maintainer" and member.role != "maintainer":
            return PolicyViolation(
                "not-a-maintainer",
                f"Only a maintainer may do this, and {member.member} is a contributor.",
                "Ask a maintainer to run the command.",
            )
        if requirement == "peer" and self.member_names.get(author) == member.member:
            return PolicyViolation(
                "self-approval",
                f"Under the `peer` policy, {member.member} cannot approve their own work.",
                "Ask another member to approve it.",
            )
        return None

    def _check_non_member(self, key: str, permission: Permission) -> PolicyViolation | None:
        if key in self._removal_link_numbers:
            return PolicyViolation(
                "compromised-key" if key in self.compromised_keys else "removed-key",
                f"The key {_abbreviate_key(key)} of {self.member_names[key]} was removed, so the "
                "record is invalid regardless of its timestamp.",
                "Have a current member sign the record, or remove it with `evox purge`.",
            )
        if permission == Permission.CONTRIBUTE and self.policy.contribute == "anyone":
            return None
        cause = f"The key {_abbreviate_key(key)} is not a member's key."
        return PolicyViolation("not-a-member", cause, _ENROLMENT_REMEDY)

    def is_grandfathered(self, record_id: str) -> bool:
        """Return whether a link lists `record_id` in `standing`, exempting it from later policy."""
        return record_id in self._standing_link_numbers


def _abbreviate_key(key: str) -> str:
    return f"...{key[-8:]}"


def read_trust_files(source: FileSource) -> dict[str, bytes | InputError]:
    """Read the files under `trust/` in `source`, as input for `load_trust`."""
    return {file.path: read_record_bytes(source, file) for file in source.list_files("trust")}


def load_trust(files: TrustFiles, is_personal: bool = False) -> tuple[TrustChain, list[Finding]]:
    """Build the chain from `files`, up to its first invalid link, and apply the rulings.

    Return the chain, and a finding for each file that is not part of it.
    """
    trust = TrustChain(is_personal)
    findings = []
    remaining_files = dict(files)
    path = layout.INITIAL_LINK_PATH
    while path in remaining_files:
        if finding := _apply_link_file(trust, path, remaining_files):
            findings.append(finding)
            break
        path = layout.get_link_path(len(trust.links) + 1)
    if layout.INITIAL_LINK_PATH not in files:
        message = "The initial link is missing. Restore it with git."
        findings.append(Finding(layout.INITIAL_LINK_PATH, 1, "trust", "no-founding-link", message))

    for path, data in sorted(remaining_files.items()):
        if isinstance(data, bytes) and not path.startswith(f"{layout.RULINGS_DIRECTORY}/"):
            message = "The file is not part of the chain. Fix the preceding links, or remove it."
            findings.append(Finding(path, 1, "trust", "outside-chain", message))
        elif finding := _apply_ruling_file(trust, path, data):
            findings.append(finding)
    return trust, findings


# A write loads the chain before and after its commit, and a check loads it for both revisions.
@lru_cache(maxsize=1024)
def _read_link(path: str, data: bytes | InputError) -> Signed[Link] | Finding:
    return read_signed_record(Link, path, data)


def _apply_link_file(
    trust: TrustChain, path: str, files: dict[str, bytes | InputError]
) -> Finding | None:
    """Move the link at `path` from `files` to `trust`, or return a finding if it is invalid."""
    link = _read_link(path, files.pop(path))
    if isinstance(link, Finding):
        return link
    try:
        if link_extensions.has_extension(link.record):
            path = link_extensions.get_extension_path(len(trust.links) + 1)
            link = link_extensions.apply_extension(link, files.pop(path, None))
        trust.append_link(link)
    except (InputError, TrustError) as error:
        return convert_error(path, "trust", "bad-link", error)
    return None


def _apply_ruling_file(trust: TrustChain, path: str, data: bytes | InputError) -> Finding | None:
    """Add the ruling in `data` to `trust`, or return a finding if it is invalid."""
    ruling = read_signed_record(Ruling, path, data)
    if isinstance(ruling, Finding):
        return ruling
    try:
        trust.add_ruling(ruling)
    except TrustError as error:
        return convert_error(path, "trust", "bad-ruling", error)
    return None
