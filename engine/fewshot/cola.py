"""COLA: Graph Contrastive Learning Meets Graph Meta Learning (Liu et al. 2024)."""

import copy
from typing import Any, Self

import torch
from torch import Tensor, nn

from engine.core.errors import InputError
from engine.data.graph import Graph
from engine.features.pipeline import Features
from engine.fewshot.encoder import GCN, GraphInput
from engine.fewshot.settings import RECIPES, ColaSettings
from engine.fewshot.structure import STRUCTURE_WIDTH, structure_features
from engine.fewshot.training import train_encoder
from engine.loading.load import load_graph
from engine.numerics.sparse import Matrix, Sparse
from engine.store.model import Model
from engine.training.devices import pick_device
from engine.training.progress import Steps, finish
from engine.training.seeding import seeded


class COLA(Model[ColaSettings]):
    """A node encoder that learns from tasks which it builds for itself, without labels."""

    settings_type = ColaSettings
    recipes = RECIPES
    task = "few-shot node classification"

    def fit(self, graph: Graph) -> Self:
        """Train on a graph. Its labels are not read."""
        return finish(self.fit_steps(graph, watch=False))

    def fit_steps(self, graph: Graph, watch: bool = True) -> Steps[Self]:
        """`fit`, as progress records. Stopped early, it leaves the model as it was.

        With `watch`, the records of a labelled graph show the true-label ratio. It never affects training.
        """
        device = pick_device(self.device)
        return seeded(self._train(load_graph(graph), watch, device), self.seed, device)

    def _train(self, graph: Graph, watch: bool, device: torch.device) -> Steps[Self]:
        if len(graph) < 2:
            raise InputError(f"{graph.name} has only one node. Training needs at least two.")
        settings = self._settings_for(graph.catalog_name)
        features = Features(settings.scaling)
        x = or_structure(features.fit_transform(graph.attributes), graph, device)
        y = graph.targets()[0] if watch and graph.labels else None
        self.network = yield from train_encoder(x, graph.adjacency, settings, device, y)
        self.settings, self.features, self.scores = settings, {"nodes": features}, {}
        self.trained_on = f"{graph.name}: {len(graph):,} nodes, {graph.num_edges:,} edges"
        return self

    def prepare(self, graph: Graph) -> tuple[GCN, GraphInput, Tensor | Sparse]:
        """The encoder, its input, and the features before any reduction, on the model's device."""
        encoder, device = self._trained(), pick_device(self.device)
        x = or_structure(self.features["nodes"].transform(graph.attributes), graph, device)
        encoder, source = copy.deepcopy(encoder).to(device), GraphInput(x, graph.adjacency, device)
        raw = source.x
        if encoder.reduction:
            source.x = encoder.reduction(raw)
        return encoder, source, raw

    @torch.no_grad()
    def embed(self, graph: Graph) -> Tensor:
        """The trained encoder on the whole graph, before the projection head: a row a node, on the CPU."""
        encoder, source, _ = self.prepare(load_graph(graph))
        return encoder(source).cpu()

    def check_fits(self, data: Graph) -> None:
        self.prepare(data)

    def _restore(self, config: dict[str, Any], tensors: dict[str, Tensor]) -> nn.Module:
        s = self.settings
        return GCN(
            self.features["nodes"].size or STRUCTURE_WIDTH, s.widths, s.dropout, s.components
        )

    def _card_notes(self) -> str:
        steps = self.features["nodes"]
        kept = (
            " It contains the words and category values of its data."
            if {"words", "categories"} & set(steps.steps)
            else ""
        )
        return f"It embeds nodes, and was trained without labels.{kept}"


def or_structure(x: Matrix, graph: Graph, device: torch.device) -> Matrix:
    return x if x.shape[1] else structure_features(graph.adjacency, device).cpu().numpy()
