"""The tables of docs/rahnet-results.md: `python -m benchmarks.collections PART...`."""

import argparse
import dataclasses
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

import engine
from benchmarks.graphs import SAMPLES, WIDE
from benchmarks.planted import planted_graphs
from benchmarks.tables import Row, print_table
from engine.longtail.batch import Encoded
from engine.longtail.retrieval import pretraining, subgraphs
from engine.longtail.retrieval.isonet import StructureRetriever
from engine.numerics import metrics
from engine.training.progress import finish

_RIVALS = ["rahnet", "forest", "subtree-kernel"]
_LABELS_A_CLASS = 3
_MOST_SCORED = 600
_HELD_OUT_QUERY = 4  # every fourth


@dataclass(frozen=True)
class Task:
    """A collection, with the long tail to simulate or the column that holds its class."""

    source: str | Path
    imbalance: float | None = None
    column: str | None = None

    def __str__(self) -> str:
        details = [self.column, self.imbalance and f"IF {self.imbalance}"]
        return ", ".join([Path(self.source).stem, *filter(None, details)])  # type: ignore[list-item]

    @property
    def graphs(self) -> engine.Graphs:
        """Its data, which is read once."""
        return _load(self.source, self.column)


@cache
def _load(source: str | Path, column: str | None) -> engine.Graphs:
    return engine.load_graphs(source, label_column=column)


_IMBALANCES = {
    "Letter-high": (25, 50),
    "Letter-low": (25, 50),
    "ENZYMES": (15, 30),
    "Synthie": (15, 30),
    "COIL-DEL": (10, 20),
}
CELLS = [Task(name, each) for name, pair in _IMBALANCES.items() for each in pair]
OTHERS = [
    *(Task(WIDE / f"{name}.zip", 10) for name in ("COIL-RAG", "IMDB-MULTI", "BZR")),
    Task("MUTAG"),
    Task(SAMPLES / "MSRC_21.zip"),
    Task(SAMPLES / "Fingerprint.zip"),
]
MOLECULES = [
    Task(WIDE / "bbbp.csv"),
    Task(WIDE / "clintox.csv", column="CT_TOX"),
    Task(WIDE / "tox21.csv", column="NR-AhR"),
    Task(WIDE / "tox21.csv", column="SR-MMP"),
]
HARSHER = CELLS[1::2]


def compare(task: Task, seed: int) -> list[Row]:
    """RAHNet beside the forest and the subtree kernel, by balanced accuracy."""
    table = _benchmark(task, seed, methods=_RIVALS)
    parts = ["networks alone", "without the vote", "without the profiles"]
    own = table.loc["rahnet", [*parts, "matches of the right class"]]
    return [table["accuracy"].to_dict() | own.to_dict()]


def rank(task: Task, seed: int) -> list[Row]:
    """The same methods by AUC and average precision."""
    table = _benchmark(task, seed, methods=_RIVALS)
    measures = {"AUC": "AUC", "AP": "average precision"}
    return [
        {
            f"{method}, {short}": table.loc[method, measure]
            for short, measure in measures.items()
            for method in _RIVALS
        }
    ]


def ablate(task: Task, seed: int) -> list[Row]:
    """The default recipe with one network, less each of the paper's three parts."""
    table = _benchmark(task, seed, study="rahnet-default-parts")
    measures = [name for name in ("accuracy", "few-shot", "networks alone") if name in table]
    return [{"measure": measure} | table[measure].to_dict() for measure in measures]


def label(task: Task, seed: int) -> list[Row]:
    """The labeler beside RAHNet, from the same few random labels, on other graphs."""
    graphs = task.graphs
    shuffled = pd.Series(graphs.labels).sample(frac=1, random_state=seed)
    labels = shuffled.groupby(shuffled).head(_LABELS_A_CLASS).to_dict()
    truth = shuffled.drop(list(labels)).head(_MOST_SCORED)

    def balanced_accuracy(table: pd.DataFrame) -> float:
        is_right = table.set_index("id")["label"][truth.index] == truth
        return 100 * is_right.groupby(truth).mean().mean()

    labeler = _labeler(task.source, task.column)
    seconds, table = _cpu_time(lambda: labeler.predict(labels))
    model = engine.RAHNet(seed=seed).fit(dataclasses.replace(graphs, labels=labels))
    scored = graphs.take(pd.Index(graphs.ids).get_indexer(truth.index))
    scores = {
        "labeler": balanced_accuracy(table),
        "rahnet": balanced_accuracy(model.predict(scored)),
    }
    return [scores | {"a click, CPU ms": 1000 * seconds}]


@cache
def _labeler(source: str | Path, column: str | None) -> engine.Labeler:
    return engine.Labeler(_load(source, column))


def rates(task: Task, seed: int) -> list[Row]:
    """The mean probability of the rarer class beside its share of the test set, and novelty."""
    train, val, test = engine.split(task.graphs, seed)
    answers = engine.RAHNet(seed=seed).fit(train, val).answer(test)
    rare = answers.classes[1]
    is_rare = test.targets([rare]) == 0
    at_rates = answers.probabilities("training")[rare].to_numpy()
    shares = {
        "true share": is_rare.mean(),
        "at training rates": at_rates.mean(),
        "if classes were equally common": answers.probabilities()[rare].mean(),
        "calibration error at training rates": metrics.calibration_error(at_rates, is_rare),
        "flagged as unfamiliar": (answers.table()["warning"] != "").mean(),
    }
    return [{name: 100 * share for name, share in shares.items()}]


