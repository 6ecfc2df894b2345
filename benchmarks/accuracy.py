"""The accuracy tables of docs/results.md: `python -m benchmarks.accuracy PART...`."""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from engine.compare.baselines.nodes import graph_input
from engine.fewshot.space import Smoother
from sklearn.linear_model import LogisticRegression

import engine
from benchmarks.planted import planted_graph
from benchmarks.tables import Row, print_table
from engine import COLA, Graph, Labeler, RAHNet
from engine.api.evaluate import score_episodes
from engine.api.replay import play_queue
from engine.compare.baselines.forest import Forest
from engine.labelling.episodes import Episodes, draw_episodes
from engine.longtail.batch import Encoded
from engine.longtail.retrieval import pretraining, subgraphs
from engine.longtail.retrieval.isonet import StructureRetriever
from engine.longtail.splits import split_for
from engine.numerics import metrics
from engine.numerics.components import centred, principal_axes
from engine.training.devices import CPU, pick_device
from engine.training.progress import finish

SAMPLES = Path(os.environ.get("GRAPHSHOT_SAMPLES", "samples"))
WAYS = {"Cora": 2, "CiteSeer": 2, "Computers": 2, "CS": 5}
CELLS = {
    "Letter-high": (25, 50),
    "Letter-low": (25, 50),
    "ENZYMES": (15, 30),
    "Synthie": (15, 30),
    "COIL-DEL": (10, 20),
}


def classes(graph: Graph) -> int:
    return len(set(graph.labels.values()))


def tables(name: str) -> Graph:
    return engine.load_graph(SAMPLES / f"{name}-edges.csv", SAMPLES / f"{name}-nodes.csv")


def labelers(graph: Graph, seed: int) -> dict[str, Labeler]:
    return {"COLA": Labeler(graph, COLA(seed=seed).fit(graph)), "training-free": Labeler(graph)}


def nodes(seed: int) -> Iterator[Row]:
    for name, ways in WAYS.items():
        graph = engine.load_graph(name)
        for method, labeler in labelers(graph, seed).items():
            tasks = {
                "1-shot": (ways, 1),
                "5-shot": (ways, 5),
                "all classes, 5-shot": (classes(graph), 5),
            }
            row: Row = {
                title: engine.evaluate_nodes(labeler, *task, seed=seed).mean
                for title, task in tasks.items()
            }
            row["2 suggested a class"] = list(play_queue(labeler, 2))[-1].suggested
            for shots in (1, 5, 20):
                table = pd.concat(
                    labeler.predict(engine.draw_task(graph, classes(graph), shots, 10 * seed + i))
                    for i in range(10)
                )
                table = table[(table["source"] == "predicted") & table["id"].isin(graph.labels)]
                right = table["label"] == table["id"].map(graph.labels)
                row[f"calibration error × 100, {shots}"] = 100 * metrics.calibration_error(
                    table["confidence"].to_numpy(), right.to_numpy()
                )
            yield {"data": f"{name}, {ways}-way", "method": method} | row


def ridge(graph: Graph, episodes: Episodes, smoothed: bool) -> float:
    """The plain baseline: ridge regression on 32 singular vectors of the features, as unit rows."""
    source = graph_input(graph, CPU)
    x = source.x if isinstance(source.x, torch.Tensor) else source.x @ torch.eye(source.x.shape[1])
    x = Smoother(source).page_rank(x) if smoothed else x
    axes = principal_axes(x, 96, rounds=5)[
        :, :32
    ]  # with room to spare, so that these are the exact ones
    z = F.normalize(centred(x @ axes), dim=1)
    support, query = (
        z[torch.from_numpy(rows).flatten(1)] for rows in (episodes.support, episodes.query)
    )
    y = torch.eye(episodes.support.shape[1]).repeat_interleave(episodes.support.shape[2], 0)
    weights = support.mT @ torch.linalg.solve(
        support @ support.mT + torch.eye(len(y)), y.expand(len(support), -1, -1)
    )
    return score_episodes(
        graph, episodes, (query @ weights).argmax(2).view(episodes.query.shape).numpy()
    ).mean


def other_graphs(seed: int) -> Iterator[Row]:
    graphs = {name: tables(name) for name in ("wisconsin", "lastfm", "cora-text")}
    graphs |= {
        "blogcatalog": engine.load_graph(SAMPLES / "blogcatalog.npz"),
        "Facebook": engine.load_graph("Facebook"),
    }
    planted: dict[str, dict[str, Any]] = {
        "random edges": {"homophily": 0, "signal": 3},
        "noise features": {"homophily": 0.7, "signal": 0},
        "neighbours differ": {"homophily": 0.9, "shift": 1, "signal": 1.5},
        "both weak": {"homophily": 0.4, "signal": 1.5},
    }
    graphs |= {
        f"planted, {name}": engine.load_graph(planted_graph(3000, 15000, 64, 6, seed=seed, **kind))
        for name, kind in planted.items()
    }
    for name, graph in graphs.items():
        episodes = draw_episodes(graph, classes(graph), 5, n_tasks=300, seed=seed)
        row: Row = {
            method: score_episodes(graph, episodes, each.solve(episodes)).mean
            for method, each in labelers(graph, seed).items()
        }
        yield (
            {"data": name}
            | row
            | {
                "ridge": ridge(graph, episodes, False),
                "ridge, smoothed": ridge(graph, episodes, True),
            }
        )


