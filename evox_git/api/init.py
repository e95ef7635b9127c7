"""Create a pool."""

from collections.abc import Sequence
from typing import TypedDict

from evox_git.records.base import validate_fields
from evox_git.records.trust import Policy
from evox_git.scaffold.creation import create_pool, normalize_code_owner, select_pool_location
from evox_git.scaffold.forges import validate_selection
from evox_git.scaffold.install_source import detect_install_source, parse_install_source
from evox_git.scaffold.planning import TemplateOptions
from evox_git.store.identity import get_default_member_name
from evox_git.store.transaction import build_initial_change


class InitResult(TypedDict):
    """A new pool. `pool` is its id, and `founder` the name of its first maintainer."""

    pool: str
    name: str
    path: str
    founder: str
    commit: str
    source: str | None
    owners: list[str]
    forges: list[str]
    committed: list[str]
    uncommitted: list[str]  # existing files that were extended on disk only
    left_alone: dict[str, str]  # existing files, with the text that could not be merged into them


def init(
    folder: str = ".",
    *,
    name: str | None = None,
    approve: str = "member",
    contribute: str = "members",
    owners: Sequence[str] = (),
    source: str | None = None,
    root: bool = False,
    private: bool = False,
    forges: Sequence[str] = (),
    workflows: Sequence[str] = (),
) -> InitResult:
    """Create a pool in the directory `folder`, with the user as the maintainer `name`.

    In a repository that has files, the pool goes in `.evox/` unless `root` is set. `approve`,
    `contribute` and `private` set the policy, and `owners` are the code owners. `source` is the
    `URL[@REVISION]` from which the pool's pre-commit hooks and CI install evox. `forges` defaults
    to the forge in use, and `workflows` are the optional workflows to add.
    """
    visibility = "private" if private else "public"
    policy = validate_fields(
        Policy, {"approve": approve, "contribute": contribute, "visibility": visibility}
    )
    validate_selection(forges, workflows)
    code_owners = [normalize_code_owner(owner) for owner in owners]
    install_source = parse_install_source(source) if source else detect_install_source()
    location = select_pool_location(folder, use_root=root)
    member_name = name or get_default_member_name(location.repository_directory)
    change = build_initial_change(member_name, policy)
    options = TemplateOptions(install_source, code_owners, forges, workflows)
    pool = create_pool(location, change, options)
    return {
        "pool": change.trust.pool_id,
        "name": pool.name,
        "path": location.root,
        "founder": member_name,
        "commit": pool.commit,
        "source": f"{install_source.url}@{install_source.revision}" if install_source else None,
        "owners": code_owners,
        "forges": pool.plan.forges,
        "committed": pool.committed_paths,
        "uncommitted": sorted(pool.plan.uncommitted),
        "left_alone": pool.plan.unmerged,
    }
