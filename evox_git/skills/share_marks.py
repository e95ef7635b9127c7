"""The personal skills that `evox share` sends, each with the id of its destination pool."""

from evox_git import home

_SETTING = "shared_skills"


def list_marked_names(pool_id: str) -> set[str]:
    """Return the names of the skills whose destination is `pool_id`."""
    pool_ids_by_name = home.load_settings().get(_SETTING, {})
    return {name for name, marked_id in pool_ids_by_name.items() if marked_id == pool_id}


def mark_skill(name: str, pool_id: str) -> None:
    with home.edit_settings() as settings:
        settings.setdefault(_SETTING, {})[name] = pool_id


def unmark_skill(name: str) -> None:
    """Remove the mark of `name`, so that a later skill of that name is private."""
    if name in home.load_settings().get(_SETTING, {}):
        with home.edit_settings() as settings:
            settings[_SETTING].pop(name, None)
