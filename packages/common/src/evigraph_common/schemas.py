"""Typed records for the borders: files, configuration and results."""

import tomllib
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from evigraph_common import limits
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, read_text

Probability = Annotated[float, Field(ge=0.0, le=1.0)]

ModelT = TypeVar("ModelT", bound=BaseModel)


class Schema(BaseModel):
    """An immutable record that refuses unknown fields, so a misspelt setting is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, protected_namespaces=())


class Span(Schema):
    """A piece of a longer text. Offsets count Unicode characters and exclude the end."""

    text: str
    start: int = Field(ge=0)
    end: int

    @model_validator(mode="after")
    def _offsets_fit_text(self) -> Self:
        if self.end - self.start != len(self.text):
            raise ValueError(f"{self.start}:{self.end} does not cover {len(self.text)} characters")
        return self

    @classmethod
    def cut(cls, source: str, start: int, end: int) -> Self:
        """The span at `start:end` of `source`."""
        return cls(text=source[start:end], start=start, end=end)


def validate(
    schema: type[ModelT], value: object, path: StrPath | None = None, line: int | None = None
) -> ModelT:
    """Build `schema` from `value`, or raise an `InputError` that names the field at fault."""
    try:
        return schema.model_validate(value)
    except ValidationError as error:
        faults = []
        for fault in error.errors()[:3]:
            field = ".".join(map(str, fault["loc"]))
            cause = "unknown field" if fault["type"] == "extra_forbidden" else fault["msg"]
            cause = cause.removeprefix("Value error, ")
            faults.append(f"{field}: {cause}" if field else cause)
        raise InputError("; ".join(faults), path, line) from error


def read_toml(path: StrPath) -> dict[str, Any]:
    """A settings file's content. One that is not valid TOML is an `InputError`."""
    try:
        return tomllib.loads(read_text(path, limits.SETTINGS_BYTES))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"is not valid TOML ({error})", path) from error
    except RecursionError as error:
        raise InputError("is nested too deeply", path) from error


def load_config(schema: type[ModelT], path: StrPath | None = None, **overrides: object) -> ModelT:
    """Build settings from their defaults, then a file, then overrides.

    Args:
        schema: The class of the settings.
        path: A TOML file, if there is one.
        **overrides: Values by field. None leaves a field as it is.

    Returns:
        The checked settings.

    Raises:
        InputError: A setting is unknown or has a bad value.
    """
    settings = read_toml(path) if path is not None else {}
    given = {name: value for name, value in overrides.items() if value is not None}
    return validate(schema, settings | given, path)
