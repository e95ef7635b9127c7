"""Base models for the records of other tools."""

import socket
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, model_validator

from evox_git import gates
from evox_git.errors import InputError
from evox_git.records.base import validate_fields


class ForeignModel(BaseModel):
    """A record of another tool. Unknown fields are ignored, and null is treated as absent."""

    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _remove_nulls(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {name: value for name, value in data.items() if value is not None}

    @classmethod
    def from_content(cls, content: Mapping[str, Any] | InputError) -> Self:
        """Validate a row's `content`. Raise InputError if it is invalid or is a parse error."""
        if isinstance(content, InputError):
            raise content
        return validate_fields(cls, dict(content))


class AgentMetadata(ForeignModel):
    """The agent that produced a pi-evox-lab record."""

    source_model: str = ""
    source_host: str = ""
    source_kv: str = ""

    def to_agent_fields(self) -> dict[str, str]:
        """Return those of `model`, `host` and `kv` that are informative, with secrets masked."""
        return dict(_sanitize_agent_fields(self.source_model, self.source_host, self.source_kv))


@lru_cache(maxsize=256)
def _sanitize_agent_fields(model: str, host: str, kv: str) -> tuple[tuple[str, str], ...]:
    # pi-evox-lab defaults both `model` and `host` to the hostname, which is private.
    ignored_values = {"", "unknown", socket.gethostname()}
    if model == host:
        ignored_values.add(host)
    fields = {"model": model, "host": host, "kv": kv}
    return tuple(
        (name, gates.mask_leaks(value))
        for name, value in fields.items()
        if value not in ignored_values
    )