def graph_row(graphs: engine.Graphs, imbalance: float | None, seed: int) -> Row:
    train, val, test = split_for(graphs, imbalance, seed)
    model = RAHNet(seed=seed).fit(train)

    def score(classifier: Any, **options: Any) -> float:
        return engine.evaluate_graphs(classifier, test, **options).balanced_accuracy

    alone, found = score(model), model.retrieve(test, 5)
    return {
        "data": graphs.name + (f", IF {imbalance}" if imbalance else ""),
        "with validation": score(model.calibrate(val)),
        "fit(train) alone": alone,
        "without retrieval": score(model, retrieval=False),
        "top 5 of the right class": 100
        * (found["match_label"] == found["id"].map(test.labels)).mean(),
        "GraphSAGE": score(RAHNet("graphsage", seed).fit(train)),
        "forest": score(Forest(seed).fit(train)),
    }


def graphs(seed: int) -> Iterator[Row]:
    for name, imbalances in CELLS.items():
        yield from (
            graph_row(engine.load_graphs(name), imbalance, seed) for imbalance in imbalances
        )


def other_collections(seed: int) -> Iterator[Row]:
    yield from (
        graph_row(engine.load_graphs(source), None, seed)
        for source in ("MUTAG", SAMPLES / "MSRC_21.zip")
    )


def paper_cola(seed: int) -> Iterator[Row]:
    for name in ("Cora", "CiteSeer"):
        graph = engine.load_graph(name)
        z, episodes = (
            COLA("paper", seed).fit(graph).embed(graph).numpy(),
            draw_episodes(graph, 2, 5, seed=seed),
        )
        fitted = (
            LogisticRegression(max_iter=1000).fit(z[rows.ravel()], np.repeat([0, 1], 5))
            for rows in episodes.support
        )
        ways = np.array(
            [
                classifier.predict(z[rows.ravel()])
                for classifier, rows in zip(fitted, episodes.query)
            ]
        )
        yield {
            "data": name,
            "2-way 5-shot": score_episodes(
                graph, episodes, ways.reshape(episodes.query.shape)
            ).mean,
        }


def paper_rahnet(seed: int) -> Iterator[Row]:
    train, _, test = engine.long_tail_split(engine.load_graphs("Letter-high"), 50, seed)
    scores = {
        recipe: engine.evaluate_graphs(RAHNet(recipe, seed).fit(train), test).balanced_accuracy
        for recipe in ("paper", "graphsage")
    }
    yield {"data": "Letter-high, IF 50", **scores}


def retriever(seed: int) -> Iterator[Row]:
    """A quarter of the queries are held out. No two queries are isomorphic, so none was trained on."""
    mutag = engine.load_graphs("MUTAG")
    data = finish(
        subgraphs.matching_set(
            Encoded.of(mutag, np.zeros((len(mutag.nodes), 0))), np.random.default_rng(seed)
        )
    )
    held = np.arange(len(data.queries)) % 4 == 3
    parts = [np.flatnonzero(~held), np.flatnonzero(held)]
    train, test = (
        subgraphs.MatchingSet([data.queries[i] for i in rows], data.corpus, data.matches[rows])
        for rows in parts
    )
    assert not any(
        nx.is_isomorphic(nx.Graph(list(a.edge_list())), nx.Graph(list(b.edge_list())))
        for a in train.queries
        for b in test.queries
    )
    torch.manual_seed(seed)
    model = StructureRetriever(64).to(pick_device(None))
    finish(pretraining.pretrain(model, train, RAHNet("paper").settings.retriever_steps))
    precision = {
        name: 100 * pretraining.mean_average_precision(each, test)
        for name, each in (("mAP × 100", model), ("random", None))
    }
    yield {"data": "MUTAG", "held-out queries": len(test.queries), **precision}


PARTS = {
    part.__name__.replace("_", "-"): part
    for part in (
        nodes,
        other_graphs,
        graphs,
        other_collections,
        paper_cola,
        paper_rahnet,
        retriever,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=list(PARTS))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    arguments = parser.parse_args()
    for name in arguments.parts:
        table = pd.DataFrame([row for seed in arguments.seeds for row in PARTS[name](seed)])
        means = (
            table.groupby(list(table.select_dtypes(exclude="number")), sort=False)
            .mean()
            .reset_index()
        )
        if name == "graphs":
            means.loc[len(means)] = {"data": "Mean", **means.mean(numeric_only=True)}
        print_table(f"{name}, seeds {arguments.seeds}", means)
