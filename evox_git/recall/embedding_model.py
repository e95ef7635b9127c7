"""Locate and download the optional embedding model.

Every task query imports this module, so slow imports are inside the functions that need them.
"""

import os
import sys

from evox_git.errors import InputError, StorageError, UsageError

MODEL_NAME = "Xenova/all-MiniLM-L6-v2"
# The ranking weights were fitted to this revision.
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER_FILE = "tokenizer.json"
ONNX_FILE = "onnx/model_quantized.onnx"
ENVIRONMENT_VARIABLE = "EVOX_SEMANTIC"
_MODEL_FILES = (TOKENIZER_FILE, ONNX_FILE)
_REQUIRED_MODULES = ("onnxruntime", "tokenizers", "numpy", "huggingface_hub")


def is_enabled() -> bool:
    """Return whether the `semantic` extra is installed and not switched off."""
    from importlib.util import find_spec

    return not _is_switched_off() and all(map(find_spec, _REQUIRED_MODULES))


def require_enabled() -> None:
    """Raise UsageError with the requirements of the `semantic` extra unless it is enabled."""
    if is_enabled():
        return
    major, minor = sys.version_info[:2]
    install_step = "run `python3.14 -m pip install '.[semantic]'` in a clone of evox-git"
    if (major, minor) > (3, 14):
        raise UsageError(
            f"The semantic extra needs Python 3.14: onnxruntime has no build for {major}.{minor}.",
            f"To use it, {install_step}. Recall works without it.",
        )
    raise UsageError(
        "The semantic extra is not in use.",
        f"To use it, {install_step}, and do not set ${ENVIRONMENT_VARIABLE} to `off`.",
    )


def find_model_directory() -> str | None:
    """Return the model's directory, or None if the model is absent or the extra is disabled."""
    if _is_switched_off():
        return None
    configured_path = os.environ.get(ENVIRONMENT_VARIABLE)
    directory = os.path.abspath(os.path.expanduser(configured_path or _get_hub_directory()))
    if all(os.path.isfile(os.path.join(directory, name)) for name in _MODEL_FILES):
        return directory if is_enabled() else None
    if configured_path:
        raise InputError(
            f"${ENVIRONMENT_VARIABLE} is {directory}, which does not contain "
            f"{TOKENIZER_FILE} and {ONNX_FILE}.",
            "Set it to the model's directory or to `off`.",
        )
    return None


def download_model() -> None:
    """Download the model to the Hugging Face cache."""
    from huggingface_hub import hf_hub_download

    try:
        for name in _MODEL_FILES:
            hf_hub_download(MODEL_NAME, name, revision=REVISION)
    except Exception as error:  # The exception type depends on the version of huggingface_hub.
        raise StorageError(
            f"Cannot download {MODEL_NAME}: {error}",
            f"Retry when online, or set ${ENVIRONMENT_VARIABLE} to a directory with the model.",
        ) from error


def _is_switched_off() -> bool:
    return os.environ.get(ENVIRONMENT_VARIABLE, "").lower() == "off"


def _get_hub_directory() -> str:
    """Compute the model's path in the Hugging Face cache, as importing the client is too slow."""
    user_cache = os.environ.get("XDG_CACHE_HOME", "~/.cache")
    hub_home = os.environ.get("HF_HOME") or f"{user_cache}/huggingface"
    hub_cache = os.environ.get("HF_HUB_CACHE") or f"{hub_home}/hub"
    return f"{hub_cache}/models--{MODEL_NAME.replace('/', '--')}/snapshots/{REVISION}"
