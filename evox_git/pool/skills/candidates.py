"""Read and check the records under `candidates/<name>/`, which has a directory per candidate."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from posixpath import basename, dirname

from evox_git import gates
from evox_git.errors import InputError
from evox_git.pool import layout
from evox_git.pool.findings import Finding, convert_error, convert_gate_findings
from evox_git.pool.record_reader import read_signed_record
from evox_git.pool.skills.content import (
    check_skill_content,
    filter_waived_findings,
    read_skill_files,
)
from evox_git.pool.skills.digests import SkillFiles, hash_directory
from evox_git.pool.skills.document import adds_capabilities
from evox_git.pool.sources import FileInfo, FileSource, read_record_bytes
from evox_git.pool.trust import TrustChain
from evox_git.pool.validation import PURGED_VIOLATION, check_comments, convert_violation
from evox_git.records.base import Record, RecordFields
from evox_git.records.signed import Signed
from evox_git.records.skill import Candidate, Plan, TrialResult

_PROSE_SUFFIXES = (".md", ".txt")
_URL_HOST = re.compile(rb"https?://([^\s/\"'<>)]+)")
# The default messages of these rules suggest `evox amend`, which can sign only a gene.
_SIGNATURE_MESSAGES = {
    "unsigned": "The record has no signature. Restore the file with git.",
    "bad-signature": (
        "The signature does not match: the text was edited after it was signed. "
        "Restore the file with git."
    ),
}


@dataclass(frozen=True)
class CandidateDiff:
    """A candidate with the files that it removes (`before`) and adds (`after`)."""

    signed: Signed[Candidate]
    before: SkillFiles = field(default_factory=dict)
    after: SkillFiles = field(default_factory=dict)

    @property
    def directory(self) -> str:
        return f"candidates/{self.signed.record.skill}/{self.signed.id[:12]}"

    @property
    def risks(self) -> list[str]:
        """The reasons why a person must review the candidate before an agent runs with it."""
        risks = []
        for path, file in self.after.items():
            old_data = self.before[path].data if path in self.before else b""
            if file.executable or not path.lower().endswith(_PROSE_SUFFIXES):
                risks.append(f"It adds or changes {path}, which is not prose.")
            elif adds_capabilities(old_data, file.data):
                risks.append(f"{path} grants tools, or runs a command when it loads.")
            elif _has_new_match(_URL_HOST, old_data, file.data):
                risks.append(f"{path} links to a new web site.")
        record = self.signed.record
        if record.origin != "person" and _URL_HOST.search(f"{record.title} {record.text}".encode()):
            risks.append("A model wrote it, and it links to a web site.")
        return risks

    def apply_to(self, files: SkillFiles) -> SkillFiles:
        """Return `files` with this diff applied."""
        return {path: files[path] for path in files.keys() - self.before.keys()} | self.after

    def revert_in(self, files: SkillFiles) -> SkillFiles:
        """Return `files` with this diff reverted."""
        return {path: files[path] for path in files.keys() - self.after.keys()} | self.before


def _has_new_match(pattern: re.Pattern[bytes], old_data: bytes, new_data: bytes) -> bool:
    return not set(pattern.findall(new_data)) <= set(pattern.findall(old_data))


def build_diff_files(before: SkillFiles, after: SkillFiles) -> SkillFiles:
    """Return `before` and `after` by their paths in a candidate's directory."""
    return {
        **{f"before/{path}": file for path, file in before.items()},
        **{f"after/{path}": file for path, file in after.items()},
    }


def check_candidate_content(trust: TrustChain, diff: CandidateDiff, path: str) -> Iterator[Finding]:
    """Run the gates on the record of `diff`, which is stored at `path`, and on its files."""
    record = diff.signed.record
    yield from _check_candidate_record(trust, record, path)
    yield from check_skill_content(trust, record.skill, f"{diff.directory}/after/", diff.after)
    # A candidate may remove harmful text, but a secret must not remain in `before/`.
    for finding in check_skill_content(
        trust, record.skill, f"{diff.directory}/before/", diff.before
    ):
        if finding.gate == "redaction":
            yield finding


def _check_candidate_record(trust: TrustChain, record: Candidate, path: str) -> list[Finding]:
    text = f"{record.title}\n{record.text}"
    gate_findings = gates.check_document("\n".join([record.skill, *record.evidence]), trust.terms)
    gate_findings += gates.check_document(record.diagnosis, trust.terms)
    is_lesson = record.kind == "lesson"
    if is_lesson:
        # The trial, not the deposition gate, decides whether a lesson is useful.
        gate_findings += [
            finding
            for finding in gates.check_lesson(record.text, trust.terms)
            if finding.gate != "deposition" or finding.rule == "placeholder"
        ]
    if not is_lesson or record.title not in record.text:
        gate_findings += gates.check_document(text, trust.terms)
    findings_by_rule = {finding.rule: finding._replace(line=1) for finding in gate_findings}
    return filter_waived_findings(trust, path, text.encode(), list(findings_by_rule.values()))


def check_case_content(trust: TrustChain, case: RecordFields) -> list[gates.GateFinding]:
    """Run the gates on `case`. Only its prompt reaches agents; the rest is checked for leaks."""
    check_values = [value for check in case.get("checks", ()) for value in check.values()]
    prompt_findings = gates.check_document(case.get("prompt", ""), trust.terms)
    return prompt_findings + gates.check_leaks("\n".join([case["id"], *check_values]), trust.terms)


