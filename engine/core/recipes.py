"""A recipe is a YAML file of a method's settings.

`extends` names the recipe that it changes. `datasets` holds settings that a paper published for a catalog
dataset; only the `paper` recipes have any.
"""

import typing
from pathlib import Path
from typing import Any, Literal, TypeVar

import yaml

from engine.core import limits
from engine.core.errors import InputError, listing, unreadable

T = TypeVar("T")
_MOST_LAYERS = 6


def read_yaml(path: Path) -> dict[str, Any]:
    with unreadable(path.name, "It should be YAML, with one 'name: value' a line."):
        values = yaml.safe_load(path.read_bytes())
    if not isinstance(values, dict):
        raise InputError(f"{path.name} should be YAML, with one 'name: value' a line.")
    return values


def read_recipe(recipe: str | Path, folder: Path, dataset: str | None = None) -> dict[str, Any]:
    """The settings of a built-in recipe in `folder`, or of a file. A file extends `default` unless told."""
    built_in = {path.stem: path for path in sorted(folder.glob("*.yaml"))}
    if str(recipe) not in built_in and not Path(recipe).is_file():
        raise InputError(
            f"There is no recipe '{recipe}'. Give one of {listing(built_in)}, or a YAML file."
        )
    values = read_yaml(built_in.get(str(recipe), Path(recipe)))
    parent = values.pop("extends", None if str(recipe) in built_in else "default")
    if parent is not None and str(parent) not in built_in:
        raise InputError(
            f"'extends' in {recipe} must be one of {listing(built_in)}, not '{parent}'."
        )
    with unreadable(str(recipe), "'datasets' should map each dataset's name to its settings."):
        published = dict(values.pop("datasets", {}).get(dataset, {}))
    return (read_recipe(parent, folder, dataset) if parent else {}) | values | published


def build_settings(kind: type[T], values: dict[str, Any]) -> T:
    """Fill a dataclass of settings, checking each name, type and range."""
    types = typing.get_type_hints(kind)
    if unknown := [name for name in values if name not in types]:
        raise InputError(
            f"Unknown setting {listing(unknown)}. The settings are {listing(types, 60)}."
        )
    return kind(**{name: _checked(name, value, types[name]) for name, value in values.items()})


def _checked(name: str, value: Any, kind: Any) -> Any:
    if kind is bool:
        if not isinstance(value, bool):
            raise InputError(f"{name} must be true or false, not {value!r}.")
    elif typing.get_origin(kind) is Literal:
        if value not in typing.get_args(kind):
            raise InputError(
                f"{name} must be one of {listing(typing.get_args(kind))}, not {value!r}."
            )
    elif typing.get_origin(kind) is list:
        if not isinstance(value, list | tuple) or not 1 <= len(value) <= _MOST_LAYERS:
            raise InputError(
                f"{name} must be a list of 1 to {_MOST_LAYERS} numbers, not {value!r}."
            )
        return [_checked(name, item, int) for item in value]
    else:
        if kind is float and isinstance(value, str):  # YAML 1.1 reads 1e-3 as text
            with unreadable(name, "Give a number."):
                value = float(value)
        limits.check_setting(name, value, whole=kind is int)
    return value
