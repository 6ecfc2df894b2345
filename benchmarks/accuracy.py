"""The tables of docs/results.md: `python -m benchmarks.accuracy PART... [--only NAME...]`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import engine
from benchmarks.graphs import class_count, load
from benchmarks.tables import Options, Row, run_parts
from engine import COLA, Graph, Labeler
from engine.api.replay import accuracy
from engine.compare.nodes import EVERY_CLASS
from engine.labelling.episodes import draw_from_every_class, score_episodes
from engine.numerics import metrics

_WAYS = {"Cora": 2, "CiteSeer": 2, "Computers": 2, "CS": 5}
_RIDGES = ["ridge-32", "ridge-64", "smoothed-ridge-32", "smoothed-ridge-64"]
_PLAIN = [*_RIDGES, "degree-trees", "feature-trees"]
_DRAWS = {5: 30, 20: 15, 100: 4}  # by labels a class; one draw of five may be ten points off
_OTHER = [
    *("Wisconsin", "LastFM", "Cora text", "BlogCatalog", "Facebook"),
    *("planted, random edges", "planted, noise features"),
    *("planted, neighbours differ", "planted, both weak"),
]
_UNLIKE = [
    *("USA airports", "Twitch DE", "Chameleon", "Minesweeper", "Transfers", "Cora"),
    *("Tolokers", "Breast cancer", "Wine"),
]
_STARTS = 20


def labelers(graph: Graph, seed: int) -> dict[str, Labeler]:
    """The labeler of `graph` with a model of that `seed`, and without."""
    return {"COLA": Labeler(graph, COLA(seed=seed).fit(graph)), "training-free": Labeler(graph)}


def nodes(options: Options) -> Iterator[Row]:
    """The COLA paper's graphs and tasks."""
    for name in options.among(_WAYS):
        graph, ways = load(name), _WAYS[name]
        tasks = {
            "1-shot": (ways, 1),
            "5-shot": (ways, 5),
            "all classes, 5-shot": (class_count(graph), 5),
        }
        for seed in options.seeds:
            for method, labeler in labelers(graph, seed).items():
                row: Row = {"data": f"{name}, {ways}-way", "method": method}
                for title, (n_way, k_shot) in tasks.items():
                    n_tasks = 1000 if n_way == ways else 300
                    scores = engine.evaluate_nodes(labeler, n_way, k_shot, 20, n_tasks, seed=seed)
                    row[title] = scores.mean
                for shots in (1, 5, 20):
                    error = _calibration_error(labeler, shots, seed)
                    row[f"calibration error × 100, {shots}"] = 100 * error
                yield row


def _calibration_error(labeler: Labeler, shots: int, seed: int) -> float:
    graph = labeler.graph
    seeds = range(10 * seed, 10 * seed + 10)
    tasks = [engine.draw_task(graph, class_count(graph), shots, each) for each in seeds]
    table = pd.concat(map(labeler.predict, tasks))
    table = table[(table["source"] == "predicted") & table["id"].isin(graph.labels)]
    right = table["label"] == table["id"].map(graph.labels)
    return metrics.calibration_error(table["confidence"].to_numpy(), right.to_numpy())


def other_graphs(options: Options) -> Iterator[Row]:
    """All classes at 5 shots, beside ridge regression."""
    for name in options.among(_OTHER):
        for seed in options.seeds:
            graph = load(name, seed)
            methods = ["cola", "training-free", "ridge-32", "smoothed-ridge-32"]
            table = engine.benchmark(
                graph, methods, runs=1, seed=seed, n_way=class_count(graph), n_tasks=300
            ).table
            yield {"data": name} | dict(zip(table["method"], table["accuracy"]))


def plain_methods(options: Options) -> Iterator[Row]:
    """Balanced accuracy as labels grow, beside the best plain method of each cell."""
    for name in options.among(_UNLIKE):
        graph = load(name)
        for shots, draws in _DRAWS.items():
            table = engine.benchmark(
                graph,
                ["cola", "training-free", *_PLAIN],
                protocol=EVERY_CLASS,
                k_shot=shots,
                n_tasks=draws,
                runs=len(options.seeds),
                seed=options.seeds[0],
            ).table.set_index("method")
            plain = table.loc[_PLAIN, "accuracy"]
            yield {
                "data": name,
                "labels a class": str(shots),
                "COLA": table.loc["cola", "accuracy"],
                "its mean confidence": table.loc["cola", "mean confidence"],
                "training-free": table.loc["training-free", "accuracy"],
                "best plain": plain.max(),
                "which": plain.idxmax(),
            }


