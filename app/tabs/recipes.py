"""The folded-away training settings."""

from typing import Any, TypeVar

import gradio as gr
import yaml

from engine import COLA, InputError, RAHNet
from engine.core.errors import unreadable

M = TypeVar("M", COLA, RAHNet)
_RECIPES = ("default", "paper")


def inputs(kind: type) -> list[Any]:
    with gr.Accordion("Training settings", open=False), gr.Row():
        return [
            gr.Radio(
                list(_RECIPES),
                value="default",
                label="Recipe",
                info="paper follows the publication, and is slower",
                elem_id=f"{kind.__name__}-recipe",
            ),
            gr.Number(0, label="Seed", precision=0),
            gr.Textbox(
                label="Changes to the recipe",
                placeholder="steps: 200, learning_rate: 0.002",
                max_length=500,
                elem_id=f"{kind.__name__}-changes",
            ),
        ]


def model(kind: type[M], recipe: str, seed: int, changes: str | None) -> M:
    """A recipe is one of the two names here, and never a path."""
    if recipe not in _RECIPES:
        raise InputError("Choose the default or the paper recipe.")
    changes = str(changes or "")[:500]
    with unreadable(
        "The changes to the recipe", "Write them as 'name: value', with commas between."
    ):
        if "*" in changes:  # YAML's aliases can make a few bytes into billions of values
            raise ValueError("'*' has no meaning here")
        settings = {str(name): value for name, value in yaml.safe_load(f"{{{changes}}}").items()}
    if reserved := settings.keys() & {"recipe", "seed", "device", "self"}:
        raise InputError(f"'{reserved.pop()}' is not a setting of the recipe.")
    return kind(recipe, seed, **settings)
