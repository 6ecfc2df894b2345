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
from engine.data.molecules import smiles_of
from engine.loading.load import load_graphs
from engine.longtail import fusion, inputs
from engine.longtail.answers import NO_CORPUS, Answers, Rates, Retrieved, with_votes_of
from engine.longtail.batch import Encoded
from engine.longtail.ensemble import Ensemble
from engine.longtail.retrieval.corpus import Corpus, Pretrained
from engine.longtail.settings import RECIPES, RahnetSettings
from engine.longtail.stage_one import StageOne
from engine.longtail.training import train_ensemble
from engine.numerics.neighbours import sample_rows
from engine.store import checkpoint
from engine.store.model import Model
from engine.training.devices import pick_device
from engine.training.progress import Progress, Steps, finish
from engine.training.seeding import seeded

_GPU_LOCK = threading.RLock()  # a model moves to the GPU to work; two threads must not share a trip
_GRAPHS_A_PIECE = 1_000  # classified at a time
_MOST_CALIBRATED = 2_000


class RAHNet(Model[RahnetSettings]):
    """A graph classifier that does not neglect rare classes.

    Wherever a method takes graphs, it takes what `load_graphs` does.

    Attributes:
        class_sizes: Training graphs of each class, from head to tail.
        training_smiles: Those of the training graphs that it keeps, if they are molecules.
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
    training_smiles: list[str]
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
        """`fit(train, val)`, as progress records. Stopped early, it leaves the model as it was.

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
        settings = self._settings_for(None)
        ensemble, self.features = yield from train_ensemble(
            train, settings, self.stage_one, self.seed, device, pretrained
        )
        self.network, self.settings = ensemble, ensemble.settings
        self.class_sizes, self.trained_on = train.class_sizes(), repr(train)
        smiles = smiles_of(train) if ensemble.corpus else None
        self.training_smiles = [] if smiles is None else smiles.tolist()
        self.scores, self.experiment = {}, {}
        return self if val is None else self.calibrate(val)

    def calibrate(self, val: Graphs) -> Self:
        """Set how far each part of an answer is trusted, and return the model.

        Args:
            val: Labelled graphs that were not trained on. A few thousand of them are used.

        Example:
            model.calibrate(val)
        """
        val = load_graphs(val)
        y = val.targets(self.classes)
        rows = np.flatnonzero(y >= 0)
        rows = rows[sample_rows(len(rows), _MOST_CALIBRATED).numpy()]
        if len(rows):
            val = val.take(rows)
            with self.working(val) as (ensemble, encoded):
                scores = ensemble.evidence(encoded, val.ids, search=self.settings.vote).scores
                truth = torch.from_numpy(y[rows])
                weights = fusion.fit_weights(scores, truth, ensemble.prior_weights)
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

    def answer(self, graphs: Graphs) -> Answers:
        """Everything that the model says of `graphs`, from one search of its training graphs.

        Example:
            answers = model.answer(new)
            engine.write_table(answers.table(), "classes.csv")
            engine.write_table(answers.voters(), "matches.csv")
        """
        return finish(self.answer_steps(graphs))

    def answer_steps(self, graphs: Graphs) -> Steps[Answers]:
        """`answer(graphs)`, as progress records."""
        return self._answer(load_graphs(graphs), search=True, vote=True)

    def predict(self, graphs: Graphs, retrieval: bool = True) -> pd.DataFrame:
        """A class for each graph, chosen as if all classes were equally common.

        Args:
            graphs: What to classify.
            retrieval: Whether the retrieved graphs vote.

        Returns:
            A row a graph, in order: `id`, `label` and `confidence` (0 to 1). A molecule that could
            not be read has neither. `answer` gives more.

        Example:
            model.predict(test).head()
        """
        return self._quick_answer(graphs, retrieval).predictions()

    def predict_proba(
        self, graphs: Graphs, retrieval: bool = True, rates: Rates = "equal"
    ) -> pd.DataFrame:
        """Every class's probability: a row a graph, indexed by id, and a column a class.

        Args:
            graphs: What to classify.
            retrieval: Whether the retrieved graphs vote.
            rates: "equal" supposes that all classes are equally common, as `predict` does.
                "training" supposes that each is as common as it was in the training data.

        Example:
            model.predict_proba(test, rates="training")
        """
        return self._quick_answer(graphs, retrieval).probabilities(rates)

    def novelty(self, graphs: Graphs) -> pd.Series:
        """How unlike every training graph each of `graphs` is, by id.

        Above 1 it is stranger than 95% of the training graphs are among themselves. There it is
        flagged, and its confidence falls.

        Example:
            model.novelty(new).nlargest(10)
        """
        self._corpus()
        return self.answer(graphs).novelty()

    def retrieve(self, graphs: Graphs, count: int | None = None) -> pd.DataFrame:
        """The training graphs behind each answer, nearest first. None retrieves itself.

        Args:
            graphs: What to retrieve for.
            count: How many for each. By default, all that vote.

        Returns:
            A row a match, with the columns of `Answers.voters`.

        Example:
            model.retrieve(test, count=5)
        """
        corpus = self._corpus()
        if count is not None:
            check_arguments(count=count)
        graphs = load_graphs(graphs)
        voters = self.answer(graphs).voters()
        if count is None or count <= self.settings.retrieved:
            return voters[voters["rank"] <= (count or len(voters))].reset_index(drop=True)

        with self.working(graphs) as (ensemble, encoded):
            found = corpus.find(encoded, graphs.ids, count)
            more = Retrieved.of(found, ensemble.scales().likeness(found.distances), corpus)
        return with_votes_of(voters, more.table(graphs, self.classes))

    def embed(self, graphs: Graphs) -> Tensor:
        """[graphs, d], the first network's vector for each of `graphs`.

        Example:
            model.embed(test).shape
        """
        with self.working(load_graphs(graphs)) as (ensemble, encoded):
            return ensemble.networks[0].embed(encoded).cpu()

    def weight_norms(self) -> tuple[np.ndarray, np.ndarray]:
        """The length of each class's weights in the first network, before and after stage two."""
        network = self._trained().networks[0]
        return network.stage_one_norms.numpy(), network.weight_norms().numpy()

    def _quick_answer(self, graphs: Graphs, vote: bool) -> Answers:
        """With a search only if the probabilities depend on one."""
        search = bool((vote and self.settings.vote) or self.settings.novelty_damping)
        return finish(self._answer(load_graphs(graphs), search, vote))

    def _answer(self, graphs: Graphs, search: bool, vote: bool) -> Steps[Answers]:
        pieces = []
        for rows in np.array_split(np.arange(len(graphs)), len(graphs) // _GRAPHS_A_PIECE + 1):
            piece = graphs if len(rows) == len(graphs) else graphs.take(rows)
            with self.working(piece) as (ensemble, encoded):
                evidence = ensemble.evidence(encoded, piece.ids, search)
                pieces.append(Answers.of(piece, self.class_sizes, ensemble, evidence, vote))
            yield Progress("Classifying graphs", int(rows[-1]) + 1, len(graphs))
        return Answers.joined(graphs, pieces)

    def _corpus(self) -> Corpus:
        corpus = self._trained().corpus
        if corpus is None:
            raise InputError(NO_CORPUS)
        return corpus

    def check_fits(self, data: Graph | Graphs) -> None:
        """Raise an `InputError` with the reason, unless the model suits `data`."""
        inputs.check_fits(self.features, self.classes, data)

    def _state(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        corpus = self._trained().corpus
        config = {
            "class_sizes": list(self.class_sizes.items()),
            "corpus_ids": corpus.ids if corpus else [],
            "corpus_smiles": self.training_smiles,
            "experiment": self.experiment,
        }
        arrays = vars(corpus.graphs) if corpus else {}
        return config, {f"corpus.{name}": torch.from_numpy(array) for name, array in arrays.items()}

    def _restore(self, config: dict[str, Any], tensors: dict[str, Tensor]) -> nn.Module:
        self.class_sizes = {str(name): int(size) for name, size in config["class_sizes"]}
        self.experiment = dict(config["experiment"])
        self.training_smiles = [str(smiles) for smiles in config["corpus_smiles"]]
        ids = [str(graph) for graph in config["corpus_ids"]]
        stored = checkpoint.under("corpus", tensors)
        if stored:
            graphs = Encoded(**{name: tensor.numpy() for name, tensor in stored.items()})
        else:
            graphs = inputs.no_graphs(self.features)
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
