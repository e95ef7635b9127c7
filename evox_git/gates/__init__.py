"""Content gates: pure checks for unusable fixes, prompt injection and leaked data.

Each public name is imported on first use, so a host hook that only calls `mask_leaks` does not
load the other gates.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.gates.checks import check_document, check_gene, check_leaks, check_lesson
    from evox_git.gates.findings import GateFinding, PolicyTerms
    from evox_git.gates.redaction import mask_leaks
    from evox_git.gates.registry import RULES
else:
    _MODULES_BY_NAME = {
        "RULES": "registry",
        "GateFinding": "findings",
        "PolicyTerms": "findings",
        "check_document": "checks",
        "check_gene": "checks",
        "check_leaks": "checks",
        "check_lesson": "checks",
        "mask_leaks": "redaction",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES_BY_NAME:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = __import__(f"{__name__}.{_MODULES_BY_NAME[name]}", fromlist=[name])
        globals()[name] = getattr(module, name)
        return globals()[name]


__all__ = [
    "RULES",
    "GateFinding",
    "PolicyTerms",
    "check_document",
    "check_gene",
    "check_leaks",
    "check_lesson",
    "mask_leaks",
]
