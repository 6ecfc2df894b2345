"""The evidence for one graph's answer, ready to draw."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import torch

from engine.data.collection import Graphs
from engine.features.measurements import Measurements
from engine.longtail.batch import Encoded
from engine.longtail.rahnet import RAHNet
from engine.longtail.training import embed


@dataclass
class Drawing:
    positions: np.ndarray  # [nodes, 2]
    edges: np.ndarray  # [edges, 2]
    kinds: np.ndarray  # [nodes], each node's type, or 0
    partners: np.ndarray  # [edges], the query's edge that each is aligned with, or -1


@dataclass
class Match:
    id: str
    label: str
    distance: float
    attention: float
    vote: float | None  # its share of the vote, where matches vote
    drawing: Drawing


def explain(model: RAHNet, graphs: Graphs, row: int) -> tuple[Drawing, list[Match]]:
    """Graph `row`, and the training graphs retrieved for it, nearest first."""
    one = graphs.take([row])
    corpus, found = model.matches(one, model.settings.retrieved)
    rows = found.rows[0]
    with model.working(one) as (parts, encoded), torch.no_grad():
        device = parts.weights.device
        attention = torch.cat(
            [net.attend(embed(net, encoded, device), len(rows)) for net in parts.networks()]
        ).mean(0)
        own, others = (
            corpus.retriever.index(encoded, device).edges,
            corpus.index().edges[rows.to(device)],
        )
        plans = corpus.retriever.align(own, others)[1][
            :, : own.mask.shape[1], : others.mask.shape[1]
        ]
        best = (plans * own.mask[..., None]).argmax(1).cpu().numpy()
    query = _drawing(model, encoded, 0)
    query.partners = np.arange(len(query.edges))
    own_edges = _edge_numbers(query, own.ends[0].cpu().numpy())
    matches = []
    for rank, match in enumerate(rows.tolist()):
        drawing = _drawing(model, corpus.graphs, match)
        edges = _edge_numbers(drawing, others.ends[rank].cpu().numpy())
        aligned = (edges >= 0) & (others.mask[rank].cpu().numpy() > 0)
        drawing.partners[edges[aligned]] = own_edges[best[rank]][aligned]
        vote = float(found.votes[0, rank]) if parts.votes else None
        label = model.classes[int(corpus.y[match])]
        matches.append(
            Match(
                corpus.ids[match],
                label,
                float(found.distances[0, rank]),
                float(attention[rank]),
                vote,
                drawing,
            )
        )
    return query, matches


def _edge_numbers(drawing: Drawing, ends: np.ndarray) -> np.ndarray:
    numbers = {(u, v): number for number, (u, v) in enumerate(drawing.edges.tolist())}
    return np.array([numbers.get((u, v), -1) for u, v in ends.tolist()])


def _drawing(model: RAHNet, graphs: Encoded, row: int) -> Drawing:
    """At its coordinates if the nodes have two or three measurements, and else by a spring layout."""
    x, edges = graphs.parts(row)
    step = model.features["nodes"].step(Measurements)
    is_flag = step.is_flag if step else np.zeros(0, bool)
    measured = np.flatnonzero(~is_flag)
    names = [name.lower() for name in step.columns] if step else []
    if step and {"x", "y"} <= set(names):
        measured = np.array([names.index("x"), names.index("y")]) + len(step.positions)
    if step and len(measured) in (2, 3):
        positions = x[:, measured[:2]] * np.nan_to_num(step.spread[measured[:2]], posinf=1)
    else:
        graph = nx.empty_graph(len(x))
        graph.add_edges_from(edges.T.tolist())
        positions = np.array(list(nx.spring_layout(graph, seed=0).values())).reshape(-1, 2)
    flags = np.delete(x, np.flatnonzero(~is_flag), axis=1)
    kinds = flags.argmax(1) if flags.size else np.zeros(len(x), int)
    return Drawing(positions, edges.T, kinds, np.full(edges.shape[1], -1))
