"""Convert genes and capsules in evolver's format (GEP), which pi-evox-lab extends, to evox's."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator

from evox_git.errors import InputError
from evox_git.exchange import pi_signatures
from evox_git.exchange.foreign_models import AgentMetadata, ForeignModel
from evox_git.records.base import RecordFields
from evox_git.records.drafts import normalize_draft, split_strategy
from evox_git.records.gene import GeneText

# Values of `provenance.origin.system`.
PI_EVOX_LAB_SYSTEM = "pi-evox-lab"
EVOLVER_SYSTEM = "evolver"

# The summary that pi-evox-lab's `distill --error` builds from a family, a task and an error.
_DISTILLED_SUMMARY = re.compile(
    r"\S+ 失败(?:（(?P<context>.*?)）)?(?: \[AVOID [^\]]*\])?: (?P<error>.+)", re.S
)
_REGEX_SIGNAL = re.compile(r"/(.+)/[dgimsuvy]*")
_REGEX_SYNTAX = re.compile(r"\\[A-Za-z]|\[[^\[\]]*\]|\{[\d,]*\}|\(\?[:=!]|[\\.*+?^$()]")
_GENERATED_ID_SUFFIX = re.compile(r"[0-9a-f]{8}$")
_ERROR_SIGNAL_PREFIX = "errsig:"
_PI_EVOX_LAB_FIELDS = ("sig", "shareable", "generation_meta")
_MAX_SUMMARY_LENGTH = 1_000


def _wrap_string(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _remove_objects(value: Any) -> Any:
    """Remove the objects from a list: evolver logs failed attempts in `anti_patterns` as such."""
    if not isinstance(value, list):
        return value
    return [item for item in value if not isinstance(item, dict)]


type StringList = Annotated[list[str], BeforeValidator(_wrap_string)]


class Asset(ForeignModel):
    """A GEP gene or capsule. A capsule records one use of a gene."""

    id: str = ""
    asset_id: str = ""
    summary: str = ""
    category: str = ""
    signals_match: StringList = []
    preconditions: StringList = []
    strategy: StringList = []
    avoid: StringList = []
    anti_patterns: Annotated[StringList, BeforeValidator(_remove_objects)] = []
    generation_meta: AgentMetadata | None = None
    provenance: dict[str, Any] = {}
    # Written by `evox export`: fields that GEP cannot represent. An empty value removes a field.
    evox: dict[str, Any] = {}
    # Only capsules have the remaining fields.
    gene: str = ""
    trigger: StringList = []
    content: str = ""
    outcome: dict[str, Any] = {}


def convert_record(record: RecordFields, genes_by_id: Mapping[str, RecordFields]) -> RecordFields:
    """Verify the signature of `record`, if it has one, and return it as unsigned gene fields.

    `genes_by_id` has the GEP genes that a capsule can refer to.
    """
    signature_info = pi_signatures.verify_gene(record)
    asset = Asset.from_content(record)
    if record.get("type") == "Capsule":
        asset = _convert_capsule(asset, genes_by_id)
    origin = {
        "system": PI_EVOX_LAB_SYSTEM if is_pi_evox_lab_record(record) else EVOLVER_SYSTEM,
        "id": asset.id,
        "asset_id": asset.asset_id,
        "gene": asset.gene,
        "contributor": asset.provenance.get("contributor"),
        **signature_info,
    }
    agent = asset.generation_meta.to_agent_fields() if asset.generation_meta else {}
    overrides = {name: value for name, value in asset.evox.items() if name in GeneText.model_fields}
    provenance = {**agent, "origin": origin}
    return normalize_draft({**_extract_text_fields(asset), **overrides, "provenance": provenance})


def is_pi_evox_lab_record(record: RecordFields) -> bool:
    """Return whether `record` has a field that pi-evox-lab adds to GEP."""
    return any(name in record for name in _PI_EVOX_LAB_FIELDS)


def _convert_capsule(capsule: Asset, genes_by_id: Mapping[str, RecordFields]) -> Asset:
    """Return `capsule` with the `signals_match` and `strategy` of a gene."""
    if capsule.outcome.get("status", "success") != "success":
        raise InputError("The capsule records a failed attempt, not a fix.", "Remove it.")
    if capsule.strategy:
        steps = capsule.strategy
    elif capsule.content:
        steps = [capsule.content]
    elif capsule.gene in genes_by_id:
        gene = genes_by_id[capsule.gene]
        pi_signatures.verify_gene(gene)
        steps = Asset.from_content(gene).strategy
    else:
        raise InputError(
            "The capsule has no `strategy` or `content`, and its `gene` was not found.",
            "Put evolver's genes.json in the same directory.",
        )
    return capsule.model_copy(update={"signals_match": capsule.trigger, "strategy": steps})


def _extract_text_fields(asset: Asset) -> RecordFields:
    strategy = split_strategy("\n".join(asset.strategy))
    if "avoid" not in strategy and len(asset.strategy) > 1:
        steps = [f"{number}. {step}" for number, step in enumerate(asset.strategy, 1)]
        strategy["fix"] = "\n".join(steps)
    error, signals = _split_signals(asset.signals_match)
    context = "\n".join(asset.preconditions)
    summary = asset.summary[:_MAX_SUMMARY_LENGTH]
    if distilled := _DISTILLED_SUMMARY.fullmatch(summary):
        context = context or distilled["context"]
        error = error or distilled["error"]
    return {
        "summary": summary or _derive_summary(asset.id, signals),
        "category": asset.category,
        "context": context,
        "error": error,
        "signals": signals,
        "anti_patterns": asset.anti_patterns,
        "avoid": "\n".join([*asset.avoid, strategy.get("avoid", "")]),
        "fix": strategy.get("fix"),
    }


def _split_signals(signals_match: list[str]) -> tuple[str, list[str]]:
    """Return the error text in `signals_match`, and the distinct phrases of the other signals."""
    error_lines, phrases = [], []
    for signal in signals_match:
        if signal.startswith(_ERROR_SIGNAL_PREFIX):
            error_lines.append(signal.removeprefix(_ERROR_SIGNAL_PREFIX))
        else:
            phrases += _extract_phrases(signal)
    return "\n".join(error_lines), list(dict.fromkeys(phrases))


def _extract_phrases(signal: str) -> list[str]:
    """Convert evolver's `a|b` or `/regex/` to literal phrases. An untrusted regex is never run."""
    if match := _REGEX_SIGNAL.fullmatch(signal):
        signal = _REGEX_SYNTAX.sub(" ", match[1])
    phrases = [" ".join(alternative.split()) for alternative in signal.split("|")]
    return [phrase for phrase in phrases if phrase]


def _derive_summary(asset_id: str, signals: list[str]) -> str:
    """Summarize an older evolver gene by its `asset_id` or, if that is generated, its `signals`."""
    name = asset_id.removeprefix("gene_").removeprefix("gep_").replace("_", " ")
    if name and not _GENERATED_ID_SUFFIX.search(name):
        return name.capitalize()
    return f"Steps for {', '.join(signals[:5])}" if signals else ""
