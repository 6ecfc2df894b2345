"""How settings are declared: once, each with its default, its range and its meaning.

Validation, the overrides of the app and the command line, and docs/settings.md all come from the
declarations.
"""

from collections.abc import Mapping
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator
from pydantic.fields import FieldInfo

from engine.core.errors import InputError, listing


def number(default: float, low: float, high: float, meaning: str, title: str | None = None) -> Any:
    """Declare a setting that is a number.

    Args:
        default: Its value in the default recipe.
        low: The least value allowed.
        high: The greatest value allowed.
        meaning: One line for the docs.
        title: What messages call it, if not by its name.
    """
    return Field(default, ge=low, le=high, description=meaning, title=title)


def choice(default: Any, meaning: str, **constraints: Any) -> Any:
    """Declare a setting whose type says what is allowed, with pydantic's further `constraints`."""
    return Field(default, description=meaning, **constraints)


class Settings(BaseModel):
    """Values that are known to be in range. A subclass declares them, and its defaults are the
    default recipe."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """Settings with these `values`, and the defaults for the rest.

        Raises:
            InputError: For an unknown name, or a value that is not allowed.
        """
        unknown = [name for name in values if name not in cls.model_fields]
        if unknown:
            known = listing(cls.model_fields, len(cls.model_fields))
            raise InputError(f"Unknown setting {listing(unknown)}. The settings are {known}.")
        try:
            return cls(**values)
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            raise cls.refusal(name, values[name]) from None

    @classmethod
    def refusal(cls, name: str, value: object) -> InputError:
        """The error for a `value` that the setting `name` does not allow."""
        field = cls.model_fields[name]
        given = "empty" if value is None else str(value)[:40]
        return InputError(f"{field.title or name} must be {allowed_values(field)}, not {given}.")

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """These settings with `changes` laid over them."""
        return self.checked({**self.model_dump(), **changes})

    @field_validator("*", mode="before")
    @classmethod
    def _truth_is_no_number(cls, value: Any, info: ValidationInfo) -> Any:
        """Pydantic would read `true` as 1."""
        declared = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and declared is not bool:
            raise ValueError
        return value


def allowed_values(field: FieldInfo) -> str:
    """What a declared setting may be, in words."""
    return _in_words(field.annotation, field.metadata)


def _in_words(annotation: Any, constraints: list[Any]) -> str:
    def bound(name: str) -> Any:
        return next((getattr(each, name) for each in constraints if hasattr(each, name)), None)

    if annotation is bool:
        return "true or false"
    if annotation in (int, float):
        kind = "a whole number" if annotation is int else "a number"
        return f"{kind} from {bound('ge'):,} to {bound('le'):,}"
    if get_origin(annotation) is Literal:
        return f"one of {listing(get_args(annotation), most=50)}"
    if get_origin(annotation) is list:
        item = FieldInfo.from_annotation(get_args(annotation)[0])
        length = f" of {bound('min_length')} to {bound('max_length')}" if constraints else ""
        return f"a list{length}, each {allowed_values(item)}"
    if get_origin(annotation) is dict:
        value = FieldInfo.from_annotation(get_args(annotation)[1])
        return f"a mapping from a name to {allowed_values(value)}"
    return "text"
