"""The evidence for one graph's answer, ready to draw."""

from dataclasses import dataclass

import numpy as np
import torch

from engine.data.collection import Graphs
from engine.longtail import inputs
from engine.longtail.drawing import UNALIGNED, Drawing, draw
from engine.longtail.rahnet import RAHNet
from engine.longtail.retrieval.sets import Sets

__all__ = ["Drawing", "Match", "draw_graph", "explain"]


@dataclass
class Match:
    """A retrieved training graph.

    Attributes:
        id: Its id in the training data.
        label: Its class.
        distance: The retriever's distance from the query.
        attention: Its weight in the retrieval loss. That shapes training, and no answer.
        vote: Its share of the vote, where matches vote.
        drawing: With each edge's partner in the query.
    """

    id: str
    label: str
    distance: float
    attention: float
    vote: float | None
    drawing: Drawing


def draw_graph(model: RAHNet, graphs: Graphs, row: int) -> Drawing:
    """The graph in `row` of `graphs` as `model` sees it, without any retrieval."""
    encoded = inputs.encode(model.features, graphs.take([row]))
    drawing = draw(model.features["nodes"], encoded, 0)
    drawing.partners = np.arange(len(drawing.edges))
    return drawing


@torch.no_grad()
def explain(model: RAHNet, graphs: Graphs, row: int) -> tuple[Drawing, list[Match]]:
    """The graph in `row` of `graphs`, and those that `model` retrieves for it, nearest first."""
    one = graphs.take([row])
    corpus, found = model.matches(one, model.settings.retrieved)
    rows = found.rows[0]
    with model.working(one) as (ensemble, encoded):
        device = ensemble.fusion_weights.device
        by_member = [net.attend(net.embed(encoded), len(rows)) for net in ensemble.networks]
        attention = torch.cat(by_member).mean(dim=0)
        own = corpus.retriever.index(encoded, device).edges
        theirs = corpus.index().edges[rows.to(device)]
        _, plans = corpus.retriever.align(own, theirs)
        plans = plans[:, : own.mask.shape[1], : theirs.mask.shape[1]]
        partner_slots = (plans * own.mask[..., None]).argmax(dim=1).cpu().numpy()

    query = draw_graph(model, graphs, row)
    query_edges = _edges_in_slots(query, own, 0)
    matches = []
    for rank, match in enumerate(rows.tolist()):
        drawing = draw(model.features["nodes"], corpus.graphs, match)
        edges = _edges_in_slots(drawing, theirs, rank)
        aligned = edges != UNALIGNED
        drawing.partners[edges[aligned]] = query_edges[partner_slots[rank]][aligned]
        matches.append(
            Match(
                id=corpus.ids[match],
                label=model.classes[int(corpus.y[match])],
                distance=float(found.distances[0, rank]),
                attention=float(attention[rank]),
                vote=float(found.votes[0, rank]) if model.settings.vote else None,
                drawing=drawing,
            )
        )
    return query, matches


def _edges_in_slots(drawing: Drawing, sets: Sets, row: int) -> np.ndarray:
    """The drawing's edge in each slot of the set in `row`. Padding and lone nodes are unaligned."""
    numbers = {(u, v): number for number, (u, v) in enumerate(drawing.edges.tolist())}
    edges = np.array([numbers.get((u, v), UNALIGNED) for u, v in sets.ends[row].tolist()])
    return np.where(sets.mask[row].cpu().numpy() > 0, edges, UNALIGNED)
