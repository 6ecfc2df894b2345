"""RAHNet, the Retrieval Augmented Hybrid Network of Mao et al. (2023)."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from engine.core.arguments import check_arguments
from engine.core.errors import InputError
from engine.data.collection import Graphs
from engine.data.graph import Graph
from engine.loading.load import load_graphs
from engine.longtail import fusion, inputs
from engine.longtail.batch import Encoded
from engine.longtail.ensemble import Ensemble
from engine.longtail.retrieval.corpus import Corpus, Matches, Pretrained
from engine.longtail.settings import RECIPES, RahnetSettings
from engine.longtail.splits import require_classes
from engine.longtail.stage_one import StageOne, TrainingSet
from engine.longtail.stage_two import train_classifier
from engine.store import checkpoint
from engine.store.model import Model
from engine.training.devices import pick_device
from engine.training.progress import Progress, Steps, finish, in_turn
from engine.training.seeding import seeded

_GPU_LOCK = threading.RLock()  # a model moves to the GPU to work; two threads must not share a trip
_GRAPHS_A_REPORT = 1_000


class RAHNet(Model[RahnetSettings]):
    """A graph classifier that does not neglect rare classes.

    Wherever a method takes graphs, it takes what `load_graphs` does.

    Attributes:
        class_sizes: Training graphs of each class, from head to tail.
        experiment: The split that it was scored on, if any.

    Example:
        train, val, test = engine.split(engine.load_graphs("Digit graphs"))
        model = engine.RAHNet().fit(train, val)
        model.predict(test)
    """

    settings_type = RahnetSettings
    recipes = RECIPES
    task = "long-tailed graph classification"
    stage_one: ClassVar[type[StageOne]] = StageOne
    class_sizes: dict[str, int]
    experiment: dict[str, Any]

    @property
    def classes(self) -> list[str]:
        """The class names, from head to tail."""
        self._trained()
        return list(self.class_sizes)

    def fit(self, train: Graphs, val: Graphs | None = None) -> Self:
        """Train, and return the model.

        Args:
            train: Its labelled graphs are learned from, and kept for retrieval.
            val: Goes only to `calibrate`.

        Example:
            model = engine.RAHNet().fit(train)
        """
        return finish(self.fit_steps(train, val))

    def fit_steps(
        self, train: Graphs, val: Graphs | None = None, pretrained: Pretrained | None = None
    ) -> Steps[Self]:
        """`fit`, as progress records. Stopped early, it leaves the model as it was.

        Runs on the same graphs with the same seed may share a `pretrained` dict, and so one
        pre-training of the structure retriever.
        """
        device = pick_device(self.device)
        shared = {} if pretrained is None else pretrained
        steps = self._train(load_graphs(train).labelled(), val, device, shared)
        return seeded(steps, self.seed, device)

    def _train(
        self, train: Graphs, val: Graphs | None, device: torch.device, pretrained: Pretrained
    ) -> Steps[Self]:
        settings, classes = self._settings_for(None), require_classes(train)
        if 0 < settings.ensemble_limit < len(train):
            settings = settings.changed({"members": 1})
        features, graphs = inputs.fit_features(train)
        y = torch.from_numpy(train.targets(classes)).to(device)
        ensemble = Ensemble(graphs, train.ids, y, len(classes), settings).to(device)

        is_flag = np.isin(graphs.x, (0, 1)).all(axis=0)
        data = TrainingSet(graphs, y, torch.from_numpy(~is_flag).float().to(device), matches=None)
        if ensemble.corpus:
            data.matches = (yield from ensemble.corpus.learn(self.seed, pretrained)).rows
        networks = ensemble.networks
        yield from in_turn([self.stage_one(each, data, settings).run() for each in networks])
        if settings.classifier_steps:
            yield from in_turn([train_classifier(each, data, settings) for each in networks])

        ensemble.rest()
        self.network, self.features, self.settings = ensemble.eval(), features, settings
        self.class_sizes, self.trained_on = train.class_sizes(), repr(train)
        self.scores, self.experiment = {}, {}
        return self if val is None else self.calibrate(val)

    def calibrate(self, val: Graphs) -> Self:
        """Set how far each part of an answer is trusted, from held-out labelled graphs `val`."""
        val = load_graphs(val)
        val = val.take(np.flatnonzero(val.targets(self.classes) >= 0))
        if len(val):
            y = torch.from_numpy(val.targets(self.classes))
            with self.working(val) as (ensemble, encoded):
                evidence = ensemble.evidence(encoded, val.ids).cpu()
                weights = fusion.fit_weights(evidence, y, ensemble.prior_weights())
                ensemble.fusion_weights.copy_(weights)
        return self

    @contextmanager
    def working(self, graphs: Graphs) -> Iterator[tuple[Ensemble, Encoded]]:
        """The ensemble on the model's device, and `graphs` as it reads them."""
        ensemble, device = self._trained(), pick_device(self.device)
        if not len(graphs):
            raise InputError(
                f"There are no graphs in this part of {graphs.name}. Give at least one."
            )
        encoded = inputs.encode(self.features, graphs)
        if device.type == "cpu":
            yield ensemble, encoded
            return
        with _GPU_LOCK:
            try:
                yield ensemble.to(device), encoded
            finally:
                ensemble.rest()

    def predict_proba(self, graphs: Graphs, retrieval: bool = True) -> pd.DataFrame:
        """A row for each of `graphs`, by id, and a column a class. See `predict`."""
        graphs = load_graphs(graphs)
        with self.working(graphs) as (ensemble, encoded):
            logits = ensemble.evidence(encoded, graphs.ids, retrieval) @ ensemble.fusion_weights
        chances = logits.double().softmax(dim=1).cpu().numpy()
        return pd.DataFrame(chances, index=pd.Index(graphs.ids, name="id"), columns=self.classes)

    def predict(self, graphs: Graphs, retrieval: bool = True) -> pd.DataFrame:
        """`id`, `label` and `confidence` for `graphs`. Without `retrieval`, matches do not vote."""
        chances = self.predict_proba(graphs, retrieval)
        table = pd.DataFrame({"label": chances.idxmax(axis=1), "confidence": chances.max(axis=1)})
        return table.reset_index()

    def predict_steps(self, graphs: Graphs) -> Steps[pd.DataFrame]:
        """`predict`, as progress records."""
        tables = []
        for rows in np.array_split(np.arange(len(graphs)), len(graphs) // _GRAPHS_A_REPORT + 1):
            tables.append(self.predict(graphs.take(rows)))
            yield Progress("Classifying graphs", int(rows[-1]) + 1, len(graphs))
        return pd.concat(tables, ignore_index=True)

    def embed(self, graphs: Graphs) -> Tensor:
        """A row for each of `graphs`, from the first network."""
        with self.working(load_graphs(graphs)) as (ensemble, encoded):
            return ensemble.networks[0].embed(encoded).cpu()

    def weight_norms(self) -> tuple[np.ndarray, np.ndarray]:
        """The length of each class's weights in the first network, before and after stage two."""
        network = self._trained().networks[0]
        return network.stage_one_norms.numpy(), network.weight_norms().numpy()

    def matches(self, graphs: Graphs, count: int) -> tuple[Corpus, Matches]:
        """The corpus, and `count` matches in it for each of `graphs`."""
        with self.working(graphs) as (ensemble, encoded):
            if ensemble.corpus is None:
                raise InputError(
                    "This model was trained without retrieval. Train one with 'retrieved' above 0."
                )
            return ensemble.corpus, ensemble.corpus.find(encoded, graphs.ids, count).cpu()

    def retrieve(self, graphs: Graphs, count: int = 5) -> pd.DataFrame:
        """The `count` training graphs behind the answer for each of `graphs`, nearest first."""
        check_arguments(count=count)
        graphs = load_graphs(graphs)
        corpus, found = self.matches(graphs, max(count, self.settings.retrieved))
        count = min(count, found.rows.shape[1])
        rows = found.rows[:, :count].flatten()
        return pd.DataFrame(
            {
                "id": np.repeat(graphs.ids, count),
                "rank": np.tile(np.arange(1, count + 1), len(graphs)),
                "match_id": np.array(corpus.ids)[rows.numpy()],
                "match_label": np.array(self.classes)[corpus.y[rows].numpy()],
                "distance": found.distances[:, :count].flatten().double().numpy(),
            }
        )

    def check_fits(self, data: Graph | Graphs) -> None:
        """Raise an `InputError` with the reason, unless the model suits `data`."""
        inputs.check_fits(self.features, self.classes, data)

    def _state(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        corpus = self._trained().corpus
        config = {
            "class_sizes": list(self.class_sizes.items()),
            "corpus_ids": corpus.ids if corpus else [],
            "experiment": self.experiment,
        }
        arrays = vars(corpus.graphs) if corpus else {}
        return config, {f"corpus.{name}": torch.from_numpy(array) for name, array in arrays.items()}

    def _restore(self, config: dict[str, Any], tensors: dict[str, Tensor]) -> nn.Module:
        self.class_sizes = {str(name): int(size) for name, size in config["class_sizes"]}
        self.experiment = dict(config["experiment"])
        ids = [str(graph) for graph in config["corpus_ids"]]
        stored = checkpoint.under("corpus", tensors)
        if stored:
            graphs = Encoded(**{name: tensor.numpy() for name, tensor in stored.items()})
        else:
            x, edge_x = (np.zeros((0, self.features[part].size)) for part in ("nodes", "edges"))
            graphs = Encoded(x, edge_x, np.zeros((2, 0)), np.zeros(1), np.zeros(1))
        y = torch.zeros(len(ids), dtype=torch.long)
        return Ensemble(graphs, ids, y, len(self.class_sizes), self.settings)

    def _card_notes(self) -> str:
        sizes = list(self.class_sizes.values())
        notes = (
            f"It tells {len(sizes)} classes apart, of {sizes[0]} to {sizes[-1]} training graphs."
        )
        if self.settings.retrieved:
            notes += " **This model contains its training graphs**, which it retrieves from."
        return notes
