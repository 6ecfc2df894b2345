"""RAHNet: Retrieval Augmented Hybrid Network for Long-tailed Graph Classification (Mao et al. 2023)."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from engine.core import limits
from engine.core.errors import InputError
from engine.data.collection import Graphs
from engine.features.pipeline import Features
from engine.loading.load import load_graphs
from engine.longtail import fusion
from engine.longtail.batch import Encoded
from engine.longtail.corpus import Corpus, Matches, Pretrained
from engine.longtail.network import Network
from engine.longtail.settings import RECIPES, RahnetSettings
from engine.longtail.splits import require_classes
from engine.longtail.training import TrainingSet, embed, train_classifier, train_encoder
from engine.store import checkpoint
from engine.store.model import Model
from engine.training.devices import pick_device
from engine.training.progress import Progress, Steps, finish, in_turn
from engine.training.seeding import seeded

_ENSEMBLE_UP_TO = (
    2_000  # training graphs; with more, averaging networks gains little and costs minutes
)
_GPU_LOCK = (
    threading.RLock()
)  # a model moves to the GPU to work, so two threads must not share the trip


class Parts(nn.Module):
    """Everything trained: the networks, the corpus with its retriever, and how their answers are fused."""

    def __init__(
        self, graphs: Encoded, ids: list[str], y: Tensor, classes: int, settings: RahnetSettings
    ) -> None:
        super().__init__()
        shape = (graphs.x.shape[1], graphs.edge_x.shape[1], classes, settings)
        self.members = nn.ModuleList(Network(*shape) for _ in range(settings.members))
        self.corpus = Corpus(graphs, ids, y, settings) if settings.retrieved else None
        self.votes = settings.vote and self.corpus is not None
        self.weights = nn.Buffer(self.prior())

    def prior(self) -> Tensor:
        return torch.tensor(fusion.PRIOR if self.votes else (1.0, 0.0))

    def networks(self) -> list[Network]:
        return list(self.members)  # type: ignore[arg-type]

    @torch.no_grad()
    def evidence(self, graphs: Encoded, ids: list[str], retrieval: bool = True) -> Tensor:
        """The log-probabilities [graphs, classes, 2] that the networks and the retrieved graphs give."""
        device = self.weights.device
        own = (
            torch.stack([net.classify(embed(net, graphs, device)) for net in self.networks()])
            .mean(0)
            .log_softmax(1)
        )
        voted = torch.zeros_like(own)
        if self.corpus and self.votes and retrieval:
            matches = self.corpus.find(graphs, ids, self.corpus.settings.retrieved)
            voted = fusion.log_votes(
                voted.scatter_add(1, self.corpus.y[matches.rows], matches.votes)
            )
        return torch.stack([own, voted], dim=2)

    def rest(self) -> None:
        if self.corpus:
            self.corpus.rest()
        self.cpu()


class RAHNet(Model[RahnetSettings]):
    """A graph classifier that does not neglect rare classes. Its methods take what `load_graphs` does."""

    settings_type = RahnetSettings
    recipes = RECIPES
    task = "long-tailed graph classification"
    class_sizes: dict[str, int]  # in training, from head to tail
    experiment: dict[str, Any]  # the split that it was scored on, if any

    @property
    def classes(self) -> list[str]:
        self._trained()
        return list(self.class_sizes)

    def fit(self, train: Graphs, val: Graphs | None = None) -> Self:
        """Train on the labelled graphs of `train`. `val` goes only to `calibrate`."""
        return finish(self.fit_steps(train, val))

    def fit_steps(
        self, train: Graphs, val: Graphs | None = None, pretrained: Pretrained | None = None
    ) -> Steps[Self]:
        """`fit`, as progress records. Stopped early, it leaves the model as it was.

        Runs on the same graphs with the same seed may share a `pretrained` dict, and so one pre-training.
        """
        device = pick_device(self.device)
        return seeded(
            self._train(load_graphs(train).labelled(), val, device, pretrained), self.seed, device
        )

    def _train(
        self, train: Graphs, val: Graphs | None, device: torch.device, pretrained: Pretrained | None
    ) -> Steps[Self]:
        s, classes = self._settings_for(None), require_classes(train)
        if len(train) > _ENSEMBLE_UP_TO:
            s = s.changed({"members": 1})
        features = {"nodes": Features("standard"), "edges": Features("standard")}
        x, edge_x = (
            features["nodes"].fit_transform(train.nodes),
            features["edges"].fit_transform(train.edge_attributes),
        )
        graphs = Encoded.of(train, x, edge_x)
        y = torch.from_numpy(train.targets(classes)).to(device)
        parts = Parts(graphs, train.ids, y, len(classes), s).to(device)
        matches = (
            (
                yield from parts.corpus.learn(self.seed, {} if pretrained is None else pretrained)
            ).rows
            if parts.corpus
            else None
        )
        continuous = torch.from_numpy(~np.isin(graphs.x, (0, 1)).all(0)).float().to(device)
        data = TrainingSet(graphs, y, continuous, matches)
        yield from in_turn(
            [train_encoder(net, data, s, "Stage one: the encoder") for net in parts.networks()]
        )
        if s.classifier_steps:
            yield from in_turn(
                [
                    train_classifier(net, data, s, "Stage two: the classifier")
                    for net in parts.networks()
                ]
            )
        parts.rest()
        self.network, self.features, self.class_sizes = parts.eval(), features, train.class_sizes()
        self.settings, self.trained_on, self.scores = s, repr(train), {}
        self.experiment = {}
        return self if val is None else self.calibrate(val)

    def calibrate(self, val: Graphs) -> Self:
        """Set how far the networks and the vote are trusted, from labelled graphs that were not trained on."""
        val = load_graphs(val)
        val = val.take(np.flatnonzero(val.targets(self.classes) >= 0))
        if len(val):
            with self.working(val) as (parts, encoded):
                evidence, y = (
                    parts.evidence(encoded, val.ids).cpu(),
                    torch.from_numpy(val.targets(self.classes)),
                )
                parts.weights.copy_(fusion.fit_weights(evidence, y, parts.prior()))
        return self

    @contextmanager
    def working(self, graphs: Graphs) -> Iterator[tuple[Parts, Encoded]]:
        """The trained parts on the model's device, and `graphs` as they expect them."""
        parts, device = self._trained(), pick_device(self.device)
        if not len(graphs):
            raise InputError(
                f"There are no graphs in this part of {graphs.name}. Give at least one."
            )
        encoded = _encode(self.features, graphs)
        if device.type == "cpu":
            yield parts, encoded
            return
        with _GPU_LOCK:
            try:
                yield parts.to(device), encoded
            finally:
                parts.rest()

    def predict_proba(self, graphs: Graphs, retrieval: bool = True) -> pd.DataFrame:
        """A row a graph, indexed by id, and a column a class. Without `retrieval`, matches do not vote."""
        graphs = load_graphs(graphs)
        with self.working(graphs) as (parts, encoded):
            chances = (
                (parts.evidence(encoded, graphs.ids, retrieval) @ parts.weights).double().softmax(1)
            )
        return pd.DataFrame(
            chances.cpu().numpy(), index=pd.Index(graphs.ids, name="id"), columns=self.classes
        )

    def predict(self, graphs: Graphs, retrieval: bool = True) -> pd.DataFrame:
        """`id`, `label` and `confidence`, in graph order."""
        chances = self.predict_proba(graphs, retrieval)
        return pd.DataFrame(
            {"label": chances.idxmax(axis=1), "confidence": chances.max(axis=1)}
        ).reset_index()

    def predict_steps(self, graphs: Graphs) -> Steps[pd.DataFrame]:
        """`predict`, as progress records."""
        tables = []
        for rows in np.array_split(np.arange(len(graphs)), len(graphs) // 1000 + 1):
            tables.append(self.predict(graphs.take(rows)))
            yield Progress("Classifying graphs", int(rows[-1]) + 1, len(graphs))
        return pd.concat(tables, ignore_index=True)

    def embed(self, graphs: Graphs) -> Tensor:
        """A row a graph, from the first network."""
        with self.working(load_graphs(graphs)) as (parts, encoded):
            return embed(parts.networks()[0], encoded, parts.weights.device).cpu()

    def weight_norms(self) -> tuple[np.ndarray, np.ndarray]:
        """The length of each class's weights in the first network, before and after stage two."""
        network = self._trained().networks()[0]
        return network.first_norms.numpy(), network.classifier.weight.detach().norm(dim=1).numpy()

    def matches(self, graphs: Graphs, count: int) -> tuple[Corpus, Matches]:
        with self.working(graphs) as (parts, encoded):
            if parts.corpus is None:
                raise InputError(
                    "This model was trained without retrieval. Train one with 'retrieved' above 0."
                )
            found = parts.corpus.find(encoded, graphs.ids, count)
        return parts.corpus, Matches(found.rows.cpu(), found.distances.cpu(), found.votes.cpu())

    def retrieve(self, graphs: Graphs, count: int = 5) -> pd.DataFrame:
        """The graphs behind each answer, nearest first: `id`, `rank`, `match_id`, `match_label`, `distance`."""
        limits.check_setting("count", count)
        graphs = load_graphs(graphs)
        corpus, found = self.matches(graphs, max(count, self.settings.retrieved))
        rows = found.rows[:, :count]
        return pd.DataFrame(
            {
                "id": np.repeat(graphs.ids, rows.shape[1]),
                "rank": np.tile(np.arange(1, rows.shape[1] + 1), len(graphs)),
                "match_id": np.array(corpus.ids)[rows.flatten().numpy()],
                "match_label": np.array(self.classes)[corpus.y[rows.flatten()].numpy()],
                "distance": found.distances[:, :count].flatten().double().numpy(),
            }
        )

    def check_fits(self, data: Graphs) -> None:
        _encode(self.features, data.take([0]))

    def _state(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        corpus = self._trained().corpus
        config = {
            "class_sizes": list(self.class_sizes.items()),
            "corpus_ids": corpus.ids if corpus else [],
            "experiment": self.experiment,
        }
        return config, {
            f"corpus.{name}": array for name, array in corpus.arrays().items()
        } if corpus else {}

    def _restore(self, config: dict[str, Any], tensors: dict[str, Tensor]) -> nn.Module:
        self.class_sizes = {str(name): int(size) for name, size in config["class_sizes"]}
        self.experiment = dict(config["experiment"])
        ids = [str(graph) for graph in config["corpus_ids"]]
        arrays = {
            name: tensor.numpy() for name, tensor in checkpoint.under("corpus", tensors).items()
        }
        empty = [np.zeros((0, self.features[part].size)) for part in ("nodes", "edges")]
        graphs = Encoded(**arrays) if arrays else Encoded(*empty, *[np.zeros(1)] * 3)
        return Parts(
            graphs,
            ids,
            torch.zeros(len(ids), dtype=torch.long),
            len(self.class_sizes),
            self.settings,
        )

    def _card_notes(self) -> str:
        sizes = list(self.class_sizes.values())
        kept = (
            "**This model contains its training graphs**, which it retrieves from."
            if self.settings.retrieved
            else ""
        )
        return f"It tells {len(sizes)} classes apart, of {sizes[0]} down to {sizes[-1]} training graphs. {kept}".strip()


def _encode(features: dict[str, Features], graphs: Graphs) -> Encoded:
    return Encoded.of(
        graphs,
        features["nodes"].transform(graphs.nodes),
        features["edges"].transform(graphs.edge_attributes),
    )
