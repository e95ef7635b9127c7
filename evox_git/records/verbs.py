"""The verbs of ledger entries, and the permission that each requires."""

from enum import StrEnum


class Permission(StrEnum):
    """What a key must be allowed to do. The pool's policy defines `CONTRIBUTE` and `APPROVE`."""

    CONTRIBUTE = "contribute"
    MEMBER = "member"
    APPROVE = "approve"
    MAINTAINER = "maintainer"


class Verb(StrEnum):
    """The operation that a ledger entry records."""

    APPROVE = "approve"
    QUARANTINE = "quarantine"
    SHARE = "share"
    HIT = "hit"
    NEGATE = "negate"
    PROVE = "prove"
    OPEN = "open"
    CLOSE = "close"
    SEAL = "seal"
    DELETE = "delete"
    ENABLE = "enable"
    DISABLE = "disable"
    ADOPT = "adopt"
    PROPOSE = "propose"
    CLEAR = "clear"
    EVALUATE = "evaluate"
    CONCLUDE = "conclude"
    PROMOTE = "promote"
    REJECT = "reject"
    ROLLBACK = "rollback"
    RETIRE = "retire"


# The subject of these verbs is the full id of a gene or, for `open` and `close`, of a session.
ID_VERBS: dict[str, Permission] = {
    Verb.APPROVE: Permission.APPROVE,
    Verb.QUARANTINE: Permission.MEMBER,
    Verb.SHARE: Permission.CONTRIBUTE,
    Verb.HIT: Permission.CONTRIBUTE,
    Verb.NEGATE: Permission.CONTRIBUTE,
    Verb.PROVE: Permission.CONTRIBUTE,
    Verb.OPEN: Permission.CONTRIBUTE,
    Verb.CLOSE: Permission.CONTRIBUTE,
}
# The subject of these verbs is a skill name. As with genes, any member may withdraw content.
SKILL_VERBS: dict[str, Permission] = {
    Verb.SEAL: Permission.APPROVE,
    Verb.DELETE: Permission.APPROVE,
    Verb.ENABLE: Permission.APPROVE,
    Verb.DISABLE: Permission.MEMBER,
    Verb.ADOPT: Permission.APPROVE,
    Verb.PROPOSE: Permission.CONTRIBUTE,
    Verb.CLEAR: Permission.MEMBER,
    Verb.EVALUATE: Permission.CONTRIBUTE,
    Verb.CONCLUDE: Permission.CONTRIBUTE,
    Verb.PROMOTE: Permission.APPROVE,
    Verb.REJECT: Permission.MEMBER,
    Verb.ROLLBACK: Permission.APPROVE,
    Verb.RETIRE: Permission.MEMBER,
}
VERBS = ID_VERBS | SKILL_VERBS
# A skill whose name a later policy forbids must still be removable with these verbs.
NAME_WITHDRAWAL_VERBS = (Verb.DELETE, Verb.DISABLE, Verb.RETIRE, Verb.REJECT)
