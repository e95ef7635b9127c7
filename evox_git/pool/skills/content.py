"""The rules for a skill's files: size limits, portable paths and the content gates."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping

from evox_git import gates
from evox_git.errors import InputError
from evox_git.pool.findings import Finding, convert_error, convert_gate_findings
from evox_git.pool.skills.digests import (
    SkillFile,
    SkillFiles,
    decode_text,
    hash_file,
    normalize_line_endings,
)
from evox_git.pool.skills.document import parse_skill_document
from evox_git.pool.skills.paths import LESSONS_DIRECTORY, MAIN_FILE, is_ignored_path
from evox_git.pool.skills.waivers import WaivableFinding, add_waiver_command, find_unwaived_findings
from evox_git.pool.sources import FileInfo
from evox_git.pool.trust import TrustChain

MAX_FILES = 500
MAX_FILE_SIZE = 5 * 1024 * 1024
MAX_SKILL_SIZE = 20 * 1024 * 1024
MAX_MAIN_FILE_SIZE = 256 * 1024
MAX_PATH_LENGTH = 120

_UNSAFE_PATH_COMPONENT = re.compile(
    r"""
      .*[<>:"\\|?*].*                                   # a character that Windows forbids
    | | [ ].* | .*[. ]                                  # empty, or changed by trimming
    | \.git(?!keep$|ignore$).* | \.evox.* | git~\d      # metadata, or the short name of .git
    | (con|prn|aux|nul|(com|lpt)\d) [ ]* (\..*)?        # a Windows device name
    """,
    re.IGNORECASE | re.VERBOSE,
)
_TEXT_SUFFIXES = (".md", ".txt", ".py", ".sh", ".js", ".ts", ".json", ".yaml", ".yml", ".ps1")
_PRINTABLE_RUN = re.compile(rb"[ -~\t]{16,}")
# Other rules would match the author metadata of fonts and images, and random compressed bytes.
_BINARY_FILE_RULES = {
    "provider-token",
    "private-key",
    "policy-domain",
    "policy-code-name",
    "override",
}


def read_skill_files(
    entries: Iterable[FileInfo], directory: str, read_content: Callable[[FileInfo], bytes]
) -> SkillFiles:
    """Read the `entries` under `directory` with `read_content`, after validating all of them."""
    entries_by_path = {
        entry.path.removeprefix(directory): entry
        for entry in entries
        if entry.path.startswith(directory)
    }
    validate_layout({path: entry.size for path, entry in entries_by_path.items()})
    for path, entry in entries_by_path.items():
        if not entry.is_regular:
            raise InputError(
                f"{path} is a symbolic link or another special file, which a skill cannot contain.",
                "Replace it with a regular file.",
            )
    try:
        return {
            path: SkillFile(read_content(entry), entry.is_executable)
            for path, entry in entries_by_path.items()
        }
    except OSError as error:
        raise InputError(
            f"Cannot read {error.filename}: {error.strerror}.", "Check its permissions."
        ) from error


def validate_layout(sizes: Mapping[str, int]) -> None:
    """Raise InputError if `sizes`, by path, exceed a limit or have a path that is not portable."""
    total_size = sum(sizes.values())
    if len(sizes) > MAX_FILES or total_size > MAX_SKILL_SIZE:
        raise InputError(
            f"The skill has {len(sizes)} files and {total_size:,} bytes, which is over the limit "
            f"of {MAX_FILES} files and {MAX_SKILL_SIZE:,} bytes.",
            "Remove some files.",
        )
    paths_by_folded_path: dict[str, str] = {}
    for path, size in sizes.items():
        _validate_path(path)
        max_size = MAX_MAIN_FILE_SIZE if path == MAIN_FILE else MAX_FILE_SIZE
        if size > max_size:
            raise InputError(
                f"{path} has {size:,} bytes, which is over the limit of {max_size:,} bytes.",
                "Split or shorten it.",
            )
        for prefix in _list_path_prefixes(path):
            other_prefix = paths_by_folded_path.setdefault(prefix.rstrip("/").casefold(), prefix)
            if other_prefix != prefix:
                raise InputError(
                    f"{other_prefix} and {prefix} are the same path on macOS and Windows.",
                    "Rename one of them.",
                )


def _list_path_prefixes(path: str) -> list[str]:
    """Return ["a/", "a/b/", "a/b/c"] for the `path` "a/b/c"."""
    directories = [path[: index + 1] for index, character in enumerate(path) if character == "/"]
    return [*directories, path]


def _validate_path(path: str) -> None:
    components = path.split("/")
    if (
        len(path) > MAX_PATH_LENGTH
        or not path.isprintable()
        or not unicodedata.is_normalized("NFC", path)
        or any(_UNSAFE_PATH_COMPONENT.fullmatch(component) for component in components)
    ):
        raise InputError(
            f"The path {path[:MAX_PATH_LENGTH]!a} is not safe on every system.",
            f'Use at most {MAX_PATH_LENGTH} characters, none of <>:"\\|?*, no final dot or space, '
            "no device name such as `aux`, and nothing that starts with `.git` or `.evox`.",
        )
    if components[0].casefold() == LESSONS_DIRECTORY or is_ignored_path(path):
        raise InputError(f"The path {path} is reserved.", "Move the file elsewhere in the skill.")


def check_skill_content(
    trust: TrustChain, name: str, directory: str, files: SkillFiles
) -> Iterator[Finding]:
    """Run the gates on `name` and on the paths and content of `files`, and validate SKILL.md.

    `directory` ends with a slash and prefixes the path of each finding.
    """
    yield from check_skill_format(trust, name, directory, files)
    for waivable in check_skill_text(trust, directory, files):
        yield waivable.finding


def check_skill_format(
    trust: TrustChain, name: str, directory: str, files: SkillFiles
) -> Iterator[Finding]:
    """Yield the findings of `check_skill_content` that no waiver can remove."""
    if main_file := files.get(MAIN_FILE):
        try:
            parse_skill_document(main_file.data, name)
        except InputError as error:
            yield convert_error(directory + MAIN_FILE, "skill", "bad-frontmatter", error)
    path_findings = gates.check_leaks("\n".join([name, *files]), trust.terms)
    yield from convert_gate_findings(directory.removesuffix("/"), path_findings, {})
    for path, file in files.items():
        yield from _check_encoding(directory + path, file.data)


def _check_encoding(path: str, data: bytes) -> Iterator[Finding]:
    if path.lower().endswith(_TEXT_SUFFIXES) and decode_text(data) is None:
        message = "The file is not UTF-8 text. Convert it to UTF-8."
        yield Finding(path, 1, "skill", "not-text", message)


def check_skill_text(
    trust: TrustChain, directory: str, files: SkillFiles
) -> Iterator[WaivableFinding]:
    """Run the gates on the content of `files`. Of a binary file, check the ASCII strings."""

    def check_text(text: str) -> list[gates.GateFinding]:
        return gates.check_document(text, trust.terms)

    def check_strings(text: str) -> list[gates.GateFinding]:
        return [finding for finding in check_text(text) if finding.rule in _BINARY_FILE_RULES]

    for path, (data, _) in files.items():
        text = decode_text(normalize_line_endings(data))
        if text is None:
            text = b"\n".join(_PRINTABLE_RUN.findall(data)).decode()
            yield from find_unwaived_findings(trust, directory + path, data, text, check_strings)
        else:
            text = text.removeprefix("\ufeff")
            yield from find_unwaived_findings(trust, directory + path, data, text, check_text)


def has_clean_frontmatter(trust: TrustChain, name: str, files: SkillFiles) -> bool:
    """Return whether `name` and the description, which a listing shows, pass the gates."""
    if MAIN_FILE not in files:
        return False
    try:
        document = parse_skill_document(files[MAIN_FILE].data, name)
    except InputError:
        return False
    return not gates.check_document(f"{name}\n{document.frontmatter['description']}", trust.terms)


def check_file_content(trust: TrustChain, path: str, data: bytes) -> list[Finding]:
    """Run the gates on `data`, the content of the skill file at `path`."""
    waivable_findings = check_skill_text(trust, "", {path: SkillFile(data)})
    return [*_check_encoding(path, data), *(item.finding for item in waivable_findings)]


def filter_waived_findings(
    trust: TrustChain, path: str, data: bytes, gate_findings: list[gates.GateFinding]
) -> list[Finding]:
    """Return the `gate_findings` that have no waiver for `data`, each with its waiver command."""
    if not gate_findings:
        return []
    digest = hash_file(data)
    return [
        add_waiver_command(finding, digest)
        for finding in convert_gate_findings(path, gate_findings, {})
        if (digest, finding.rule) not in trust.waivers
    ]
