"""Append a link to the trust chain of a checkout."""

import copy
from typing import TypedDict

from evox_git.index.schema import Origin
from evox_git.index.snapshot import PoolSnapshot
from evox_git.pool import layout, link_extensions, revocation
from evox_git.pool.change import Change
from evox_git.pool.locations import PoolLocation
from evox_git.pool.record_reader import read_signed_record
from evox_git.pool.trust import TrustChain, TrustFiles, read_trust_files
from evox_git.records import clock, yaml_writer
from evox_git.records.base import FORMAT_VERSION, RecordFields, validate_fields
from evox_git.records.normalization import normalize_strings
from evox_git.records.signed import Signed, sign_record
from evox_git.records.trust import Link
from evox_git.store.compromise import find_records_before, read_claims


class LinkResult(TypedDict, total=False):
    """The effect of a new link. An API result has these keys only if a link was added."""

    standing: int  # the number of records that remain valid because the link lists them
    void: list[str]  # the ids of the records that become invalid
    warnings: list[str]


def add_link(
    change: Change,
    location: PoolLocation,
    fields: RecordFields,
    compromised_since: str | None = None,
) -> LinkResult:
    """Add a link with `fields` to `change`, listing in `standing` the records that it affects.

    With `compromised_since`, a date or a commit, list only the records that existed at that time.
    """
    # 1. Find the records that would lose a permission.
    with PoolSnapshot(location) as snapshot:
        discarded_paths = _adopt_default_branch_links(change, snapshot)
        before = change.trust
        after = _preview_link(change, fields)
        claims: list[revocation.PermissionClaim] = []
        if revocation.revokes_permissions(before, after):
            for source in snapshot.sources.values():
                claims += read_claims(before, source)
    revoked_ids = revocation.find_revoked_ids(before, after, claims)

    # 2. Select those that remain valid.
    standing_ids = revoked_ids
    if compromised_since:
        cutoff, earlier_ids = find_records_before(location, before, compromised_since)
        later_ids = {claim.id for claim in claims if claim.timestamp > cutoff}
        standing_ids = (revoked_ids & earlier_ids) - later_ids
        fields = {"remove": {**fields["remove"], "compromised_since": cutoff}}

    # 3. Sign the link.
    if standing_ids:
        fields = {**fields, "standing": sorted(standing_ids)}
    append_link(change, fields)
    return {
        "standing": len(standing_ids),
        "void": sorted(revoked_ids - standing_ids),
        "warnings": [
            f"{path} conflicted with a link on the default branch and was discarded. "
            "Repeat that change if it is still missing."
            for path in discarded_paths
        ],
    }


def append_link(change: Change, fields: RecordFields) -> None:
    """Sign a link with `fields` and add it to `change`, with an extension file if it needs one."""
    trust = change.trust
    fields, extension = link_extensions.split_link_fields(
        normalize_strings(fields), trust.members, trust.policy
    )
    if not extension:
        change.add_link(fields)
        return
    link = sign_record(Link, _build_link_header(trust) | fields, change.signer)
    content = yaml_writer.dump(extension)
    trust.append_link(link_extensions.apply_extension(link, content))
    change.files[layout.get_link_path(len(trust.links))] = link.to_yaml()
    change.files[link_extensions.get_extension_path(len(trust.links))] = content


def _build_link_header(trust: TrustChain) -> RecordFields:
    return {"kind": "link", "previous": trust.links[-1].id, "at": clock.get_current_timestamp()}


def _preview_link(change: Change, fields: RecordFields) -> TrustChain:
    """Return the chain that a link with `fields` would produce, without signing the link."""
    unsigned = {"format": FORMAT_VERSION, "signer": change.signer.key, "signature": ""}
    link = validate_fields(Link, _build_link_header(change.trust) | unsigned | fields)
    trust = copy.deepcopy(change.trust)
    trust.append_link(Signed("", fields, link))
    return trust


def _adopt_default_branch_links(change: Change, snapshot: PoolSnapshot) -> list[str]:
    """Make the link files in the work tree match `change.trust`, which follows the default branch.

    Repeating a command therefore resolves a conflict between concurrent links. Return the paths of
    the local links that are discarded.
    """
    local_files = read_trust_files(snapshot.sources[Origin.WORK_TREE])
    branch_source = snapshot.sources.get(Origin.BRANCH)
    branch_files = read_trust_files(branch_source) if branch_source else {}
    discarded_paths = []
    for number, link in enumerate(change.trust.links, 1):
        path = layout.get_link_path(number)
        if path in local_files:
            local_link = read_signed_record(Link, path, local_files[path])
            if isinstance(local_link, Signed) and local_link.id == link.id:
                continue
        if isinstance(branch_files.get(path), bytes):
            _replace_link_files(change, number, local_files, branch_files)
            if path in local_files:
                discarded_paths.append(path)
    # Local links beyond the head extend a discarded link.
    number = len(change.trust.links) + 1
    while (path := layout.get_link_path(number)) in local_files:
        _replace_link_files(change, number, local_files, {})
        discarded_paths.append(path)
        number += 1
    return discarded_paths


def _replace_link_files(
    change: Change, number: int, old_files: TrustFiles, new_files: TrustFiles
) -> None:
    """Replace link `number` and its extension in `old_files` with those in `new_files`, if any."""
    for path in (layout.get_link_path(number), link_extensions.get_extension_path(number)):
        if isinstance(content := new_files.get(path), bytes):
            change.files[path] = content
        elif path in old_files:
            change.files[path] = None
