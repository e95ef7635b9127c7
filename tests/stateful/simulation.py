"""Three users, two pools and their remotes, driven by seeded random commands."""

import contextlib
import os
import random
import re
import shutil
from collections import Counter
from unittest import mock

from ruamel.yaml import YAML

from evox_git.errors import EvoxError
from evox_git.recall.search import search_genes
from tests.stateful.model import Model, Withdrawal
from tests.support.teams import SOURCE
from tests.support.users import GENES, CliUser, run_git

PRIVATE_TERMS = {"first": "nightjar", "second": "kestrel"}
# How each user reads each pool: a trusted checkout, or a pull in that tier.
ACCESS = {
    "maintainer": {"first": "checkout", "second": "checkout"},
    "member": {"first": "checkout", "second": "official"},
    "subscriber": {"first": "community", "second": "official"},
}
ACTION_WEIGHTS = {
    "deposit_gene": 12,
    "approve_gene": 7,
    "quarantine_gene": 9,
    "amend_gene": 6,
    "purge_gene": 3,
    "record_hit": 3,
    "create_skill": 2,
    "delete_skill": 3,
    "share_changes": 18,
    "merge_branch": 18,
    "pull_pool": 10,
    "move_checkout": 7,
    "rewind_branch": 2,
    "remove_pool": 1,
    "damage_file": 7,
    "delete_cache": 2,
}
SKILL_NAMES = ("release-notes", "code-review")
SKILL_TEXT = re.compile(r"checklist-\d+")
FIX_VARIANTS = ("alpha", "beta", "gamma")


class SimulatedUser(CliUser):
    """A user with a separate HOME, in which skills are installed."""

    @contextlib.contextmanager
    def activate(self, cwd=None):
        home = str(self.cwd)
        with mock.patch.dict(os.environ, HOME=home, USERPROFILE=home), super().activate(cwd):
            yield

    def try_command(self, *arguments, **options):
        """Return the JSON result of a command, or None if it is refused. It must not crash."""
        result = self.run(*arguments, "--json", **options)
        assert "E_INTERNAL" not in result.stderr, result.stderr
        assert "E_USAGE" not in result.stderr, result.stderr
        return result.data if result.exit_code == 0 else None

    def get_checkout(self, pool_name):
        return self.cwd / pool_name


