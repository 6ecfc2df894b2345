"""Where to draw a graph's nodes."""

from dataclasses import dataclass

import networkx as nx
import numpy as np

from engine.features.measurements import Measurements
from engine.features.pipeline import Features
from engine.longtail.batch import Encoded

UNALIGNED = -1


@dataclass
class Drawing:
    """One graph, ready to draw.

    Attributes:
        positions: [nodes, 2].
        edges: [edges, 2].
        kinds: [nodes], each node's type, or 0.
        partners: [edges], the query's edge that each is aligned with, or `UNALIGNED`.
        svg: For a molecule, its structural formula, to be shown in place of the rest.
    """

    positions: np.ndarray
    edges: np.ndarray
    kinds: np.ndarray
    partners: np.ndarray
    svg: str | None = None


def draw(features: Features, graphs: Encoded, row: int) -> Drawing:
    """The graph in `row` of `graphs`, whose nodes `features` encoded.

    It lies at its coordinates if its nodes have any, and otherwise in a spring layout.
    """
    x, edges = graphs.one(row)
    step = features.step(Measurements)
    measured = np.flatnonzero(~step.is_flag) if step else np.zeros(0, int)
    axes = _coordinate_columns(step, measured) if step else None
    if step and axes is not None:
        positions = x[:, axes] * np.nan_to_num(step.spread[axes], posinf=1)
    else:
        positions = _spring_layout(len(x), edges)
    flags = np.delete(x, measured, axis=1)
    kinds = flags.argmax(axis=1) if flags.size else np.zeros(len(x), int)
    return Drawing(positions, edges.T, kinds, np.full(edges.shape[1], UNALIGNED))


def _coordinate_columns(step: Measurements, measured: np.ndarray) -> np.ndarray | None:
    """The columns named x and y, or else the first two of two or three measurements."""
    names = [name.lower() for name in step.columns]
    if "x" in names and "y" in names:
        return np.array([names.index("x"), names.index("y")]) + len(step.positions)
    return measured[:2] if len(measured) in (2, 3) else None


def _spring_layout(nodes: int, edges: np.ndarray) -> np.ndarray:
    graph = nx.empty_graph(nodes)
    graph.add_edges_from(edges.T.tolist())
    return np.array(list(nx.spring_layout(graph, seed=0).values())).reshape(-1, 2)
