"""Read a user-written JSON or YAML file into a pydantic model."""

from pathlib import Path

from pydantic import ValidationError

from evox_git.errors import InputError
from evox_git.files import StrPath, decode_user_text, read_file
from evox_git.records.base import StrictModel, convert_validation_error
from evox_git.records.drafts import read_drafts

MAX_DOCUMENT_BYTES = 1024 * 1024


def read_document[Model: StrictModel](path: StrPath, model: type[Model]) -> Model:
    """Read `path` as one `model`. Raise InputError that names the file and its first error."""
    data = read_file(path, MAX_DOCUMENT_BYTES)
    try:
        return _parse_document(Path(path), decode_user_text(data), model)
    except InputError as error:
        location = f"{path}, line {error.line}" if error.line > 1 else path
        raise InputError(f"{location}: {error.cause}", error.next_step, error.line) from error


def _parse_document[Model: StrictModel](path: Path, text: str, model: type[Model]) -> Model:
    documents = [draft.content for draft in read_drafts(path.name, text)]
    if len(documents) != 1 or not isinstance(documents[0], dict):
        required_keys = [name for name, field in model.model_fields.items() if field.is_required()]
        raise InputError(
            "The file must contain exactly one object.",
            f"Write one object with the keys {', '.join(required_keys)}.",
        )
    try:
        # The draft reader returns numbers as strings. That suits YAML, but JSON has explicit types.
        if path.suffix.lower() == ".json":
            return model.model_validate_json(text)
        return model.model_validate(documents[0])
    except ValidationError as error:
        raise convert_validation_error(error) from error