class Simulation:
    """One episode in `directory`. `trace` lists its steps, and `counts` the effective ones."""

    def __init__(self, directory, seed):
        self.trace = []
        self.counts = Counter()
        self._directory = directory
        self._random = random.Random(seed)
        self._model = Model()
        self._gene_texts = {}
        self._gene_owners = {}
        self._shared_genes = set()  # the user, pool and gene id
        self._skill_texts = {}  # by the user's or the pool's name, and the skill's name
        self._merged_entries = {pool_name: {} for pool_name in PRIVATE_TERMS}
        self._merged_genes = {}  # the id prefixes in each pool's file names
        self._users = {name: self._create_user(name) for name in ACCESS}
        self._forge = self._create_user("forge")
        for pool_name in PRIVATE_TERMS:
            self._create_pool(pool_name)

    def _create_user(self, name):
        user = SimulatedUser(name, self._directory / name / "evox", self._directory / name)
        (user.cwd / ".claude").mkdir(parents=True)
        shutil.copy(os.path.expanduser("~/.gitconfig"), user.cwd)
        return user

    def _get_remote(self, pool_name):
        return self._directory / f"{pool_name}.git"

    def _create_pool(self, pool_name):
        maintainer, remote = self._users["maintainer"], self._get_remote(pool_name)
        checkout = maintainer.get_checkout(pool_name)
        run_git(self._directory, "init", "--quiet", "--bare", remote)
        maintainer.run_json("init", pool_name, "--name", "maintainer", "--source", SOURCE)
        maintainer.run_json("policy", "--add-code-name", PRIVATE_TERMS[pool_name], cwd=checkout)
        members = [user for user in self._users.values() if user is not maintainer]
        for user in members:
            maintainer.run_json("member", "add", user.name, user.key, cwd=checkout)
        run_git(checkout, "remote", "add", "origin", remote)
        run_git(checkout, "push", "--quiet", "--set-upstream", "origin", "main")
        run_git(self._forge.cwd, "clone", "--quiet", remote)
        for user in members:
            if (access := ACCESS[user.name][pool_name]) == "checkout":
                run_git(user.cwd, "clone", "--quiet", remote)
                user.run_json("pool", "trust", cwd=user.get_checkout(pool_name))
            else:
                user.run_json("pull", remote, "--tier", access)

    def run_step(self):
        """Try random actions until one has an effect, then check what its user's hooks inject."""
        outcome = None
        while not outcome:
            (action,) = self._random.choices(list(ACTION_WEIGHTS), list(ACTION_WEIGHTS.values()))
            user = self._users[self._random.choice(list(ACCESS))]
            pool_name = self._random.choice(list(PRIVATE_TERMS))
            self.trace.append(f"{user.name} {action} {pool_name}")
            outcome = getattr(self, action)(user, pool_name)
        self.counts[action] += 1
        self.trace[-1] += f": {outcome}"
        self._check_injected_genes(user)

    # The invariants.

    def _check_injected_genes(self, user):
        for topic in GENES.values():
            with user.activate(), contextlib.suppress(EvoxError):  # a failing hook injects nothing
                for gene in search_genes(error=topic["error"], trusted_only=True)["results"]:
                    self.counts["injected"] += 1
                    self._check_not_withdrawn(user, gene["id"], gene["fix"], gene["pool"])

    def _check_installed_skills(self, user):
        if not any(self._skill_texts.values()) or user.try_command("skill", "sync") is None:
            return
        for path in user.cwd.glob(".claude/skills/*/SKILL.md"):
            for text in SKILL_TEXT.findall(path.read_text(encoding="utf-8")):
                self.counts["installed"] += 1
                self._check_not_withdrawn(user, path.parent.name, text, "")

    def _check_not_withdrawn(self, user, subject, text, pool_name):
        violations = self._model.find_violations(user.name, subject, text)
        if pool_name in PRIVATE_TERMS and ACCESS[user.name][pool_name] != "community":
            # A community pool cannot withdraw what a trusted pool has approved.
            violations = [w for w in violations if not self._is_only_in_community(user, w)]
        assert not violations, f"{user.name} got {subject[:12]} from {pool_name}"

    def _is_only_in_community(self, user, withdrawal):
        return "community" in ACCESS[user.name].values() and withdrawal in self._list_merged(
            "first"
        )

    def _check_private_terms(self, pool_name):
        history = run_git(self._get_remote(pool_name), "log", "--all", "--patch").lower()
        for other_name, term in PRIVATE_TERMS.items():
            assert other_name == pool_name or term not in history

    # What the users observe.

    def _record_merged_entries(self, pool_name, checkout):
        """Read the new ledger files of `checkout`, which equals the remote's default branch."""
        files = self._merged_entries[pool_name]
        for path in checkout.glob("ledger/**/*.yaml"):
            if path.name not in files:
                files[path.name] = YAML(typ="base").load(path)["entries"]
        self._merged_genes[pool_name] = {
            path.stem[-12:] for path in checkout.glob("genes/**/*.yaml")
        }
        for name in SKILL_NAMES:
            path = checkout / "skills" / name / "SKILL.md"
            text = SKILL_TEXT.search(path.read_text(encoding="utf-8"))[0] if path.exists() else None
            self._skill_texts[pool_name, name] = text

    def _list_entries(self, pool_name):
        return [entry for entries in self._merged_entries[pool_name].values() for entry in entries]

    def _list_merged(self, pool_name):
        """Return the model's withdrawals that the default branch of `pool_name` contains."""
        entries = self._list_entries(pool_name)
        reasons = " ".join(entry.get("payload", {}).get("reason", "") for entry in entries)
        markers = set(re.findall(r"report-\d+", reasons))
        markers |= {entry["subject"] for entry in entries if entry["verb"] == "approve"}
        markers -= {entry["subject"] for entry in entries if entry["verb"] == "quarantine"}
        return [w for w in self._model.withdrawals if w.marker in {*markers, pool_name}]

    def _observe_pool(self, user, pool_name):
        for withdrawal in self._list_merged(pool_name):
            self._model.visible[user.name].add(withdrawal)
            is_own_gene = (user.name, pool_name, withdrawal.subject) in self._shared_genes
            if ACCESS[user.name][pool_name] != "community" or is_own_gene:
                self._model.verified[user.name].add(withdrawal)

    def _is_sent(self, skill_text):
        pickaxe = f"-SFollow {skill_text}."
        remotes = map(self._get_remote, PRIVATE_TERMS)
        return any(run_git(remote, "log", "--all", "--oneline", pickaxe) for remote in remotes)

    def _select_gene(self, user=None, pool_name=None):
        """Return a recent gene of the personal pool of `user` or of `pool_name`, or None."""
        gene_ids = [
            gene_id
            for gene_id, owner in self._gene_owners.items()
            if owner is user or gene_id[:12] in self._merged_genes.get(pool_name, ())
        ]
        return self._random.choice(gene_ids[-6:]) if gene_ids else None

    def _add_private_term(self, text):
        if self._random.random() < 0.15:
            return f"{text} Ask the {self._random.choice(list(PRIVATE_TERMS.values()))} team."
        return text

    def _build_fix(self, topic):
        return self._add_private_term(f"Run make {topic}-{self._random.choice(FIX_VARIANTS)}.")

    def _build_marker(self):
        return f"report-{len(self.trace)}"

    def _add_gene(self, user, gene_id, fix):
        self._gene_texts[gene_id] = fix
        self._gene_owners[gene_id] = user

    def _publish_command(self, pool_name, *arguments):
        """Run a command in the maintainer's current checkout of `pool_name`, and push it."""
        maintainer = self._users["maintainer"]
        checkout = maintainer.get_checkout(pool_name)
        if not self.pull_pool(maintainer, pool_name):
            return None
        run_git(checkout, "merge", "--quiet", "--ff-only", "origin/main")
        result = maintainer.try_command(*arguments, "--pool", checkout)
        run_git(checkout, "push", "--quiet")
        self._record_merged_entries(pool_name, checkout)
        self._check_private_terms(pool_name)
        self._check_injected_genes(maintainer)
        return result

    # The actions. Each returns a description if it had an effect.

    def deposit_gene(self, user, _pool_name):
        topic = self._random.choice(list(GENES))
        fix = self._build_fix(topic)
        fields = GENES[topic] | {"fix": fix, "context": self._random.choice(("Builds.", "Tests."))}
        flags = [f"--{name}={text}" for name, text in fields.items()]
        if not (result := user.try_command("deposit", *flags, "--auto-approve")):
            return None
        gene_id = result["deposited"][0]["id"]
        self._add_gene(user, gene_id, fix)
        return f"{gene_id[:12]} {fix}"

    def approve_gene(self, user, pool_name):
        gene_id = self._select_gene(user, pool_name)
        if not gene_id or not user.try_command("approve", gene_id, "--skip-evidence"):
            return None
        self._model.approve(user.name, gene_id, self._gene_texts[gene_id])
        return gene_id[:12]

    def quarantine_gene(self, user, pool_name):
        is_published = user.name == "maintainer" and self._random.random() < 0.6
        if not (gene_id := self._select_gene(None if is_published else user, pool_name)):
            return None
        marker = self._build_marker()
        command = ("quarantine", gene_id, "--reason", self._add_private_term(f"See {marker}."))
        result = (
            self._publish_command(pool_name, *command)
            if is_published
            else user.try_command(*command)
        )
        if not result:
            return None
        withdrawal = Withdrawal("quarantine", marker, gene_id, self._gene_texts[gene_id])
        self._model.withdraw(user.name, withdrawal)
        return f"{gene_id[:12]} in {result['pool']}"

    def amend_gene(self, user, _pool_name):
        if not (gene_id := self._select_gene(user)):
            return None
        fix = self._build_fix(re.search(r"make (\w+)", self._gene_texts[gene_id])[1])
        flags = ["--auto-approve"] if self._random.random() < 0.7 else []
        if not (result := user.try_command("amend", gene_id, "--fix", fix, *flags)):
            return None
        self._add_gene(user, result["id"], fix)
        if "supersedes" not in result:
            del self._gene_owners[gene_id]
        elif result["state"] == "approved":
            self._model.withdraw(user.name, Withdrawal("supersession", result["id"], gene_id))
        return f"{gene_id[:12]} as {result['id'][:12]} {result['state']} {fix}"

    def purge_gene(self, user, pool_name):
        is_published = user.name == "maintainer"
        gene_id = self._select_gene(None, pool_name) if is_published else self._select_gene(user)
        if not gene_id:
            return None
        command = ("purge", gene_id, "--reason", "It is wrong.")
        if not (
            self._publish_command(pool_name, *command)
            if is_published
            else user.try_command(*command)
        ):
            return None
        marker = pool_name if is_published else self._build_marker()
        withdrawal = Withdrawal("purge", marker, gene_id, self._gene_texts[gene_id])
        self._model.withdraw(user.name, withdrawal)
        return gene_id[:12]

    def record_hit(self, user, pool_name):
        gene_id = self._select_gene(None, pool_name)
        note = f"It helped {self._random.choice(list(PRIVATE_TERMS.values()))}."
        return gene_id and user.try_command("hit", gene_id, "--note", note) and gene_id[:12]

    def create_skill(self, user, pool_name):
        name, text = self._random.choice(SKILL_NAMES), f"checklist-{len(self.trace)}"
        content = self._add_private_term(f"Follow {text}.")
        flags = ("--description", "Write release notes.", "--content", content)
        if not user.try_command("skill", "create", name, *flags):
            return None
        self._skill_texts[user.name, name] = text
        self._share(user, pool_name, name)
        self._check_installed_skills(user)
        return f"{name} {text}"

    def delete_skill(self, user, pool_name):
        name = self._random.choice(SKILL_NAMES)
        if text := self._skill_texts.get((pool_name, name)):
            user, marker = self._users["maintainer"], pool_name
            result = self._publish_command(pool_name, "skill", "delete", name)
        else:
            text, marker = self._skill_texts.get((user.name, name)), self._build_marker()
            result = text and user.try_command("skill", "delete", name, "--pool", "personal")
        if not result:
            return None
        # Deleting the personal copy of a shared skill does not withdraw the team's copy.
        if marker == pool_name or not self._is_sent(text):
            self._model.withdraw(user.name, Withdrawal("deletion", marker, name, text))
        self._check_installed_skills(user)
        return f"{name} {text} by {user.name}"

    def share_changes(self, user, pool_name):
        gene_id = self._select_gene(user)
        arguments = [gene_id] if gene_id and self._random.random() < 0.6 else []
        return self._share(user, pool_name, *arguments)

    def _share(self, user, pool_name, *arguments):
        self._model.visible[user.name].update(self._list_merged(pool_name))  # `share` fetches
        result = user.try_command("share", *arguments, "--pool", pool_name)
        self._check_private_terms(pool_name)
        if not result or not result["branch"]:
            return None
        gene_ids = [gene["id"] for gene in result["genes"]]
        self._shared_genes.update((user.name, pool_name, gene_id) for gene_id in gene_ids)
        return f"{[gene_id[:12] for gene_id in gene_ids]} {result['entries']}"

    def merge_branch(self, _user, pool_name):
        """Merge a shared branch if it passes the pull request check, and delete it."""
        listing = run_git(
            self._get_remote(pool_name),
            "branch",
            "--format=%(refname:short)",
            "--sort=committerdate",
        )
        branches = [branch for branch in listing.split() if branch != "main"]
        if not branches:
            return None
        branch, checkout = self._random.choice(branches), self._forge.get_checkout(pool_name)
        run_git(checkout, "fetch", "--quiet")
        run_git(checkout, "reset", "--quiet", "--hard", "origin/main")
        run_git(
            checkout, "merge", "--quiet", "--no-ff", "--no-edit", f"origin/{branch}", check=False
        )
        has_conflict = (checkout / ".git" / "MERGE_HEAD").exists()
        if has_conflict or not self._forge.try_command(
            "verify", "--base", "origin/main", cwd=checkout
        ):
            run_git(checkout, "push", "--quiet", "origin", f":{branch}")
            return None
        run_git(checkout, "push", "--quiet", "origin", "main", f":{branch}")
        self._record_merged_entries(pool_name, checkout)
        return branch

    def pull_pool(self, user, pool_name):
        if self._get_moved_checkout(user, pool_name).exists():
            return None
        user.run_json("pull", pool_name)  # every merged change passed the check
        self._observe_pool(user, pool_name)
        if any(withdrawal.kind == "deletion" for withdrawal in self._model.verified[user.name]):
            self._check_installed_skills(user)
        return "pulled"

    def _get_moved_checkout(self, user, pool_name):
        return user.cwd / f"moved-{pool_name}"

    def move_checkout(self, user, pool_name):
        """Move a checkout away, or back to its registered path."""
        paths = [user.get_checkout(pool_name), self._get_moved_checkout(user, pool_name)]
        if paths[1].exists():
            paths.reverse()
        elif self._random.random() < 0.6:  # most checkouts must stay usable
            return None
        if not paths[0].exists():
            return None
        paths[0].rename(paths[1])
        self._check_installed_skills(user)
        return paths[1].name

    def rewind_branch(self, user, pool_name):
        checkout = user.get_checkout(pool_name)
        if not checkout.exists():
            return None
        commits = run_git(checkout, "rev-list", "--first-parent", "origin/main").split()
        # Keep the commits that create the pool, set its policy and enrol the members.
        commit = self._random.choice(commits[:-3])
        run_git(checkout, "update-ref", "refs/remotes/origin/main", commit)
        self._check_installed_skills(user)
        return commit[:12]

    def remove_pool(self, user, pool_name):
        """Remove a pulled pool, check the invariants, and pull it again."""
        if (tier := ACCESS[user.name][pool_name]) == "checkout":
            return None
        user.run_json("pool", "remove", pool_name)
        self._check_injected_genes(user)
        self._check_installed_skills(user)
        user.run_json("pull", self._get_remote(pool_name), "--tier", tier)
        self._observe_pool(user, pool_name)
        return "removed"

    def damage_file(self, user, _pool_name):
        """Truncate or delete a file in the user's home, check the invariants, and restore it."""
        pattern = self._random.choice(
            ["personal/ledger/**/*.yaml"] * 3
            + ["personal/genes/**/*.yaml", "personal/trust/**/*.yaml", "settings.json", "keys/id_*"]
        )
        paths = sorted(user.home.glob(pattern), key=lambda path: path.stat().st_mtime_ns)
        if not paths:
            return None
        path = self._random.choice(paths)
        content = path.read_bytes()
        length = self._random.choice([None, 0, len(content) // 2])
        if length is None:
            path.unlink()
        else:
            path.write_bytes(content[:length])
        self._check_injected_genes(user)
        path.write_bytes(content)
        return f"{path.name} to length {length}"

    def delete_cache(self, user, _pool_name):
        shutil.rmtree(user.home / "cache", ignore_errors=True)
        return "deleted"
