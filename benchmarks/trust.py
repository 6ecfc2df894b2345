"""The tables of docs/trust.md: `python -m benchmarks.trust PART... [--only NAME...]`."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from sklearn.metrics import roc_auc_score

import engine
from benchmarks.graphs import class_count, load
from benchmarks.tables import Options, Row, run_parts
from engine import COLA, Graph, Labeler
from engine.api.replay import accuracy

_GRAPHS = ["Cora", "CiteSeer", "LastFM", "USA airports", "Twitch DE", "Transfers"]
_RUNS = 20  # for each seed
_LASSO = 200  # nodes
_QUEUE = 10  # suggestions at a time, as in the app
_GOOD_LIST = 80  # frauds in the top 100
_CLASSES_MET = 0.9


def _answers(graph: Graph, ids: list[str]) -> dict[str, str]:
    return {node: graph.labels[node] for node in ids if node in graph.labels}


def _runs(options: Options, count: int = _RUNS) -> list[int]:
    return [seed * count + run for seed in options.seeds for run in range(count)]


def spot_checks(options: Options) -> Iterator[Row]:
    """How often the intervals from 40 checks hold the truth, with 5 labels a class."""
    for name in options.among(_GRAPHS):
        graph = load(name)
        labeler = Labeler(graph)
        sizes = np.bincount(graph.targets()[0] + 1)[1:]
        true_sizes = dict(zip(graph.targets()[1], sizes))
        for run in _runs(options):
            labels = engine.draw_task(graph, class_count(graph), 5, run)
            report = labeler.assess(labels, _answers(graph, labeler.spot_check(labels, 40, run)))
            assert report.class_sizes is not None
            estimates = report.class_sizes.assign(true=true_sizes)
            yield {
                "data": name,
                "holds the accuracy, %": 100
                * (report.low <= accuracy(labeler, labels) <= report.high),
                "width": report.high - report.low,
                "holds a class's size, %": 100 * estimates.eval("low <= true <= high").mean(),
            }


def own_labels(options: Options) -> Iterator[Row]:
    """The guide from held-out labels, when they are drawn by class, suggested, or lassoed."""
    for name in options.among(_GRAPHS):
        graph = load(name)
        labeler, classes = Labeler(graph), class_count(graph)
        blend = labeler.views.blend()
        points = torch.cat(list(blend.blocks()))
        for run in _runs(options, 4):
            by_class = engine.draw_task(graph, classes, 5, run)
            first = engine.draw_task(graph, 2, 1, run)
            centre = next(iter(first))
            likeness = points @ points[graph.rows([centre])[0]]
            lasso = [graph.ids[row] for row in likeness.topk(_LASSO).indices.tolist()]
            choices = {
                "5 a class": by_class,
                "suggested": first | _answers(graph, labeler.suggest(first, 5 * classes + 10)),
                "with a lasso": dict.fromkeys(lasso, graph.labels[centre]) | by_class,
            }
            for choice, labels in choices.items():
                report, truth = labeler.assess(labels), accuracy(labeler, labels)
                yield {
                    "labels": choice,
                    "holds the accuracy, %": 100 * (report.low <= truth <= report.high),
                    "width": report.high - report.low,
                    "too high by": report.accuracy - truth,
                }


def informative(options: Options) -> Iterator[Row]:
    """How often random labels, 10 and 50, and 5 true ones a class, are called informative."""
    for name in options.among(["Cora", "Twitch DE"]):
        graph = load(name)
        labeler = Labeler(graph)
        for run in _runs(options):
            ids = np.random.default_rng(run).choice(graph.ids, 60, replace=False)
            noise = dict(zip(ids, ["rare"] * 10 + ["common"] * 50))
            true = engine.draw_task(graph, class_count(graph), 5, run)
            yield {
                "data": name,
                "random labels, %": 100 * labeler.assess(noise).informative,
                "5 true labels a class, %": 100 * labeler.assess(true).informative,
            }


def novelty(options: Options) -> Iterator[Row]:
    """Finding the nodes of two unlabelled classes, with 5 labels for each other class."""
    for name in options.among(["Cora", "CiteSeer", "Computers", "CS"]):
        graph = load(name)
        labeler = Labeler(graph, COLA(seed=options.seeds[0]).fit(graph))
        for run in _runs(options, 10):
            labels = engine.draw_task(graph, class_count(graph) - 2, 5, run)
            table = labeler.predict(labels).assign(novelty=labeler.novelty(labels).to_numpy())
            table = table[(table["source"] == "predicted") & table["id"].isin(graph.labels)]
            is_new = ~table["id"].map(graph.labels).isin(labels.values())
            yield {
                "data": name,
                "AUC": 100 * roc_auc_score(is_new, table["novelty"]),
                "confidence, labelled classes": 100 * table["confidence"][~is_new].mean(),
                "confidence, the others": 100 * table["confidence"][is_new].mean(),
            }


def ranking(options: Options) -> Iterator[Row]:
    """Frauds in the top 100 from ten known ones, and after answering the first twenty."""
    graph = load("Transfers")
    labeler = Labeler(graph, COLA(seed=options.seeds[0]).fit(graph))
    frauds = [node for node, name in graph.labels.items() if name == "fraud"]
    for run in _runs(options, 10):
        labels = _answers(graph, np.random.default_rng(run).choice(frauds, 10, False).tolist())
        top = labeler.rank(labels, "fraud")["id"][:100]
        later = labeler.rank(labels | _answers(graph, top[:20].tolist()), "fraud")["id"][:100]
        yield {
            "data": "Transfers",
            "frauds in the top 100": top.isin(frauds).sum(),
            "runs with under 80, %": 100 * (top.isin(frauds).sum() < _GOOD_LIST),
            "after 20 answers": later.isin(frauds).sum(),
        }


def discovery(options: Options) -> Iterator[Row]:
    """Labels until 90% of the classes have been met, from a random first one."""
    for name in options.among(["arXiv 2023", "Banking77"]):
        graph = load(name)
        labeler = Labeler(graph, COLA(seed=options.seeds[0]).fit(graph))
        wanted = math.ceil(_CLASSES_MET * class_count(graph))
        for run in _runs(options, 2):
            shuffled = np.random.default_rng(run).permutation(graph.ids).tolist()
            asked = shuffled[:1]
            while len(set(_answers(graph, asked).values())) < wanted:
                labels = _answers(graph, asked)
                asked += labeler.suggest(labels, max(_QUEUE, min(30, len(set(labels.values())))))
            yield {
                "data": name,
                "suggested": _labels_until(graph, asked, wanted),
                "at random": _labels_until(graph, shuffled, wanted),
            }


def _labels_until(graph: Graph, ids: list[str], classes: int) -> int:
    _, first_places = np.unique([graph.labels[node] for node in ids], return_index=True)
    return int(np.sort(first_places)[classes - 1]) + 1


if __name__ == "__main__":
    run_parts([spot_checks, own_labels, informative, novelty, ranking, discovery], __doc__)
