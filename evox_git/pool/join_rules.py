"""Decide whether a join request may be accepted, without I/O.

1. It is signed by the key that it asks to enrol, which `read_signed_record` has verified.
2. It was signed for this pool.
3. It is recent, and no later link mentions its key. Otherwise it is a replay.
4. Its name cannot be mistaken for the name of a current or former member.
"""

import re
import unicodedata
from datetime import datetime, timedelta

from evox_git.gates.injection.obfuscation import normalize_text
from evox_git.pool.trust import PolicyViolation, TrustChain
from evox_git.records.trust import JoinRequest

MAX_REQUEST_AGE = timedelta(days=30)
_ASCII_LOOKALIKES = str.maketrans("01i", "oll")
_RENEWAL_REMEDY = "Ask the requester to run `evox join` again."


def check_request(trust: TrustChain, request: JoinRequest, now: datetime) -> PolicyViolation | None:
    """Return the violation if `request` must not be accepted at the time `now`."""
    if request.pool != trust.pool_id:
        cause = f"The request was signed for another pool, {request.pool[:12]}."
        return PolicyViolation("other-pool", cause, _RENEWAL_REMEDY)
    if request.head not in (link.id for link in trust.links):
        cause = "The request follows a link that this clone does not have."
        return PolicyViolation("unknown-link", cause, "Fetch, then repeat the command.")
    if is_answered(trust, request):
        cause = "The request's key was enrolled or removed after the request was signed."
        return PolicyViolation("replayed-request", cause, _RENEWAL_REMEDY)
    if abs(now - datetime.fromisoformat(request.at)) > MAX_REQUEST_AGE:
        cause = f"Its date, {request.at[:10]}, is over {MAX_REQUEST_AGE.days} days from now."
        return PolicyViolation("expired-request", cause, _RENEWAL_REMEDY)
    return check_identity(trust, request.member, request.signer)


def is_answered(trust: TrustChain, request: JoinRequest) -> bool:
    """Return whether the request's key is enrolled, or a link after its `head` mentions the key."""
    if request.signer in trust.members:
        return True
    for link in reversed(trust.links):
        if link.id == request.head:
            break
        if link.record.remove and request.signer in link.record.remove.keys:
            return True
    return False


def check_identity(trust: TrustChain, name: str, key: str) -> PolicyViolation | None:
    """Return the violation if `key` may not request membership under `name`."""
    if key in trust.compromised_keys:
        cause = "The key is marked as compromised in this pool."
        return PolicyViolation("compromised-key", cause, "Join with a new key.")
    if former_name := trust.member_names.get(key):
        if former_name == name:
            return None
        cause = f"The key belongs to the former member {former_name}."
        return PolicyViolation("name-taken", cause, "Join under that name.")
    for member_name in trust.member_names.values():
        if compute_name_skeleton(member_name) == compute_name_skeleton(name):
            return PolicyViolation(
                "name-taken",
                f"The name {name} is, or resembles, that of the member {member_name}, "
                "whose key is different.",
                "Join with another --name. To add a key for that member, a maintainer runs "
                "`evox member add NAME KEY` with the key from `evox whoami`.",
            )
    return None


def compute_name_skeleton(name: str) -> str:
    """Return `name` without case, accents, punctuation, and the differences between look-alikes."""
    letters = re.sub(r"[\W_]", "", normalize_text(unicodedata.normalize("NFKC", name)).casefold())
    return letters.translate(_ASCII_LOOKALIKES).replace("rn", "m")