def check_plan_content(trust: TrustChain, plan: Signed[Plan], path: str) -> list[Finding]:
    """Run the gates on `plan`, which is stored at `path`."""
    labels = [plan.record.runner, plan.record.rule, *plan.fields["budget"].values()]
    gate_findings = gates.check_leaks("\n".join(labels), trust.terms)
    for case in (*plan.fields["cases"], *plan.fields.get("earlier", ())):
        gate_findings += check_case_content(trust, case)
    return convert_gate_findings(path, gate_findings, {})


def check_result_content(
    trust: TrustChain, result: Signed[TrialResult], path: str
) -> list[Finding]:
    """Run the gates on the judge's comments in `result`, which is stored at `path`."""
    runs = [*result.record.runs, *result.record.earlier]
    comments = "\n".join(run.comment for run in runs if run.comment)
    return convert_gate_findings(path, gates.check_document(comments, trust.terms), {})


class SkillRecords:
    """The valid candidates, plans and results of one skill by id, and findings for other files."""

    def __init__(
        self, source: FileSource, trust: TrustChain, name: str, files: Sequence[FileInfo]
    ) -> None:
        self.source = source
        self.trust = trust
        self.name = name
        self.diffs: dict[str, CandidateDiff] = {}
        self.plans: dict[str, Signed[Plan]] = {}
        self.results: dict[str, Signed[TrialResult]] = {}
        self.paths: dict[str, str] = {}
        self.signers: dict[str, str] = {}
        self.findings: list[Finding] = []
        sorted_files = sorted(files, key=lambda file: file.path.split("/"))
        # The first three components are candidates/<name>/<id>.
        for _, group in groupby(sorted_files, key=lambda file: file.path.split("/")[:3]):
            self._read_candidate_directory(list(group))

    def read_signed_record[R: Record](self, model: type[R], file: FileInfo) -> Signed[R] | None:
        """Read `file` as a signed `model`. If it is invalid, add a finding and return None."""
        data = read_record_bytes(self.source, file)
        result = read_signed_record(model, file.path, data)
        if isinstance(result, Finding):
            message = _SIGNATURE_MESSAGES.get(result.rule, result.message)
            self.findings.append(result._replace(message=message))
            return None
        if result.id in self.trust.purged_ids:
            self.findings.append(convert_violation(file.path, PURGED_VIOLATION))
            return None
        if not layout.is_named_after(file.path, result.id):
            message = f"The file name does not contain the id {result.id[:12]}. Restore the name."
            self.add_error(file.path, "misnamed", message)
            return None
        assert isinstance(data, bytes)
        self.findings += check_comments(self.trust, file.path, data)
        self.paths.setdefault(result.id, file.path)
        self.signers[result.id] = result.record.signer
        return result

    def add_error(self, path: str, rule: str, message: str) -> None:
        """Add an error finding of `rule` for `path`."""
        self.findings.append(Finding(path, 1, "skill", rule, message))

    def _read_candidate_directory(self, files: list[FileInfo]) -> None:
        diff_files = [file for file in files if _is_diff_path(file.path)]
        has_candidate = False
        for file in sorted(set(files).difference(diff_files)):
            match basename(file.path).partition("-")[0]:
                case "plan":
                    if plan := self.read_signed_record(Plan, file):
                        self.findings += check_plan_content(self.trust, plan, file.path)
                        self.plans[plan.id] = plan
                case "result":
                    if result := self.read_signed_record(TrialResult, file):
                        self.findings += check_result_content(self.trust, result, file.path)
                        self.results[result.id] = result
                case _:
                    has_candidate = True
                    self._read_candidate(file, diff_files)
        if diff_files and not has_candidate:
            message = "The file belongs to no candidate. Remove it."
            self.add_error(diff_files[0].path, "stray-file", message)

    def _read_candidate(self, file: FileInfo, diff_files: list[FileInfo]) -> None:
        signed = self.read_signed_record(Candidate, file)
        if not signed:
            return
        directory = CandidateDiff(signed).directory
        if signed.record.skill != self.name or dirname(file.path) != directory:
            message = f"The candidate belongs in {directory}. Move it back."
            self.add_error(file.path, "misplaced", message)
            return
        try:
            before = read_skill_files(diff_files, f"{directory}/before/", self.source.read_file)
            after = read_skill_files(diff_files, f"{directory}/after/", self.source.read_file)
        except InputError as error:
            self.findings.append(convert_error(directory, "skill", "bad-folder", error))
            return
        expected_digest = signed.record.files or hash_directory({})
        if hash_directory(build_diff_files(before, after)) != expected_digest:
            message = "The candidate's files were changed after it was signed. Restore them."
            self.add_error(file.path, "edited-candidate", message)
            return
        diff = CandidateDiff(signed, before, after)
        if findings := list(check_candidate_content(self.trust, diff, file.path)):
            self.findings += findings
        else:
            self.diffs[signed.id] = diff


def _is_diff_path(path: str) -> bool:
    """Return whether `path` is below candidates/<name>/<id>/before/ or after/."""
    components = path.split("/")
    return len(components) > 4 and components[3] in ("before", "after")
