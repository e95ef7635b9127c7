"""Keep the private terms of removed pools, and expose the terms that a file's encoding hides."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from evox_git import gates, home
from evox_git.errors import InputError
from evox_git.files import write_atomically
from evox_git.store.known_pools import KnownPool, load_known_pools

_REMOVED_POOLS_DIRECTORY = "removed-pools"
_ESCAPE_SEQUENCE = re.compile(r"\\(?:[nrt_]|x[0-9A-F]{2}|u[0-9A-F]{4}|U[0-9A-F]{8})")


class PoolTerms(NamedTuple):
    """The `terms` of the pool `pool_id`, which messages call `label`."""

    pool_id: str
    label: str
    terms: gates.PolicyTerms


def save_private_terms(pool_name: str) -> None:
    """Store the terms of the pool `pool_name`, because genes that quote them outlive the pool."""
    chains = [pool.trust for pool in load_known_pools() if pool.location.name == pool_name]
    if not chains:
        return
    path = Path(home.get_data_path(_REMOVED_POOLS_DIRECTORY, f"{chains[0].pool_id}.json"))
    fields = {
        name: sorted({term for trust in chains for term in getattr(trust.terms, name)})
        for name in ("domains", "code_names", "allowed")
    }
    if fields["domains"] or fields["code_names"]:
        os.makedirs(path.parent, exist_ok=True)
        write_atomically(path, json.dumps({"name": pool_name, **fields}, indent=2).encode())
    else:
        path.unlink(missing_ok=True)


def has_removed_pools() -> bool:
    return os.path.isdir(home.get_data_path(_REMOVED_POOLS_DIRECTORY))


def list_private_terms(known_pools: list[KnownPool]) -> list[PoolTerms]:
    """Return the terms of those `known_pools` and removed pools that list a domain or code name."""
    items = [
        PoolTerms(trust.pool_id, location.name, trust.terms) for location, trust in known_pools
    ]
    known_ids = {item.pool_id for item in items}
    paths = sorted(Path(home.get_data_path(_REMOVED_POOLS_DIRECTORY)).glob("*.json"))
    items += [_read_removed_pool(path) for path in paths if path.stem not in known_ids]
    return [item for item in dict.fromkeys(items) if item.terms.domains or item.terms.code_names]


def _read_removed_pool(path: Path) -> PoolTerms:
    try:
        fields = json.loads(path.read_bytes())
        terms = gates.PolicyTerms(
            tuple(fields["domains"]), tuple(fields["code_names"]), tuple(fields["allowed"])
        )
        label = f"{fields['name']} (removed; its terms are in {path})"
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path}, which has the private terms of a removed pool, is invalid: {error}.",
            "Restore the file, or delete it to stop checking for those terms.",
        ) from error
    return PoolTerms(path.stem, label, terms)


def list_text_forms(text: str) -> list[str]:
    r"""Return `text` and, if it differs, `text` without escape sequences and UTF-16 padding.

    In quoted YAML, the letter of `\n` or `\t` would join the next word and so hide a term.
    """
    return list(dict.fromkeys([text, _ESCAPE_SEQUENCE.sub(" ", text.replace("\0", ""))]))
