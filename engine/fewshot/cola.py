"""COLA: Graph Contrastive Learning Meets Graph Meta Learning (Liu et al. 2024)."""

import copy
from typing import Any, Self

import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engine.core.errors import InputError
from engine.data.graph import Graph
from engine.features import sentences
from engine.features.categories import Categories
from engine.features.pipeline import Features
from engine.features.words import Words
from engine.fewshot.encoders import Encoder
from engine.fewshot.propagation import Propagation, relative_weights
from engine.fewshot.settings import RECIPES, ColaSettings
from engine.fewshot.spectral import SPECTRAL_WIDTH, spectral_features
from engine.fewshot.training import Training, new_encoder
from engine.loading.load import load_graph
from engine.numerics.sparse import Matrix, to_device
from engine.store.card import code_span
from engine.store.model import Model
from engine.training.devices import Device, pick_device
from engine.training.progress import Steps, finish
from engine.training.seeding import seeded


class COLA(Model[ColaSettings]):
    """A node encoder that learns from tasks which it builds for itself, without labels.

    Attributes:
        sentence_model: The pretrained model that read the data's text, if one did.

    Example:
        model = engine.COLA(seed=1, steps=200).fit(graph)
        labeler = engine.Labeler(graph, model)
    """

    settings_type = ColaSettings
    recipes = RECIPES
    task = "few-shot node classification"
    sentence_model: str | None = None

    def fit(self, graph: Graph) -> Self:
        """Train, and return this model.

        Args:
            graph: A `Graph`, or anything that `load_graph` takes. Its labels are not read.

        Example:
            model = engine.COLA().fit("Digits")
        """
        return finish(self.fit_steps(graph, watch=False))

    def fit_steps(self, graph: Graph, watch: bool = True) -> Steps[Self]:
        """`fit`, as a generator of progress records. Stopped early, it leaves the model as it was.

        Args:
            graph: As for `fit`.
            watch: Whether the records of a labelled graph show the true-label ratio. That never
                affects training.

        Example:
            for record in model.fit_steps(graph):
                print(record.phase, record.step, record.metrics)
        """
        device = pick_device(self.device)
        return seeded(self._train(load_graph(graph), watch, device), self.seed, device)

    @torch.no_grad()
    def embed(self, graph: Graph, device: Device = None) -> Tensor:
        """The trained encoder's output, before the projection head.

        Args:
            graph: As for `fit`. It needs the columns that the model was trained on.
            device: Where to work, if not on the model's own device.

        Returns:
            [nodes, width], on the CPU.

        Example:
            engine.export_embeddings(graph, model.embed(graph), "vectors.csv")
        """
        graph, device = load_graph(graph), pick_device(device or self.device)
        encoder = self.encoder_on(device)
        adjacency = _adjacency(graph, self.settings)
        features = self.features["nodes"].transform(graph.attributes)
        x = encoder.inputs(to_device(or_spectral(features, adjacency, device), device))
        embedding = encoder(x, Propagation(adjacency, device)).cpu()
        return F.normalize(embedding, dim=1) if self.settings.unit_embedding else embedding

    def encoder_on(self, device: torch.device) -> Encoder:
        """A copy of the trained encoder on `device`, so that the model itself stays on the CPU."""
        return copy.deepcopy(self._trained()).to(device)

    def trained_features(self) -> Features:
        """The feature steps that were fitted in training."""
        self._trained()
        return self.features["nodes"]

    def check_fits(self, data: Any) -> None:
        """Raise an `InputError` with the reason, unless the model suits the graph `data`."""
        if not isinstance(data, Graph):
            raise InputError(
                f"A COLA model labels the nodes of one graph, and {data.name} is a collection."
            )
        self.trained_features().check_fits(data.attributes)

    def _train(self, graph: Graph, watch: bool, device: torch.device) -> Steps[Self]:
        if len(graph) < 2:
            raise InputError(f"{graph.name} has only one node. Training needs at least two.")
        settings = self._settings_for(graph.catalog_name)
        features = Features(settings.scaling)
        adjacency = _adjacency(graph, settings)
        x = or_spectral(features.fit_transform(graph.attributes), adjacency, device)
        sentence_model, notes = yield from _read_text(graph, features, settings, device)
        watched = graph.targets()[0] if watch and graph.labels else None
        encoder = yield from Training(x, adjacency, settings, device, watched).run()

        self.network = encoder
        self.settings = settings
        self.features = {"nodes": features}
        self.sentence_model = sentence_model
        self.notes = notes
        self.scores = {}
        self.trained_on = f"{graph.name}: {len(graph):,} nodes, {graph.num_edges:,} edges"
        return self

    def _state(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        return {"sentence_model": self.sentence_model}, {}

    def _restore(self, config: dict[str, Any], tensors: dict[str, Tensor]) -> nn.Module:
        self.sentence_model = sentences.model_name(config["sentence_model"])
        return new_encoder(self.features["nodes"].size or SPECTRAL_WIDTH, self.settings)

    def _card_notes(self) -> str:
        notes = ["It embeds nodes, and was trained without labels."]
        features = self.features["nodes"]
        if features.step(Words) or features.step(Categories):
            notes.append("It contains the words and category values of its data.")
        if self.sentence_model:
            notes.append(f"Its labeler reads text with {code_span(self.sentence_model)}.")
        return " ".join(notes)


def or_spectral(features: Matrix, adjacency: sp.csr_array, device: torch.device) -> Matrix:
    """`features`; or if they have no column, those that `adjacency` gives on `device`."""
    if features.shape[1]:
        return features
    return spectral_features(adjacency, device).cpu().numpy()


def _adjacency(graph: Graph, settings: ColaSettings) -> sp.csr_array:
    return relative_weights(graph.adjacency) if settings.relative_weights else graph.adjacency


def _read_text(
    graph: Graph, features: Features, settings: ColaSettings, device: torch.device
) -> Steps[tuple[str | None, list[str]]]:
    """Put the text's vectors in the cache. Returns the model that made them, and any notes."""
    name, words = sentences.model_name(settings.sentence_model), features.step(Words)
    if name is None or words is None:
        return None, []
    try:
        yield from sentences.embed_steps(words.texts(graph.attributes), name, device)
    except sentences.ModelUnavailable as error:
        return None, [sentences.fall_back(error)]
    return name, []
