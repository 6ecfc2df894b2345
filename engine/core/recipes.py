"""A recipe is a YAML file of changes to a method's declared settings.

`default` changes nothing. `extends` names the built-in recipe that a file starts from. `datasets`
holds settings that a paper published for a catalog dataset; only the `paper` recipes have any.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import yaml

from engine.core.errors import InputError, listing, unreadable
from engine.core.settings import Settings

S = TypeVar("S", bound=Settings)
DEFAULT = "default"
_YAML_FIX = "It should be YAML, with one 'name: value' a line."
_NOT_SETTINGS = ("recipe", "seed", "device", "self", "graph", "model")  # the constructors' own


class _PlainLoader(yaml.SafeLoader):
    """Without aliases, with which a few bytes can stand for billions of values."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise ValueError("'*' has no meaning here")
        return super().compose_node(parent, index)


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in the YAML file at `path`."""
    with unreadable(path.name, _YAML_FIX):
        values = yaml.safe_load(path.read_bytes())
    if not isinstance(values, dict):
        raise InputError(f"{path.name} should be YAML, with one 'name: value' a line.")
    return values


def read_recipe(kind: type[S], recipe: str, folder: Path, dataset: str | None = None) -> S:
    """The settings of a recipe.

    Args:
        kind: The class that declares the settings.
        recipe: "default", the name of a file in `folder`, or the path of a user's file.
        folder: Where the method's built-in recipes are.
        dataset: The catalog name of the data, for the settings that a paper published for it.
    """
    if recipe == DEFAULT:
        return kind()
    built_in = {path.stem: path for path in sorted(folder.glob("*.yaml"))}
    names = listing([DEFAULT, *built_in])
    path = built_in.get(recipe, Path(recipe))
    if not path.is_file():
        raise InputError(f"There is no recipe '{recipe}'. Give one of {names}, or a YAML file.")

    changes = read_yaml(path)
    parent = str(changes.pop("extends", DEFAULT))
    if parent != DEFAULT and parent not in built_in:
        raise InputError(f"'extends' in {recipe} must be one of {names}, not '{parent}'.")
    with unreadable(recipe, "'datasets' should map each dataset's name to its settings."):
        published = dict(changes.pop("datasets", {}).get(dataset, {}))
    return read_recipe(kind, parent, folder, dataset).changed(changes).changed(published)


def parse_changes(text: str) -> dict[str, Any]:
    """Settings as a person types them in one line: "steps: 200, widths: [64, 64]"."""
    with unreadable("The changes to the recipe", "Write 'name: value', with commas between."):
        values = yaml.load(f"{{{text}}}", _PlainLoader)
    return _only_settings({str(name): value for name, value in values.items()})


def parse_assignments(pairs: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """Settings from the names and values of a command line: [("steps", "200")]."""
    with unreadable("--set", "Write NAME=VALUE, as in steps=200."):
        return _only_settings({name: yaml.load(value, _PlainLoader) for name, value in pairs})


def _only_settings(values: dict[str, Any]) -> dict[str, Any]:
    for name in _NOT_SETTINGS:
        if name in values:
            raise InputError(f"'{name}' is not a setting of the recipe. Give it on its own.")
    return values
