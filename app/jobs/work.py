"""The jobs themselves. They run in another process, so arguments and results are picklable, with CPU tensors."""

import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine import COLA, Graph, InputError, Labeler
from engine.api.node_map import lay_out_nodes
from engine.core.errors import explain_failure
from engine.labelling.views import Views
from engine.training.progress import Progress, Steps

Call = Callable[[], Steps[Any]]  # a `functools.partial` that can be pickled


@dataclass
class Outcome:
    result: Any = None
    error: str | None = None


def perform(call: Call) -> Iterator[Progress | Outcome]:
    """A job's records, then its outcome. A failure is an outcome too, so that it can cross to the server."""
    try:
        outcome = Outcome((yield from call()))
    except Exception as error:
        if not isinstance(error, InputError):
            traceback.print_exc()
        outcome = Outcome(error=explain_failure(error))
    yield outcome


def train_nodes(model: COLA, graph: Graph) -> Steps[tuple[COLA, Views, np.ndarray]]:
    yield from model.fit_steps(graph)
    yield Progress("Drawing the new map")
    labeler = Labeler(graph, model)
    return model, labeler.views, lay_out_nodes(labeler)
