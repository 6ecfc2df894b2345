"""The labeler of a graph: its nodes' views, handed to the labeler of views."""

from collections.abc import Mapping
from typing import Any, Self

from torch import Tensor

from engine.core.errors import InputError, listing
from engine.data.graph import Graph
from engine.fewshot.cola import COLA
from engine.fewshot.views import node_views
from engine.fewshot.views.settings import NodeLabelerSettings
from engine.labelling.labeler import ViewLabeler
from engine.labelling.support import Items
from engine.labelling.views import Views
from engine.loading.load import load_graph
from engine.training.devices import Device, pick_device
from engine.training.progress import Steps, finish


class Labeler(ViewLabeler):
    """Classifies a graph's nodes from the labels passed to each call, never from `graph.labels`.

    The work that no label affects is done here, once, so that each call afterwards is quick.

    Args:
        graph: A `Graph`, or anything that `load_graph` takes.
        model: A trained COLA model. Without one, this is the training-free method.
        device: Where the views are made: "cpu" or "cuda". `None` is the model's device, and
            without a model picks CUDA if there is one.
        **settings: Changes to the labeler's settings. docs/settings.md lists them.

    Example:
        labeler = engine.Labeler(graph, engine.COLA().fit(graph))
        table = labeler.predict({"0": "zero", "1": "one"})
    """

    def __init__(
        self, graph: Graph, model: COLA | None = None, device: Device = None, **settings: Any
    ) -> None:
        if model is not None and not isinstance(model, COLA):
            raise InputError(
                f"A {type(model).__name__} model cannot label nodes. Give a COLA model, or none."
            )
        checked = NodeLabelerSettings.checked(settings)
        graph = load_graph(graph)
        if device is None and model is not None:
            device = model.device

        if model is not None and model.settings.classifier == "logistic":
            if settings:
                raise InputError(
                    f"This model's recipe classifies its embedding alone, so {listing(settings)} "
                    "cannot apply. Leave that out, or train with classifier: blend."
                )
            views = Views.of_embedding(model.embed(graph, device))
        else:
            views = finish(node_views(graph, model, checked, pick_device(device)))
        self._take(graph, model, views, checked)

    @classmethod
    def from_views(cls, graph: Graph, views: Views, model: COLA | None = None) -> Self:
        """A labeler of `graph`, on `views` that were made elsewhere with `model` or without."""
        labeler = cls.__new__(cls)
        labeler._take(graph, model, views, NodeLabelerSettings())
        return labeler

    def embeddings(self) -> Tensor:
        """[nodes, d]: the model's embedding, or without a model, the most trusted view.

        Example:
            engine.export_embeddings(graph, labeler.embeddings(), "vectors.csv")
        """
        if self.model:
            return self.model.embed(self.graph)
        return self.views[self.views.most_trusted]

    def _take(
        self, graph: Graph, model: COLA | None, views: Views, settings: NodeLabelerSettings
    ) -> None:
        super().__init__(Items(graph.index, graph.name, "node"), views, settings)
        self.graph = graph
        self.model = model


def labeler_steps(graph: Graph, model: COLA | None = None, device: Device = None) -> Steps[Labeler]:
    """`Labeler(graph, model, device)`, with progress while any text that is new is read."""
    if model is None or model.settings.classifier == "logistic":
        return Labeler(graph, model, device)
    chosen = pick_device(device or model.device)
    views = yield from node_views(graph, model, NodeLabelerSettings(), chosen)
    return Labeler.from_views(graph, views, model)


def split_settings(changes: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """One mapping of `changes` as those for the model and those for the labeler."""
    own = NodeLabelerSettings.model_fields
    for_model = {name: value for name, value in changes.items() if name not in own}
    for_labeler = {name: value for name, value in changes.items() if name in own}
    return for_model, for_labeler
