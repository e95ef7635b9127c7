"""Writing a pool's files directly, including records that evox would refuse to write."""

import hashlib
from pathlib import Path

from evox_git.pool import layout
from evox_git.records import clock, yaml_reader
from evox_git.records.canonical import compute_digest
from evox_git.records.gene import Gene
from evox_git.records.keys import SeedSigner
from evox_git.records.ledger import LedgerFile
from evox_git.records.signed import sign_record
from evox_git.records.trust import Link, Ruling
from tests.support.users import GENES, run_git

MAINTAINER = SeedSigner(hashlib.sha256(b"maintainer").digest())
AUTHOR = SeedSigner(hashlib.sha256(b"author").digest())
COLLEAGUE = SeedSigner(hashlib.sha256(b"colleague").digest())
NON_MEMBER = SeedSigner(hashlib.sha256(b"stranger").digest())
# A fake GitHub token, split so that secret scanners do not report this file.
TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0hL3nR5"
SESSION_ID = "5e" * 32


class RecordFile:
    """A signed record and the `path` of its file."""

    def __init__(self, signed, path):
        self.id = signed.id
        self.fields = signed.fields
        self.path = path

    def replace(self, old, new):
        """Replace the text `old` with `new` in the file, without signing it again."""
        text = self.path.read_text(encoding="utf-8")
        assert old in text
        self.path.write_text(text.replace(old, new), encoding="utf-8", newline="")


class PoolBuilder:
    """A new repository in `work_tree`, with an uncommitted pool at `prefix`.

    The members are MAINTAINER, AUTHOR and COLLEAGUE. A different `nonce` gives a different pool id.
    """

    def __init__(self, work_tree, prefix="", nonce="one", **policy):
        self.work_tree = Path(work_tree)
        self.root = Path(work_tree, prefix)
        self.root.mkdir(parents=True, exist_ok=True)
        self.run_git("init", "--quiet", "--template=")
        first_member = build_enrolment("maintainer", MAINTAINER, "maintainer")
        self.pool_id = self.add_link(MAINTAINER, nonce=nonce, add=first_member, policy=policy).id
        self.add_link(MAINTAINER, add=build_enrolment("author", AUTHOR))
        self.add_link(MAINTAINER, add=build_enrolment("colleague", COLLEAGUE))

    def run_git(self, *arguments, **options):
        return run_git(self.work_tree, *arguments, **options)

    def write_file(self, path, content):
        """Write the text or bytes `content` to the pool-relative `path`. Return the full path."""
        full_path = self.root / path
        full_path.parent.mkdir(parents=True, exist_ok=True)
        full_path.write_bytes(content.encode() if isinstance(content, str) else content)
        return full_path

    def commit(self, message="Change the pool"):
        """Commit all changes in the work tree."""
        self.run_git("add", "--all")
        self.run_git("commit", "--quiet", "--allow-empty", "-m", message)

    def start_branch(self, name="change"):
        """Commit all changes, then switch to the new branch `name`."""
        self.commit()
        self.run_git("switch", "--quiet", "-c", name)

    def add_link(self, signer, **fields):
        """Append a link with the non-empty `fields` to the trust chain."""
        link_paths = sorted(self.root.glob("trust/*.yaml"))
        if link_paths:
            previous_link = yaml_reader.parse(link_paths[-1].read_text(encoding="utf-8"))
            fields["previous"] = compute_digest(previous_link)
        fields = {name: value for name, value in fields.items() if value}
        timestamp = clock.get_current_timestamp()
        link = sign_record(Link, {"kind": "link", "at": timestamp, **fields}, signer)
        path = self.write_file(layout.get_link_path(len(link_paths) + 1), link.to_yaml())
        return RecordFile(link, path)

    def add_gene(self, signer=AUTHOR, name="yaml", **overrides):
        """Write GENES[name] with field `overrides`."""
        gene = sign_record(Gene, {"kind": "gene", **GENES[name], **overrides}, signer)
        directory, label = layout.get_gene_directory_and_label("", gene.record.summary)
        return self._write_record(directory, label, gene)

    def add_entry(self, signer, verb, subject, timestamp=None, pool_id=None, **payload):
        """Write a ledger file with one entry. The defaults are the current time and this pool."""
        entry = {"verb": verb, "subject": subject, "at": timestamp or clock.get_current_timestamp()}
        if payload:
            entry["payload"] = payload
        fields = {"kind": "ledger", "pool": pool_id or self.pool_id, "entries": [entry]}
        directory, label = layout.get_ledger_directory_and_label(entry["at"])
        return self._write_record(directory, label, sign_record(LedgerFile, fields, signer))

    def add_ruling(self, verb, subject, **overrides):
        """Write a ruling that MAINTAINER signed."""
        fields = {
            "kind": "ruling",
            "reason": "Agreed.",
            "pool": self.pool_id,
            "verb": verb,
            "subject": subject,
            "at": clock.get_current_timestamp(),
        }
        ruling = sign_record(Ruling, fields | overrides, MAINTAINER)
        return self._write_record(layout.RULINGS_DIRECTORY, verb, ruling)

    def _write_record(self, directory, label, signed):
        path = f"{directory}/{layout.build_file_name(label, signed.id)}"
        return RecordFile(signed, self.write_file(path, signed.to_yaml()))


def build_enrolment(member, signer, role="contributor"):
    """Return the `add` field of a link that enrols the key of `signer` as `member`."""
    return {"member": member, "role": role, "key": signer.key}


def list_rules(result, level="error"):
    """Return the sorted rule ids of the findings at `level` in the JSON `result`."""
    return sorted(finding["rule"] for finding in result["findings"] if finding["level"] == level)
