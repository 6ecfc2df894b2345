"""How much time a job asks of ZeroGPU.

The service refuses a job that asks for more than the visitor has left, and may abort one that
outlasts its request. So a job asks for a few times what it should need, and no more.
"""

import math
import os
from typing import Any

from app.jobs.work import Call
from engine import COLA, Graph, Graphs, RAHNet

# The service multiplies a request by up to 1.5, and an anonymous visitor has 120 s a day.
_MOST_SECONDS = 80

# The rates are three to eight times those of the H200 in docs/results.md and docs/speed.md.
_SECONDS_A_STEP = 0.01
_SECONDS_A_NODE = 3e-5
_SECONDS_AN_EDGE = 1e-6
_SECONDS_A_GRAPH = 2e-3
# These three are allowances, not measurements.
_SECONDS_TO_START = 10  # the fork, and CUDA's start
_SECONDS_FOR_THE_SENTENCE_MODEL = 25  # to import, fetch and load it
_SECONDS_A_TEXT = 1e-3


def seconds_for(call: Call) -> int:
    """The seconds to ask for, from the model and the data among the arguments of `call`.

    A call without both, such as a benchmark, asks for the most. Only the time used is charged.
    """
    most = int(os.environ.get("GRAPHSHOT_GPU_SECONDS", _MOST_SECONDS))
    arguments = _arguments(call)
    model = next((each for each in arguments if isinstance(each, COLA | RAHNet)), None)
    data = next((each for each in arguments if isinstance(each, Graph | Graphs)), None)
    if isinstance(model, COLA) and isinstance(data, Graph):
        work = _cola_seconds(model, data)
    elif isinstance(model, RAHNet) and isinstance(data, Graphs):
        work = _rahnet_seconds(model, data)
    else:
        return most
    return min(most, math.ceil(_SECONDS_TO_START + work))


def _arguments(call: Any) -> list[Any]:
    """A partial's arguments, with the object whose method it calls."""
    owner = getattr(getattr(call, "func", None), "__self__", None)
    return [owner, *getattr(call, "args", ()), *getattr(call, "keywords", {}).values()]


def _cola_seconds(model: COLA, graph: Graph) -> float:
    settings = model.settings
    steps = settings.steps
    if settings.epochs:
        pool = min(len(graph), settings.pool)
        steps = settings.epochs * math.ceil(pool / (settings.tasks * settings.ways))
    seconds = steps * _SECONDS_A_STEP
    seconds += len(graph) * _SECONDS_A_NODE + graph.adjacency.nnz * _SECONDS_AN_EDGE
    if graph.attributes.columns("text"):
        seconds += _SECONDS_FOR_THE_SENTENCE_MODEL + len(graph) * _SECONDS_A_TEXT
    return seconds


def _rahnet_seconds(model: RAHNet, graphs: Graphs) -> float:
    settings = model.settings
    steps = settings.retriever_steps + settings.members * settings.steps + settings.classifier_steps
    steps += RAHNet("graphsage").settings.steps  # the plain model that the app compares it with
    return steps * _SECONDS_A_STEP + len(graphs) * _SECONDS_A_GRAPH
