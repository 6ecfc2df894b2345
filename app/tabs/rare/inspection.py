"""A RAHNet model's answers on a dataset, and its scores where the classes are known."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

import engine
from app.figures.theme import GREY, colour
from app.state import shared
from app.state.cache import remember
from app.state.dataset import Dataset
from engine import Graphs, InputError, RAHNet
from engine.data.molecules import smiles_of
from engine.longtail.answers import UNFAMILIAR, Answers
from engine.longtail.evaluate import GraphScores
from engine.longtail.experiment import held_out
from engine.longtail.splits import split_for

UNREADABLE = "(unreadable)"  # in place of the class of a molecule that could not be read
_MOST_GRAPHS = 3_000  # classified for the page. Downloads have them all.
_FEWEST_A_CLASS = 20  # in a sample, so that no rare class drops out of the scores


@dataclass
class Gallery:
    """Graphs to choose from.

    Attributes:
        graphs: Those that were classified.
        answers: A row for each: `id`, the predicted `label`, `confidence`, the `truth` if it is
            known, the class that it is `listed` under, whether it is `unfamiliar`, and whether
            the model was `trained_on` it.
        equal: Each class's probability if classes were equally common, by id.
        at_rates: The same at the classes' rates in training.
        total: How many there are, of which `graphs` may be a sample.
    """

    graphs: Graphs
    answers: pd.DataFrame
    equal: pd.DataFrame
    at_rates: pd.DataFrame
    total: int

    @classmethod
    def of(cls, answers: Answers, trained_on: set[str], total: int) -> "Gallery":
        """The graphs of `answers`, of `total`. The model has seen the ids in `trained_on`."""
        table = answers.own_table().fillna({"label": UNREADABLE, "confidence": 0.0})
        truth = [answers.graphs.labels.get(graph) for graph in answers.graphs.ids]
        table = table.assign(
            truth=pd.Series(truth, dtype=object),
            listed=[known or label for known, label in zip(truth, table["label"])],
            unfamiliar=table["warning"] == UNFAMILIAR,
            trained_on=table["id"].isin(trained_on),
        )
        equal, at_rates = answers.probabilities(), answers.probabilities("training")
        return cls(answers.graphs, table, equal, at_rates, total)


@dataclass
class Inspection:
    """What the Rare classes tab shows of one model on one dataset.

    Attributes:
        name: The model's.
        galleries: "labelled", "unlabelled" and "yours", where the dataset has such graphs.
        scores: On the labelled graphs, or `None` without any.
        accuracy: The percent right among them, with each class at its size before any sampling.
        is_held_out: Whether those are the test set of the model's own split.
        untested: The classes that are too small to have a graph in that test set.
        seen: The ids that the model was trained or calibrated on, where that is known.
    """

    model: RAHNet
    name: str
    galleries: dict[str, Gallery]
    scores: GraphScores | None
    accuracy: float
    is_held_out: bool
    untested: list[str]
    seen: set[str] | None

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

    @property
    def rare_class(self) -> str | None:
        """With two classes, the rarer one, by which graphs are ranked."""
        return self.model.classes[1] if len(self.model.classes) == 2 else None

    @property
    def molecule_column(self) -> str | None:
        """The column of SMILES, where the dataset is of molecules."""
        graphs = next(iter(self.galleries.values())).graphs
        return None if smiles_of(graphs) is None else graphs.attributes.columns("molecule")[0]


@dataclass
class _Answered:
    """Stands for a model in `evaluate_graphs`, so that its graphs are searched only once."""

    class_sizes: dict[str, int]
    probabilities: pd.DataFrame

    def predict_proba(self, graphs: Graphs) -> pd.DataFrame:
        return self.probabilities.loc[graphs.ids]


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
    own = _own_labels(model, graphs)
    if own:
        graphs = _without_own_labels(graphs, own)
    else:
        model.check_fits(graphs)
    test = None if own else held_out(model, graphs)
    labelled = graphs.labelled() if test is None else test
    untested = [name for name in graphs.class_sizes() if name not in labelled.class_sizes()]

    # A class with no test graph is shown by its training graphs.
    sample = _sample_by_class(labelled)
    in_place = [graph for graph, name in graphs.labels.items() if name in untested]
    new = [graph for graph in graphs.ids if graph not in graphs.labels and graph not in own]
    parts = {
        "labelled": (graphs, sample.ids + in_place, len(labelled)),
        "unlabelled": (graphs, new[:_MOST_GRAPHS], len(new)),
        "yours": (replace(graphs, labels=own), list(own)[:_MOST_GRAPHS], len(own)),
    }
    galleries = {
        title: Gallery.of(model.answer(_by_id(source, ids)), {*in_place, *own}, total)
        for title, (source, ids, total) in parts.items()
        if ids
    }

    scores, accuracy = None, float("nan")
    if len(sample):
        answered = _Answered(model.class_sizes, galleries["labelled"].equal)
        scores = engine.evaluate_graphs(answered, sample)
        sizes = pd.Series(labelled.class_sizes())
        accuracy = float((scores.per_class * sizes).sum() / sizes.sum())
    seen = set(own) if own else _seen_in_split(model, graphs, test)
    return Inspection(
        model, folder.name, galleries, scores, accuracy, test is not None, untested, seen
    )


def _own_labels(model: RAHNet, graphs: Graphs) -> dict[str, str]:
    """The person's labels that `model` was trained on, if they were given to these `graphs`."""
    if model.experiment.get("collection") != graphs.fingerprint():
        return {}
    return dict(model.experiment.get("own labels", {}))


def _without_own_labels(graphs: Graphs, own: dict[str, str]) -> Graphs:
    """`graphs` with only those of the file's labels that can score a model trained on `own`.

    None can if the person has classes that the file lacks, as after naming them differently.
    """
    if not set(own.values()) <= set(graphs.labels.values()):
        return replace(graphs, labels={})
    others = {graph: name for graph, name in graphs.labels.items() if graph not in own}
    return replace(graphs, labels=others)


def _seen_in_split(model: RAHNet, graphs: Graphs, test: Graphs | None) -> set[str] | None:
    """The labelled ids of the model's training and validation sets, if `test` is its own."""
    if test is None:
        return None
    train, val, _ = split_for(graphs, model.experiment["imbalance"], model.seed)
    return {*train.labels, *val.labels}


def _by_id(graphs: Graphs, ids: list[str]) -> Graphs:
    return graphs.take(pd.Index(graphs.ids).get_indexer(ids))


def _sample_by_class(graphs: Graphs) -> Graphs:
    if len(graphs) <= _MOST_GRAPHS:
        return graphs
    sizes, random = graphs.class_sizes(), np.random.default_rng(0)
    numbers, rows = graphs.targets(list(sizes)), []
    for number, size in enumerate(sizes.values()):
        count = max(_FEWEST_A_CLASS, round(size * _MOST_GRAPHS / len(graphs)))
        rows.append(random.permutation(np.flatnonzero(numbers == number))[:count])
    return graphs.take(np.sort(np.concatenate(rows)))
