"""A pool on a bare remote, and its users."""

from tests.support.users import run_git

SOURCE = "https://example.com/evox-git@v1"


class Team:
    """A pool that `maintainer` created in `directory` and pushed to the bare `remote`."""

    def __init__(self, directory, create_user):
        self._directory = directory
        self.create_user = create_user
        self.remote = directory / "team.git"
        run_git(directory, "init", "--quiet", "--bare", self.remote)

        self.maintainer = create_user("maintainer")
        self.maintainer.run_json("init", "team", "--name", "maintainer", "--source", SOURCE)
        self.maintainer.cwd = directory / "team"
        run_git(self.maintainer.cwd, "remote", "add", "origin", self.remote)
        self.push()

    def push(self):
        """Push the maintainer's main branch."""
        run_git(self.maintainer.cwd, "push", "--quiet", "--set-upstream", "origin", "main")

    def add_member(self, name, *flags):
        """Create the user `name`, add them with `evox member add FLAGS`, and return them."""
        user = self.create_user(name)
        self.maintainer.run_json("member", "add", name, user.key, *flags)
        self.push()
        return user

    def clone_pool(self, user, *clone_options):
        """Clone the pool, make the clone `user.cwd`, and return `user`."""
        user.cwd = self._directory / f"clone-{user.name}"
        run_git(self._directory, "clone", "--quiet", *clone_options, self.remote.as_uri(), user.cwd)
        return user

    def subscribe(self, user, tier="official"):
        """Pull the pool as `user` under the name `team`, and return `user`."""
        user.run_json("pull", self.remote, "--name", "team", "--tier", tier)
        return user

    def merge_branch(self, branch):
        """Merge and verify the remote `branch` as the maintainer, then push and delete it."""
        checkout = self.maintainer.cwd
        run_git(checkout, "fetch", "--quiet")
        run_git(checkout, "merge", "--quiet", "--no-ff", "--no-edit", f"origin/{branch}")
        self.maintainer.run_json("verify", "--base", "origin/main")
        run_git(checkout, "push", "--quiet", "origin", "main", f":{branch}")

    def publish_gene(self, name="yaml", *flags, **overrides):
        """Deposit and push a shareable gene as the maintainer. See `CliUser.deposit`."""
        gene = self.maintainer.deposit(name, "--shareable", *flags, **overrides)
        self.push()
        return gene
