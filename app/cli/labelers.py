"""The model and the labeler that a command's options ask for."""

from argparse import Namespace
from typing import Any, TypeVar

import engine
from app.cli import options
from app.cli.outputs import say
from engine import COLA, Graph, Graphs, InputError, Labeler, RAHNet
from engine.api.labeler import labeler_steps, split_settings
from engine.core.errors import listing
from engine.fewshot.views.settings import NodeLabelerSettings
from engine.training.progress import finish_with_bars

M = TypeVar("M", COLA, RAHNet)

_FOR_ONE_GRAPH = ["model", "recipe", "seed", "classes"]


def build(arguments: Namespace, data: Graph | Graphs, model: COLA | None) -> Labeler:
    """The labeler of `data` with the saved `model`.

    Without one, a model is trained for a graph's nodes unless the `arguments` say not to.
    """
    settings = options.changes(arguments)
    if isinstance(data, Graphs):
        reason = "is for the nodes of one graph, not for a collection"
        options.refuse(arguments, _FOR_ONE_GRAPH, reason)
        return finish_with_bars(labeler_steps(data, None, arguments.device, **settings))

    for_model, for_labeler = split_settings(settings)
    NodeLabelerSettings.checked(for_labeler)  # before training, which may be long
    if model is None and not arguments.training_free:
        model = finish_with_bars(untrained(COLA, arguments, for_model).fit_steps(data, watch=False))
    else:
        _refuse_training_options(arguments, for_model)
    labeler = finish_with_bars(labeler_steps(data, model, arguments.device, **for_labeler))
    if model is not None:
        say_notes(model)
    return labeler


def saved_model(arguments: Namespace) -> Any:
    """The model that `--model` names, if it was given."""
    return engine.load_model(arguments.model, arguments.device) if arguments.model else None


def untrained(kind: type[M], arguments: Namespace, changes: dict[str, Any]) -> M:
    """A model of `kind` with the recipe, seed and device of `arguments`, and these `changes`."""
    return kind(**options.given(arguments, "recipe", "seed", "device"), **changes)


def say_notes(model: COLA) -> None:
    """Pass on what `model` has to tell, such as that it did without the sentence model."""
    for note in model.notes:
        say(note)


def require_two_classes(data: Graph | Graphs) -> None:
    """Refuse `data` whose labels span fewer, before anything is trained."""
    classes = len(set(data.labels.values()))
    if classes < 2:
        raise InputError(
            f"Labels of at least two classes are needed, and {data.name} has {classes}. "
            "Give them with --labels or --label-column, or name them with --classes. "
            "'graphshot suggest' says what to label first, and 'graphshot rank' needs only one."
        )


def _refuse_training_options(arguments: Namespace, for_model: dict[str, Any]) -> None:
    options.refuse(arguments, ["recipe", "seed"], "is for training, and nothing is trained here")
    if for_model:
        raise InputError(
            f"Nothing is trained here, so --set cannot change {listing(for_model)}. "
            f"The labeler's settings are {listing(NodeLabelerSettings.model_fields, 100)}."
        )
