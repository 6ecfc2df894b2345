"""The views of a graph that a labeler chooses among. Each gives every node a short vector of unit length."""

import torch
import torch.nn.functional as F
from torch import Tensor

from engine.data.graph import Graph
from engine.features.pipeline import Features
from engine.fewshot.cola import COLA
from engine.fewshot.encoder import GraphInput, length_floor
from engine.fewshot.structure import structure_features
from engine.labelling.views import Views
from engine.numerics.components import centred, principal_axes
from engine.numerics.neighbours import most_similar, sample_rows
from engine.numerics.sparse import Sparse, filled_rows

_RANK, _FEATURE_RANK = 32, 64
_AXES_SAMPLE = 50_000
_ANCHORS = 4096  # likeness is measured against this many nodes, so its cost is linear in the graph


class Smoother:
    def __init__(self, graph: GraphInput) -> None:
        self.edges, self.values = graph.edges, graph.normalised()
        self.links = graph.edges.values * ~graph.loops

    def page_rank(self, z: Tensor, teleport: float = 0.1, steps: int = 10) -> Tensor:
        """Personalised PageRank (Gasteiger et al. 2019)."""
        h = z
        for _ in range(steps):
            h = self.edges.times(h, self.values).lerp_(z, teleport)
        return h

    def around(self, z: Tensor) -> Tensor:
        """The mean over each node's neighbours, without the node itself."""
        degree = self.edges.times(torch.ones_like(z[:, :1]), self.links)
        return self.edges.times(z, self.links) / degree.clamp(min=1e-12)


def _unit(z: Tensor) -> Tensor:
    """Centred rows of unit length. A row of zeros, about which nothing is known, stays so."""
    known = filled_rows(z)
    return F.normalize((z - z.sum(0) / known.sum().clamp(min=1)) * known, dim=1, eps=1e-6)


def _components(x: Tensor | Sparse, rank: int) -> Tensor:
    sample = x[sample_rows(len(x), _AXES_SAMPLE).to(x.device)] if isinstance(x, Tensor) else x
    return centred(x @ principal_axes(sample, rank)).mul_(filled_rows(x))


def _lift(z: Tensor) -> Tensor:
    """Unit rows. In few dimensions a row's length is kept, as an angle, and only the mean length is 1."""
    floor = length_floor(z)
    if not floor:
        return F.normalize(z, dim=1, eps=1e-6)
    known = filled_rows(z)
    lifted = centred(F.normalize(torch.cat([z, floor * known], 1), dim=1, eps=1e-6)) * known
    return lifted / lifted.square().sum(1).mean().sqrt().clamp(min=1e-6)


def _evened(z: Tensor, power: float) -> Tensor:
    """Give the weaker components more say: with a power of 1, as much as the strongest."""
    norms = z.norm(dim=0)
    return z / (norms + 1e-3 * norms.max() + 1e-12) ** power


def _sharpen(z: Tensor) -> Tensor:
    """Move each node most of the way to the mean of those most like it, which tightens clusters."""
    anchors = z[sample_rows(len(z), _ANCHORS).to(z.device)]
    alike = most_similar(z, anchors, max(1, min(50, len(anchors) // 25)))[1]
    return F.embedding_bag(alike, anchors, mode="mean").lerp_(z, 0.25) * filled_rows(z)


@torch.no_grad()
def build_space(graph: Graph, model: COLA | None, device: torch.device) -> Views:
    """Without a model, this is the training-free method."""
    if model:
        encoder, source, x = model.prepare(graph)
        if model.settings.classifier == "logistic":
            return Views.of({"embedding": encoder(source)}, {"embedding": 1})
    else:
        source = GraphInput(
            Features("adaptive").fit_transform(graph.attributes), graph.adjacency, device
        )
        x = source.x
    smooth = Smoother(source)
    has_features = bool(model.features["nodes"].size if model else x.shape[1])
    spectral = (
        x
        if model and not has_features and isinstance(x, Tensor)
        else structure_features(graph.adjacency, device)
    )
    views = {"structure": F.normalize(smooth.page_rank(spectral, 0.2, 4), dim=1)}
    learned = (
        [_lift(_components(smooth.page_rank(_unit(encoder.project(source))), _RANK))]
        if model
        else []
    )
    if not has_features:
        views["smoothed"] = _unit(
            torch.cat([_unit(smooth.page_rank(_unit(spectral))), *learned], 1)
        )
        return Views.of(views, {"structure": 0.5, "smoothed": 1})

    raw = _components(x, _FEATURE_RANK)
    own, features = _lift(raw), _lift(raw[:, :_RANK])
    near = smooth.around(own)
    smoothed = _lift(_components(_lift(smooth.page_rank(own)), _RANK))
    joined = _lift(_components(torch.cat([smoothed, *learned], 1), _RANK)) if learned else smoothed
    views |= {
        "clusters": _lift(smooth.page_rank(_lift(_sharpen(_lift(_evened(joined, 0.12)))), 0.4, 3)),
        "smoothed": _lift(_evened(joined, 0.35)),
        "features": features,
        "feature clusters": _lift(_sharpen(features)),
        "whitened features": _lift(_evened(raw[:, :_RANK], 1)),
        "neighbours": _lift(_components(torch.cat([near, smooth.around(near)], 1), _RANK)),
    }
    # The less alike linked nodes are, the more the views that keep features and edges apart are trusted.
    # In a small graph some likeness is chance.
    likeness = float(((own * near).sum(0) / own.square().sum(0).clamp(min=1e-12))[:8].max())
    doubt = min(1.0, max(0.0, (0.55 - likeness + 3 / len(graph) ** 0.5) / 0.2))
    apart = {
        "structure": 0.05 + doubt,
        "features": 0.05 + 0.8 * doubt,
        "feature clusters": 0.05 + 0.4 * doubt,
    }
    rare = dict.fromkeys(["whitened features", "neighbours"], 0.03 + 0.1 * doubt)
    return Views.of(views, {"clusters": 1, "smoothed": 0.5} | apart | rare)
