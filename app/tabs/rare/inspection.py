"""A RAHNet model's answers on a dataset, and its scores where the classes are known."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import engine
from app.figures.theme import GREY, colour
from app.state import shared
from app.state.cache import remember
from app.state.dataset import Dataset
from engine import Graphs, InputError, RAHNet
from engine.longtail.evaluate import GraphScores
from engine.longtail.experiment import held_out

UNREADABLE = "(unreadable)"  # in place of the class of a molecule that could not be read
_MOST_GRAPHS = 3_000  # classified for the page. Downloads have them all.
_FEWEST_A_CLASS = 20  # in a sample, so that no rare class drops out of the scores


@dataclass
class Gallery:
    """Graphs to choose from.

    Attributes:
        graphs: Those that were classified.
        answers: A row for each: `id`, the predicted `label`, `confidence`, the `truth` if it is
            known, the class that it is `listed` under, and whether the model was `trained_on` it.
        total: How many there are, of which `graphs` may be a sample.
    """

    graphs: Graphs
    answers: pd.DataFrame
    total: int


@dataclass
class Inspection:
    """What the Rare classes tab shows of one model on one dataset.

    Attributes:
        name: The model's.
        galleries: "labelled" and "unlabelled", where the dataset has such graphs.
        scores: On the labelled graphs, or `None` without any.
        accuracy: The percent right among them, with each class at its size before any sampling.
        is_held_out: Whether those are the test set of the model's own split.
        untested: The classes that are too small to have a graph in that test set.
    """

    model: RAHNet
    name: str
    galleries: dict[str, Gallery]
    scores: GraphScores | None
    accuracy: float
    is_held_out: bool
    untested: list[str]

    @property
    def slots(self) -> dict[str, int]:
        """The number of each class's colour."""
        return {name: slot for slot, name in enumerate(self.model.classes)}

    def colour_of(self, name: str) -> str:
        """The colour of the class `name`, or grey."""
        return colour(self.model.classes.index(name)) if name in self.model.class_sizes else GREY

    @property
    def baseline(self) -> pd.Series | None:
        """Plain GraphSAGE's accuracy by class, only beside the test set that it was scored on."""
        by_class = self.model.experiment.get("baseline") if self.is_held_out else None
        return pd.Series(by_class, dtype=float) if by_class else None


def inspect(dataset: Dataset, folder: Path) -> Inspection:
    """Classify and score `dataset` with the model in `folder`, once for all visitors."""
    return remember(
        ("inspection", shared.pair_key(dataset, folder)),
        lambda: _inspect(engine.load_graphs(shared.data(dataset)), folder),
        lambda made: sum(shared.data_bytes(each.graphs) for each in made.galleries.values()),
    )


def _inspect(graphs: Graphs, folder: Path) -> Inspection:
    model = shared.model(folder)
    if not isinstance(model, RAHNet):
        raise InputError("That model labels nodes. Choose a RAHNet model.")
    model.check_fits(graphs)
    test = held_out(model, graphs)
    labelled = graphs.labelled() if test is None else test
    untested = [name for name in graphs.class_sizes() if name not in labelled.class_sizes()]
    galleries, scores, accuracy = {}, None, float("nan")
    sample = _sample_by_class(labelled)
    if len(sample):
        scores = engine.evaluate_graphs(model, sample)
        sizes = pd.Series(labelled.class_sizes())
        accuracy = float((scores.per_class * sizes).sum() / sizes.sum())
    if graphs.labels:
        galleries["labelled"] = _labelled_gallery(model, graphs, sample, untested, scores)
        galleries["labelled"].total = len(labelled)
    new = [row for row, graph in enumerate(graphs.ids) if graph not in graphs.labels]
    if new:
        first = graphs.take(new[:_MOST_GRAPHS])
        answers = _predict(model, first).assign(truth=None, trained_on=False)
        galleries["unlabelled"] = Gallery(first, answers.assign(listed=answers["label"]), len(new))
    return Inspection(model, folder.name, galleries, scores, accuracy, test is not None, untested)


def _predict(model: RAHNet, graphs: Graphs) -> pd.DataFrame:
    return model.predict(graphs).fillna({"label": UNREADABLE, "confidence": 0.0})


def _labelled_gallery(
    model: RAHNet, graphs: Graphs, scored: Graphs, untested: list[str], scores: GraphScores | None
) -> Gallery:
    """The graphs that were scored, then the training graphs of each class that has none."""
    trained_on = np.flatnonzero(graphs.targets(untested) >= 0) if untested else np.zeros(0, int)
    parts = [scores.predictions.assign(trained_on=False)] if scores else []
    if len(trained_on):
        parts.append(_predict(model, graphs.take(trained_on)).assign(trained_on=True))
    answers = pd.concat(parts, ignore_index=True)
    truth = answers["id"].map(graphs.labels)
    shown = graphs.take(pd.Index(graphs.ids).get_indexer(answers["id"]))
    return Gallery(shown, answers.assign(truth=truth, listed=truth), len(scored))


def _sample_by_class(graphs: Graphs) -> Graphs:
    if len(graphs) <= _MOST_GRAPHS:
        return graphs
    sizes, random = graphs.class_sizes(), np.random.default_rng(0)
    numbers, rows = graphs.targets(list(sizes)), []
    for number, size in enumerate(sizes.values()):
        count = max(_FEWEST_A_CLASS, round(size * _MOST_GRAPHS / len(graphs)))
        rows.append(random.permutation(np.flatnonzero(numbers == number))[:count])
    return graphs.take(np.sort(np.concatenate(rows)))
