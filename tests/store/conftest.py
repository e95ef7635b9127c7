import pytest


@pytest.fixture
def contributor(user, pool, create_user):
    """The member named `contributor`, who works in the same checkout as the maintainer `user`."""
    contributor = create_user("contributor")
    user.run_json("member", "add", "contributor", f"{contributor.key} a comment")
    contributor.cwd = pool
    return contributor
