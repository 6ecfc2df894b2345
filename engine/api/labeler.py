"""The labeler of nodes or of whole graphs: their views, handed to the labeler of views."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from engine.core.errors import InputError, listing
from engine.data.collection import Graphs
from engine.data.graph import Graph
from engine.data.molecules import unreadable_rows
from engine.fewshot.cola import COLA
from engine.fewshot.views import node_views
from engine.fewshot.views.settings import NodeLabelerSettings
from engine.labelling.labeler import ViewLabeler
from engine.labelling.settings import LabelerSettings
from engine.labelling.support import Items
from engine.labelling.views import Views
from engine.loading.load import load
from engine.longtail.views import graph_views
from engine.longtail.views.settings import GraphLabelerSettings
from engine.training.devices import Device, pick_device
from engine.training.progress import Steps, finish


class Labeler(ViewLabeler):
    """Classifies a graph's nodes, or a collection's graphs, from the labels passed to each call.

    It never reads `graph.labels`. The work that no label affects is done here, once, so that each
    call afterwards is quick.

    Args:
        graph: A `Graph` or `Graphs`, or anything that `load` takes.
        model: For nodes, a trained COLA model. Without one, this is the training-free method.
        device: Where the views are made: "cpu" or "cuda". `None` is the model's device, and
            without a model picks CUDA if there is one.
        **settings: Changes to the labeler's settings. docs/settings.md lists them.

    Example:
        labeler = engine.Labeler(graph, engine.COLA().fit(graph))
        table = labeler.predict({"0": "zero", "1": "one"})
    """

    def __init__(
        self, graph: Any, model: COLA | None = None, device: Device = None, **settings: Any
    ) -> None:
        data = load(graph)
        views = finish(_views(data, model, device, settings))
        self._take(data, model, views, settings)

    @classmethod
    def from_views(
        cls, graph: Graph | Graphs, views: Views, model: COLA | None = None, **settings: Any
    ) -> Self:
        """A labeler of `graph`, on `views` that were made elsewhere with `model` and `settings`."""
        labeler = cls.__new__(cls)
        labeler._take(graph, model, views, settings)
        return labeler

    def embeddings(self) -> Tensor:
        """[items, d]: the model's embedding, or without a model, the most trusted view.

        Example:
            engine.export_embeddings(graph, labeler.embeddings(), "vectors.csv")
        """
        if self.model:
            return self.model.embed(self.graph)
        return self.views[self.views.most_trusted]

    def _take(
        self, data: Graph | Graphs, model: COLA | None, views: Views, settings: Mapping[str, Any]
    ) -> None:
        super().__init__(items_of(data), views, _settings_type(data).checked(settings))
        self.graph: Any = data
        self.model = model


def labeler_steps(
    graph: Graph | Graphs, model: COLA | None = None, device: Device = None, **settings: Any
) -> Steps[Labeler]:
    """`Labeler`, with the same arguments, as progress records. New text takes time to read."""
    views = yield from _views(graph, model, device, settings)
    return Labeler.from_views(graph, views, model, **settings)


def items_of(data: Graph | Graphs) -> Items:
    """The nodes or the graphs of `data`, as things to label."""
    if isinstance(data, Graph):
        return Items(data.index, data.name, "node")
    unreadable = torch.from_numpy(np.flatnonzero(unreadable_rows(data)))
    return Items(pd.Index(data.ids, dtype="str"), data.name, "graph", unreadable)


def split_settings(changes: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """One mapping of `changes` as those for COLA and those for the labeler of its nodes."""
    own = NodeLabelerSettings.model_fields
    for_model = {name: value for name, value in changes.items() if name not in own}
    for_labeler = {name: value for name, value in changes.items() if name in own}
    return for_model, for_labeler


def _settings_type(data: Graph | Graphs) -> type[LabelerSettings]:
    return NodeLabelerSettings if isinstance(data, Graph) else GraphLabelerSettings


def _views(
    data: Graph | Graphs, model: COLA | None, device: Device, settings: Mapping[str, Any]
) -> Steps[Views]:
    if isinstance(data, Graphs):
        if model is not None:
            raise InputError(f"{data.name} is a collection, whose labeler takes no model.")
        return graph_views(data, GraphLabelerSettings.checked(settings), pick_device(device))

    if model is not None and not isinstance(model, COLA):
        raise InputError(
            f"A {type(model).__name__} model cannot label nodes. Give a COLA model, or none."
        )
    checked = NodeLabelerSettings.checked(settings)
    if model is None:
        return (yield from node_views(data, None, checked, pick_device(device)))
    if model.settings.classifier == "blend":
        return (yield from node_views(data, model, checked, pick_device(device or model.device)))
    if settings:
        raise InputError(
            f"This model's recipe classifies its embedding alone, so {listing(settings)} cannot "
            "apply. Leave that out, or train with classifier: blend."
        )
    return Views.of_embedding(model.embed(data, device))