def text(options: Options) -> Iterator[Row]:
    """Balanced accuracy and mean confidence with the class names known, and without them."""
    for name in options.among(["arXiv 2023", "Banking77", "Cora text"]):
        graph = load(name)
        classes = list(set(graph.labels.values()))
        both = labelers(graph, options.seeds[0])
        setups = {
            "sentence model, with names": (both["COLA"], classes),
            "sentence model": (both["COLA"], None),
            "word counts, with names": (both["training-free"], classes),
        }
        for setup, (labeler, names) in setups.items():
            for seed in options.seeds:
                row: Row = {"data": name, "reads": setup}
                for shots in (0, 1, 5) if names else (1, 5):
                    scores = _named_scores(labeler, names, shots, seed)
                    row[f"{shots} labels"], row[f"confidence at {shots}"] = scores
                yield row


def _named_scores(labeler: Labeler, names: list[str] | None, shots: int, seed: int) -> np.ndarray:
    ids, truth = np.array(labeler.graph.ids), labeler.graph.labels
    episodes = draw_from_every_class(labeler.graph, max(1, shots), 300, 3 if shots else 1, seed)
    scores = []
    for support, query in zip(episodes.support, episodes.query):
        labels = {node: truth[node] for node in ids[support[:, :shots].ravel()]}
        table = labeler.predict(labels, names).iloc[query.ravel()]
        scores.append(
            [(table["label"] == table["id"].map(truth)).mean(), table["confidence"].mean()]
        )
    return 100 * np.mean(scores, axis=0)


def suggested(options: Options) -> Iterator[Row]:
    """The real workflow: a random first label, and then the queue, a class's worth at a time."""
    for name in options.among([*_WAYS, "Facebook", "LastFM", "BlogCatalog", "Twitch DE"]):
        graph = load(name)
        both = labelers(graph, options.seeds[0])
        random, classes = np.random.default_rng(options.seeds[0]), class_count(graph)
        for first in random.choice(list(graph.labels), _STARTS, replace=False):
            row: Row = {"data": name}
            asked = [str(first)]
            for shots in range(1, 6):
                # Training does not change the suggestions, so one queue serves both.
                wanted = shots * classes - len(asked)
                asked += both["COLA"].suggest(_answers(graph, asked), wanted, skip=asked)
                if shots in (2, 5):
                    labels = _answers(graph, asked)
                    for method, labeler in both.items():
                        row[f"{method}, {shots} a class"] = accuracy(labeler, labels)
                    picks = random.choice(list(graph.labels), len(labels), replace=False)
                    at_random = accuracy(both["COLA"], _answers(graph, picks.tolist()))
                    row[f"COLA, {shots} a class at random"] = at_random
            yield row


def _answers(graph: Graph, ids: list[str]) -> dict[str, str]:
    return {node: graph.labels[node] for node in ids if node in graph.labels}


def views(options: Options) -> Iterator[Row]:
    """The points of balanced accuracy that leaving out each view loses, at 5 and 20 labels."""
    names = ["Cora", "BlogCatalog", "LastFM", "USA airports", "Twitch DE", "Minesweeper"]
    for name in options.among([*names, "Transfers", "Banking77"]):
        graph, seed = load(name), options.seeds[0]
        model = COLA(seed=seed).fit(graph)
        tasks = [draw_from_every_class(graph, shots, 100, 8, seed) for shots in (5, 20)]
        whole = Labeler(graph, model)
        learned = [view for view in whole.views.widths if view.startswith("learned")]
        changes: dict[str, Row] = {
            view: {
                "without_views": [view, *(each for each in learned if each == f"learned {view}")]
            }
            for view in whole.views.untrained.widths
        }
        changes |= {"COLA's views": {"without_views": learned}, "trees": {"trees": 0}}
        without = {view: Labeler(graph, model, **change) for view, change in changes.items()}
        scores = {
            view: np.mean([score_episodes(graph, each, labeler.solve(each)).mean for each in tasks])
            for view, labeler in ({"nothing": whole} | without).items()
        }
        for view in without:
            yield {"left out": view, name: scores["nothing"] - scores[view]}


def paper_cola(options: Options) -> Iterator[Row]:
    """The paper's recipe, at 2-way 5-shot."""
    for name in options.among(["Cora", "CiteSeer"]):
        runs, seed = len(options.seeds), options.seeds[0]
        table = engine.benchmark(name, "cola-paper", runs=runs, seed=seed, n_tasks=1000).table
        yield {"data": name, "2-way 5-shot": table["accuracy"][0]}


if __name__ == "__main__":
    run_parts([nodes, other_graphs, plain_methods, text, suggested, views, paper_cola], __doc__)
