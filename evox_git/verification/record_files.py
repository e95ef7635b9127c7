"""Validation of gene and ledger files, shared by the pool check and the change check."""

from collections.abc import Iterator, Sequence

from evox_git.errors import InputError
from evox_git.parallel import map_parallel
from evox_git.pool import layout
from evox_git.pool.findings import Finding, FindingLevel
from evox_git.pool.sources import FileInfo, FileSource, read_record_bytes
from evox_git.pool.trust import TrustChain
from evox_git.pool.validation import ValidationResult, check_comments, validate_record

_WARNING_RULES_AFTER_MERGE = (
    "compromised-key",  # A link invalidated the record deliberately.
    "open-without-close",  # The session may still be running.
    "misnamed",  # A wrong file name only slows down a lookup.
)


def validate_files(
    trust: TrustChain, source: FileSource, files: Sequence[FileInfo], run_gates: bool = True
) -> Iterator[ValidationResult]:
    """Validate the gene and ledger `files`, including their names and YAML comments."""

    def validate_file(item: tuple[str, bytes | InputError]) -> ValidationResult:
        path, data = item
        result = validate_record(trust, path, data, run_gates)
        if result.id and isinstance(data, bytes):
            result.findings.extend(check_comments(trust, path, data))
            if not layout.is_named_after(path, result.id):
                suffix = layout.build_file_name("", result.id)
                message = f"The file name lacks the record's id. Rename it to end in {suffix}."
                result.findings.append(Finding(path, 1, "record", "misnamed", message))
        return result

    contents = ((file.path, read_record_bytes(source, file)) for file in files)
    return map_parallel(validate_file, contents, len(files))


def downgrade_after_merge(finding: Finding) -> Finding:
    """Make `finding` a warning if its rule blocks a change but must not fail every later check."""
    if finding.rule in _WARNING_RULES_AFTER_MERGE:
        return finding._replace(level=FindingLevel.WARNING)
    return finding
