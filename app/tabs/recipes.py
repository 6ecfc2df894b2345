"""The training settings, which are folded away."""

from typing import TypeVar

from app.tabs.events import Event
from app.templates import render
from app.widgets.components import panel
from engine import COLA, InputError, RAHNet
from engine.core.recipes import parse_changes

M = TypeVar("M", COLA, RAHNet)
RECIPES = ("default", "paper")
_LONGEST_CHANGES = 500


def lay_out(tab: str) -> None:
    """Create the form of `tab`. The style sheet shows it while the toolbar's button is pressed."""
    panel(f"{tab}-settings", render("settings", tab=tab, recipes=RECIPES, longest=_LONGEST_CHANGES))


def untrained_model(method: type[M], event: Event) -> M:
    """A model of `method` with the settings that `event` brings. A recipe is never a path."""
    recipe, text = event.text("recipe"), event.text("changes")
    if recipe not in RECIPES:
        raise InputError("Choose the default or the paper recipe.")
    if len(text) > _LONGEST_CHANGES:
        raise InputError(f"The changes to the recipe may have {_LONGEST_CHANGES} characters.")
    changes = parse_changes(text)
    for name in changes.keys() & {"recipe", "seed", "device", "self"}:
        raise InputError(f"'{name}' is not a setting of the recipe. Take it out of the changes.")
    return method(recipe, event.number("seed", "the seed"), **changes)
