"""The jobs themselves. They run in another process, so they take and give only CPU tensors."""

import io
import pickle
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine import COLA, Graph, Graphs, InputError, Labeler, RAHNet
from engine.api.node_map import lay_out_nodes
from engine.core.errors import explain_failure
from engine.labelling.views import Views
from engine.training.progress import Progress, Steps

Call = Callable[[], Steps[Any]]  # a `functools.partial` that can be pickled


@dataclass
class Outcome:
    """How a call ended: with its `result`, or with an `error` to show."""

    result: Any = None
    error: InputError | None = None


def perform_pickled(call: bytes) -> Iterator[bytes]:
    """Perform a pickled `Call`, and yield its progress records and then its `Outcome`, pickled.

    They are bytes because multiprocessing, on which ZeroGPU is built, would otherwise move the
    server's tensors into shared memory while other threads read them.
    """
    try:
        steps = pickle.loads(call)()
        while True:
            try:
                record = next(steps)
            except StopIteration as done:
                outcome = _pickled(Outcome(done.value))
                break
            yield _pickled(record)
    except InputError as error:
        outcome = _pickled(Outcome(error=error))
    except Exception as error:
        traceback.print_exc()
        outcome = _pickled(Outcome(error=InputError(explain_failure(error))))
    yield outcome


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Carry an error whole. Pickle would call its class with the message alone."""
        if isinstance(value, InputError):
            return _bare_error, (type(value), value.args), vars(value)
        return NotImplemented


def _bare_error(kind: type[InputError], args: tuple[Any, ...]) -> InputError:
    return kind.__new__(kind, *args)


def _pickled(message: Progress | Outcome) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer, pickle.HIGHEST_PROTOCOL).dump(message)
    return buffer.getvalue()


def train_nodes(model: COLA, graph: Graph) -> Steps[tuple[COLA, Views, np.ndarray]]:
    """Train `model` on `graph`, and return it with the nodes' views and their places on the map."""
    yield from model.fit_steps(graph)
    yield Progress("Drawing the new map")
    labeler = Labeler(graph, model)
    return model, labeler.views, lay_out_nodes(labeler)


def train_on_own_labels(model: RAHNet, graphs: Graphs, labels: dict[str, str]) -> Steps[RAHNet]:
    """Train `model` on a person's `labels` for `graphs`, in place of the collection's own."""
    yield from model.fit_steps(replace(graphs, labels=labels))
    model.experiment = {"own labels": labels, "collection": graphs.fingerprint()}
    return model
