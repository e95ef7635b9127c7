"""Base models and field types of all records. Every scalar in a record is a string."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationError

from evox_git.errors import InputError

FORMAT_VERSION = "1"
_MAX_FIELD_PATH_LENGTH = 80

# A parsed YAML or JSON mapping. Signatures cover this form, not the model that validates it.
type RecordFields = dict[str, Any]


def _validate_timestamp(text: str) -> str:
    """Return `text`, or raise ValueError for a date such as February 30."""
    datetime.fromisoformat(text)
    return text


# These are not `type` aliases, which pydantic would list as definitions in the JSON Schemas.
RecordId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
# The prefix is the key's wire header, so each key has exactly one encoding.
PublicKey = Annotated[
    str, StringConstraints(pattern=r"^ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI[A-P][A-Za-z0-9+/]{42}$")
]
# The width is fixed, so that timestamps sort as strings.
Timestamp = Annotated[
    str,
    StringConstraints(pattern=r"^[0-9]{4}(-[0-9]{2}){2}T[0-9]{2}(:[0-9]{2}){2}\.[0-9]{3}Z$"),
    AfterValidator(_validate_timestamp),
]
ShortText = Annotated[str, StringConstraints(min_length=1, max_length=300)]
LongText = Annotated[str, StringConstraints(max_length=8_000)]


class StrictModel(BaseModel):
    """An immutable model that rejects unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Record(StrictModel):
    """The fields that every signed record has."""

    format: Literal["1"]
    signer: PublicKey
    signature: str


def validate_fields[M: BaseModel](model: type[M], fields: RecordFields) -> M:
    """Return `fields` as an instance of `model`, or raise InputError."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise convert_validation_error(error) from None


def convert_validation_error(error: ValidationError) -> InputError:
    """Describe the first invalid field in `error`. Omit its value, which may be a secret."""
    details = error.errors(include_input=False)[0]
    field_path = ".".join(map(str, details["loc"]))[:_MAX_FIELD_PATH_LENGTH]
    if details["type"] == "extra_forbidden":
        return InputError(
            f"`{field_path}` is not a known field.",
            "Correct its name or remove it. If a newer evox wrote it, upgrade evox.",
        )
    prefix = f"`{field_path}`: " if field_path else ""
    return InputError(f"{prefix}{details['msg']}.", "Correct the value and try again.")
