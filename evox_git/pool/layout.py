"""The paths of records in a pool. They are relative to the pool's root and use `/`."""

import re
from collections.abc import Callable

# The root of a pool that is embedded in a code repository.
EMBEDDED_DIRECTORY = ".evox"
INITIAL_LINK_PATH = "trust/0001.yaml"
RULINGS_DIRECTORY = "trust/rulings"
RECORD_DIRECTORIES = ("trust", "genes", "ledger")
SKILL_DIRECTORIES = ("skills", "candidates")
SIGNED_DIRECTORIES = RECORD_DIRECTORIES + SKILL_DIRECTORIES
MAX_RECORD_SIZE = 1 << 20
# A link can list every record of a large pool.
MAX_LINK_SIZE = 32 << 20
# Below 1,000, because concurrent branches can each add files to the same directory.
MAX_FILES_PER_DIRECTORY = 900
# The number of digits of a record's id in its file name.
ID_PREFIX_LENGTH = 12
_WINDOWS_DEVICE_NAME = r"con|prn|aux|nul|com\d|lpt\d"


def get_size_limit(path: str) -> int:
    """Return the maximum size in bytes of the record at `path`."""
    return MAX_LINK_SIZE if path.startswith("trust/") else MAX_RECORD_SIZE


def get_link_path(number: int) -> str:
    """Return the path of link `number`. The initial link is number 1."""
    return f"trust/{number:04}.yaml"


def slugify(text: str, max_length: int, fallback: str) -> str:
    """Convert `text` to a portable file name. Return `fallback` if it has no ASCII word."""
    slug = re.sub(r"[^a-z0-9]+", "-", text[: max_length * 4].lower()).strip("-")
    if len(slug) > max_length:
        whole_words = slug[: max_length + 1].rpartition("-")[0]
        slug = whole_words or slug[:max_length]
    if re.fullmatch(_WINDOWS_DEVICE_NAME, slug):
        return f"{slug}-{fallback}"
    return slug or fallback


def build_file_name(label: str, record_id: str) -> str:
    return f"{label}-{record_id[:ID_PREFIX_LENGTH]}.yaml"


def is_named_after(path: str, record_id: str) -> bool:
    """Return whether the file name in `path` ends in the prefix of `record_id`."""
    return path.endswith(build_file_name("", record_id))


def get_gene_directory_and_label(tool: str, summary: str) -> tuple[str, str]:
    return f"genes/{slugify(tool, 24, 'general')}", slugify(summary, 48, "gene")


def get_ledger_directory_and_label(timestamp: str) -> tuple[str, str]:
    year, month = timestamp[:4], timestamp[5:7]
    return f"ledger/{year}/{month}", re.sub(r"[-:]|\.\d+", "", timestamp).lower()


def select_shard_directory(
    directory: str, record_id: str, count_files: Callable[[str], int]
) -> str:
    """Return `directory` or, if it is full, a subdirectory named after digits of `record_id`."""
    for digit in record_id:
        if count_files(directory) < MAX_FILES_PER_DIRECTORY:
            break
        directory = f"{directory}/{digit}"
    return directory
