"""Static types of a verified gene's stored fields. The hook path imports them for typing only."""

from typing import Any, NotRequired, TypedDict


class ProvenanceFields(TypedDict, total=False):
    model: str
    host: str
    kv: str
    origin: dict[str, str]


class ScopeFields(TypedDict, total=False):
    repositories: list[str]
    os: list[str]
    packages: dict[str, str]


class TriggerFields(TypedDict, total=False):
    paths: list[str]
    commands: list[str]


class GeneFields(TypedDict):
    """The mapping that `Gene` validates. A field with a default value is absent."""

    kind: str
    format: str
    signer: str
    signature: str
    summary: str
    fix: str
    tool: NotRequired[str]
    category: NotRequired[str]
    scenes: NotRequired[list[str]]
    context: NotRequired[str]
    error: NotRequired[str]
    error_variants: NotRequired[list[str]]
    excluded_errors: NotRequired[list[str]]
    signals: NotRequired[list[str]]
    anti_patterns: NotRequired[list[str]]
    avoid: NotRequired[str]
    applies_to: NotRequired[ScopeFields]
    triggers: NotRequired[TriggerFields]
    references: NotRequired[list[str]]
    proof: NotRequired[dict[str, Any]]
    supersedes: NotRequired[list[str]]
    provenance: NotRequired[ProvenanceFields]
    created: NotRequired[str]