def time_training(task: Task, seed: int) -> list[Row]:
    """From a loaded collection to a trained model. Run one seed, as descriptors are remembered."""
    if task.source == "planted":
        small = planted_graphs([500, 100], nodes=20, neighbours=3, seed=seed)
        giant = planted_graphs([1], nodes=20_000, neighbours=3, seed=seed)
        sets = {"600 small graphs": small, "and one of 20,000 nodes": small + giant}
        trains = {name: engine.load_graphs(items) for name, items in sets.items()}
    else:
        train = engine.split(task.graphs, seed)[0]
        trains = {f"{len(train):,} graphs": train}
    rows = []
    for name, train in trains.items():
        start = time.perf_counter()
        seconds, _ = _cpu_time(lambda: engine.RAHNet(seed=seed).fit(train))  # noqa: B023
        rows.append(
            {"measure": name, "seconds": time.perf_counter() - start, "CPU seconds": seconds}
        )
    return rows


def match_subgraphs(task: Task, seed: int) -> list[Row]:
    """The paper's retriever on held-out queries, none of them isomorphic to a training query."""
    structure = Encoded.of(task.graphs, np.zeros((len(task.graphs.nodes), 0), np.float32))
    data = finish(subgraphs.matching_set(structure, np.random.default_rng(seed)))
    is_held_out = np.arange(1, len(data.queries) + 1) % _HELD_OUT_QUERY == 0
    train, test = (
        subgraphs.MatchingSet([data.queries[row] for row in rows], data.corpus, data.matches[rows])
        for rows in (np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out))
    )
    torch.manual_seed(seed)
    paper = engine.RAHNet("paper").settings
    retriever = StructureRetriever(paper.aligned_edges)
    finish(pretraining.pretrain(retriever, train, paper.retriever_steps))
    rankers = {"mean average precision": retriever, "of a random ranking": None}
    return [
        {
            name: 100 * pretraining.mean_average_precision(each, test)
            for name, each in rankers.items()
        }
    ]


def _benchmark(task: Task, seed: int, **options: Any) -> pd.DataFrame:
    results = engine.benchmark(task.graphs, imbalance=task.imbalance, runs=1, seed=seed, **options)
    failures = results.table.query("note != ''")
    if len(failures):
        raise RuntimeError(failures[["method", "note"]].to_string())
    return results.table.set_index("method")


def _cpu_time(work: Callable[[], object]) -> tuple[float, object]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


_LABELLED = [Task(task.source, column=task.column) for task in [*HARSHER, *OTHERS, MOLECULES[0]]]
PARTS: dict[str, tuple[Callable[[Task, int], list[Row]], list[Task]]] = {
    "cells": (compare, CELLS),
    "others": (compare, OTHERS),
    "molecules": (rank, MOLECULES),
    "rates": (rates, MOLECULES),
    "ablation": (ablate, [*HARSHER, *OTHERS, *MOLECULES[:2]]),
    "labelling": (label, _LABELLED),
    "speed": (time_training, [Task(WIDE / "BZR.zip"), MOLECULES[0], Task("planted")]),
    "retriever": (match_subgraphs, [Task("MUTAG")]),
}


def summary(rows: list[Row]) -> pd.DataFrame:
    """The means over seeds of `rows`, and after them the means over the data."""
    table = pd.DataFrame(rows).drop(columns="seed")
    measure = ["measure"] if "measure" in table else []
    means = table.groupby([*measure, "data"], sort=False).mean().astype(float).reset_index()
    numbers = means.drop(columns="data")
    overall = (
        numbers.groupby(measure).mean().reset_index() if measure else numbers.mean().to_frame().T
    )
    return pd.concat([means, overall.assign(data="Mean")], ignore_index=True)


def paired_changes(rows: list[Row]) -> pd.DataFrame:
    """Each variant of an ablation less the first, over all runs, with its 95% interval."""
    table = pd.DataFrame(rows).set_index(["measure", "data", "seed"])
    changes = table.iloc[:, 1:].sub(table.iloc[:, 0], axis=0).groupby("measure", sort=False)
    cells = changes.agg(lambda runs: f"{runs.mean():+.1f} ± {metrics.interval(runs):.1f}")
    return cells.assign(runs=changes.size()).reset_index()


def main() -> None:
    """Print the tables of the parts named on the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=list(PARTS))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME")
    arguments = parser.parse_args()
    for name in arguments.parts:
        measure, tasks = PARTS[name]
        rows = [
            {"data": str(task), "seed": seed} | row
            for task in tasks
            if not arguments.only or str(task) in arguments.only
            for seed in arguments.seeds
            for row in measure(task, seed)
        ]
        print_table(f"{name}, seeds {arguments.seeds}", summary(rows))
        if measure is ablate:
            print_table("Changes from the whole recipe", paired_changes(rows))


if __name__ == "__main__":
    main()
