"""Run one gene's proof.

A proof is arbitrary code and runs without a sandbox, so only `evox prove` may use this module.
"""

import os
import shutil
import time
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, TypedDict

from evox_git import gates
from evox_git.records.gene_fields import GeneFields
from evox_git.records.proof import Proof, ProofFile
from evox_git.text.error_text import compute_fingerprint
from evox_git.trials.process import ProcessLimit, run_process
from evox_git.trials.workspace import create_temporary_directory

_MAX_OUTPUT_LENGTH = 2_000


class ProofStatus(StrEnum):
    """The result of a proof, as stored in a `prove` ledger entry."""

    PROVEN = "proven"
    FAILED = "failed"
    STALE = "stale"
    """The error no longer reproduces."""
    SKIPPED = "skipped"
    """A required program is missing."""


class ProofResult(NamedTuple):
    """The status of a proof, the reason for it, and the unmasked output of a failed step."""

    status: ProofStatus
    reason: str = ""
    output: str = ""


class ProofReport(TypedDict):
    """The result of one gene's proof in JSON form, with `output` masked."""

    id: str
    summary: str
    result: ProofStatus
    reason: str
    output: str


class _StepError(Exception):
    """The failure of one step of a proof."""

    def __init__(self, reason: str, output: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.output = output


def prove_gene(gene_id: str, fields: GeneFields, timeout_seconds: float) -> ProofReport:
    """Run the proof in `fields`, the content of the gene `gene_id`."""
    proof = Proof.model_validate(fields["proof"])
    result = run_proof(proof, fields.get("error", ""), timeout_seconds)
    return {
        "id": gene_id,
        "summary": fields["summary"],
        "result": result.status,
        "reason": result.reason,
        "output": gates.mask_leaks(result.output),
    }


def run_proof(proof: Proof, error_text: str, timeout_seconds: float) -> ProofResult:
    """Reproduce `error_text`, apply the fix and confirm it, all within `timeout_seconds`."""
    if not error_text and not proof.expect:
        reason = "The gene has no `error`, and its proof has no `expect`."
        return ProofResult(ProofStatus.FAILED, reason)
    if error_text and proof.expect and not _contains_text(error_text, proof.expect):
        return ProofResult(ProofStatus.FAILED, "`expect` is not a substring of the gene's `error`.")
    missing_programs = [name for name in ("sh", *proof.needs) if not _find_program(name)]
    if missing_programs:
        reason = f"Required programs are not on PATH: {', '.join(missing_programs)}."
        return ProofResult(ProofStatus.SKIPPED, reason)
    with create_temporary_directory() as root:
        try:
            return _run_steps(proof, error_text, _ProofWorkspace(root, timeout_seconds))
        except _StepError as error:
            return ProofResult(ProofStatus.FAILED, error.reason, error.output[-_MAX_OUTPUT_LENGTH:])


def _run_steps(proof: Proof, error_text: str, workspace: _ProofWorkspace) -> ProofResult:
    workspace.write_files(proof.files)
    if proof.setup:
        workspace.run_required_step("setup", proof.setup)

    exit_code, output = workspace.run_step("reproduce", proof.reproduce)
    if exit_code == 0:
        return ProofResult(ProofStatus.STALE, "`reproduce` succeeded without the fix.")
    if not _is_expected_error(output, proof.expect, error_text):
        raise _StepError("`reproduce` failed with a different error.", output)

    workspace.write_files(proof.fixed_files)
    if proof.apply:
        workspace.run_required_step("apply", proof.apply)

    output = workspace.run_required_step("confirm", proof.confirm or proof.reproduce)
    if _contains_text(output, proof.expect or error_text):
        raise _StepError("`confirm` still printed the error.", output)
    return ProofResult(ProofStatus.PROVEN)


def _is_expected_error(output: str, expect: str | None, error_text: str) -> bool:
    if expect:
        return _contains_text(output, expect)
    if _contains_text(output, error_text):
        return True
    # A traceback from another machine has different paths and line numbers.
    return bool(output.strip()) and compute_fingerprint(output) == compute_fingerprint(error_text)


def _contains_text(text: str, substring: str) -> bool:
    """Return whether `substring` occurs in `text` once runs of whitespace are collapsed."""
    return " ".join(substring.split()) in " ".join(text.split())


def _get_search_path() -> str:
    """Return PATH without relative entries, whose meaning depends on the working directory."""
    return os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))


def _find_program(name: str) -> str | None:
    return shutil.which(name, path=_get_search_path())


class _ProofWorkspace:
    """A working directory, a deadline, and an environment that inherits only PATH."""

    def __init__(self, root: Path, timeout_seconds: float) -> None:
        self._timeout_seconds = timeout_seconds
        self._deadline = time.monotonic() + timeout_seconds
        self._directory = root / "work"
        for name in ("work", "home", "tmp"):
            (root / name).mkdir()
        self._environment = {
            "PATH": _get_search_path(),
            "HOME": str(root / "home"),
            "TMPDIR": str(root / "tmp"),
            "LC_ALL": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            # The temporary directory may be inside one of the user's repositories.
            "GIT_CEILING_DIRECTORIES": str(root),
        }
        if system_root := os.environ.get("SYSTEMROOT"):  # Windows needs it to start any program.
            self._environment["SYSTEMROOT"] = system_root

    def write_files(self, files: Iterable[ProofFile]) -> None:
        """Write `files` into the working directory."""
        for file in files:
            path = self._directory / file.path
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                # Signing removed the final newline.
                path.write_bytes(f"{file.content}\n".encode() if file.content else b"")
            except OSError as error:
                raise _StepError(f"Cannot write {file.path}: {error.strerror}.") from error

    def run_step(self, step: str, script: str) -> tuple[int, str]:
        """Run `script`, the field named `step`. Return its exit code and output."""
        if not self._directory.is_dir():
            raise _StepError(f"The proof removed its working directory before `{step}`.")
        result = run_process(
            [_find_program("sh") or "sh", "-ec", f"exec 2>&1; {script}"],
            cwd=self._directory,
            env=self._environment,
            timeout_seconds=self._deadline - time.monotonic(),
        )
        output = result.stdout + result.stderr
        if result.exceeded_limit is ProcessLimit.TIME:
            reason = f"`{step}` exceeded the timeout of {self._timeout_seconds:g} s."
            raise _StepError(reason, output)
        if result.exceeded_limit is ProcessLimit.OUTPUT:
            raise _StepError(f"`{step}` exceeded the output limit.", output)
        return result.exit_code, output

    def run_required_step(self, step: str, script: str) -> str:
        """Run `script`, the field named `step`, and return its output. It must exit with 0."""
        exit_code, output = self.run_step(step, script)
        if exit_code != 0:
            raise _StepError(f"`{step}` exited with status {exit_code}.", output)
        return output
