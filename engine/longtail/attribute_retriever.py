"""The default retriever: a symmetric distance that aligns edges and nodes by their attributes.

The distance is a weighted sum of the alignment costs and of gaps in size and spread. The weights are
learned from the training graphs, so that the graphs which each one retrieves vote for its class.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engine.longtail.alignment import Index, Retriever, Sets, pack
from engine.longtail.batch import Batch
from engine.training.progress import Steps
from engine.training.trainer import Trainer

_WIDEST = 32  # wider features are projected to this
_WAVES = 64  # random Fourier features of a set, for the shortlist
_BLUR, _ITERATIONS = 0.05, 10  # Sinkhorn's ε, as a share of the mean cost
_ROUNDING = 1e-5  # squared distances below this share of the lengths are rounding, which a root would magnify
# The log weight of each part of a distance: two costs for edges and two for nodes, then the gaps in feature
# means, feature spreads, nodes, edges and mean degree.
_PRIOR = (-0.2, -0.2, -0.2, -0.2, -1.0, -1.0, -1.0, -1.0, -1.0)
_PULL = 0.02  # of the log weights towards that prior
_CLOSEST = 5  # neighbours that tell how crowded a graph's surroundings are


def transport(cost: Tensor, a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """Sinkhorn's plan between two masked sets of equal total mass, and its cost. `cost` is [..., a, b]."""
    p, q = (F.normalize(mask, p=1, dim=-1)[..., None] for mask in (a, b))
    kernel = (cost / (-_BLUR * (p.mT @ cost @ q) - 1e-6)).clamp_(min=-30).exp_()
    v = q
    for _ in range(_ITERATIONS):
        u = p / (v.mT @ kernel.mT).mT.add_(1e-30)
        v = q / (u.mT @ kernel).mT.add_(1e-30)
    plan = kernel.mul_(u).mul_(v.mT)
    return (plan * cost).sum((-2, -1)), plan


def chamfer(cost: Tensor, a: Tensor, b: Tensor) -> Tensor:
    """The mean cost from each element to its nearest in the other set, both ways."""
    there = (cost + 1e4 * (1 - b[..., None, :])).amin(-1) * F.normalize(a, p=1, dim=-1)
    back = (cost + 1e4 * (1 - a[..., None])).amin(-2) * F.normalize(b, p=1, dim=-1)
    return there.sum(-1) + back.sum(-1)


class AttributeRetriever(Retriever):
    def __init__(self, size: int, features: int, edge_features: int) -> None:
        super().__init__(size)
        self.node_map, self.edge_map = (
            nn.Buffer(_narrowing(width)) for width in (features, edge_features)
        )
        node_width = min(features, _WIDEST)
        self.end_width = 2 * node_width + 1
        edge_width = 2 * self.end_width + min(edge_features, _WIDEST)
        self.edge_waves = nn.Buffer(torch.randn(edge_width, _WAVES) * 2 / edge_width**0.5)
        self.node_waves = nn.Buffer(
            torch.randn(node_width + 1, _WAVES) * 2 / (node_width + 1) ** 0.5
        )
        self.log_weights = nn.Parameter(torch.tensor(_PRIOR))
        self.hub_weight = nn.Parameter(torch.tensor(0.3))
        self.units = nn.Buffer(torch.ones(len(_PRIOR)))

    def describe(self, batch: Batch) -> Index:
        x, degree = batch.x @ self.node_map, batch.degree()
        sources, targets = batch.directed()
        around = x.index_add(0, targets, x[sources]) / (degree + 1)
        h = torch.cat([x, around / 2, degree.log1p() / 2], dim=1)
        real = batch.node_mask[:, 0].nonzero()[:, 0]
        alone = real[degree[real, 0] == 0]  # a node without edges stands in as an edge to itself
        ends = torch.cat([batch.edges, alone.expand(2, -1)], dim=1)
        u, v = h[ends[0]], h[ends[1]]
        edge_x = F.pad(batch.edge_x @ self.edge_map / 2, (0, 0, 0, len(alone)))
        # Half the step comes first: it is the only part that changes sign when the edge is read backwards.
        edges = pack(torch.cat([(u - v) / 2, (u + v) / 2, edge_x], dim=1), ends, batch, self.size)
        nodes = pack(F.pad(x[real], (0, 1)), real.expand(2, -1), batch, self.size)
        for sets in (edges, nodes):
            sets.mask[:, 0] = 1  # an empty graph is one element of zeros

        size, links = batch.per_graph(batch.node_mask), batch.per_graph(degree)
        mean = batch.per_graph(x) / size.clamp(min=1)
        spread = (batch.per_graph(x * x) / size.clamp(min=1) - mean * mean).clamp(min=0).sqrt()
        sizes = torch.cat([size, links / 2, links / size.clamp(min=1)], dim=1).log1p()
        unsigned = torch.cat(
            [edges.values[..., : self.end_width].abs(), edges.values[..., self.end_width :]], dim=-1
        )
        waves = [
            _mean_waves(unsigned, edges.mask, self.edge_waves),
            _mean_waves(nodes.values, nodes.mask, self.node_waves),
        ]
        return Index(
            edges,
            nodes,
            torch.cat([*waves, 0.2 * sizes[:, :2]], dim=1),
            torch.cat([mean, spread, sizes], dim=1),
        )

    def compare(self, queries: Index, rows: Tensor, corpus: Index, candidates: Tensor) -> Tensor:
        parts = []
        for own, theirs, signed in (
            (queries.edges, corpus.edges, self.end_width),
            (queries.nodes, corpus.nodes, 0),
        ):
            a, b = own[rows[:, None]].trimmed(), theirs[candidates].trimmed()
            cost = _costs(a.values, b.values, signed)
            parts += [transport(cost, a.mask, b.mask)[0], chamfer(cost, a.mask, b.mask)]
        gaps = queries.summaries[rows[:, None]] - corpus.summaries[candidates]
        width = self.node_map.shape[1]
        parts += [gap.norm(dim=-1) for gap in gaps.split([width, width, 1, 1, 1], dim=-1)]
        return torch.stack(parts, dim=-1)

    def align(self, query: Sets, match: Sets) -> tuple[Tensor, Tensor]:
        return transport(_costs(query.values, match.values, self.end_width), query.mask, match.mask)

    def distance(self, parts: Tensor) -> Tensor:
        return parts @ (self.log_weights.exp() / self.units)

    def head_start(self, parts: Tensor) -> Tensor:
        """For each training graph, a bonus for lying where graphs are sparse: hubs are near to everything."""
        return self.hub_weight * self.distance(parts).topk(
            min(_CLOSEST, parts.shape[1]), largest=False
        )[0].mean(1)

    def learn(self, candidates: Tensor, parts: Tensor, y: Tensor, steps: int) -> Steps[None]:
        """Maximise each training graph's vote for its own class (Goldberger et al. 2004), classes balanced."""
        spread = (parts - parts.mean(1, keepdim=True)).square().mean((0, 1)).sqrt()
        self.units.copy_(torch.where(spread > 1e-4, spread, 1))
        sizes, same = torch.bincount(y).float(), y[candidates] == y[:, None]
        weights = F.normalize(same.any(1) * sizes[y].rsqrt(), p=1, dim=0)
        others = (sizes[y[candidates]] - same.float()).clamp(min=1).log()
        prior = self.log_weights.detach().clone()

        def losses() -> dict[str, Tensor]:
            bonus = self.head_start(parts).index_select(0, candidates.flatten()).view_as(others)
            votes = (bonus - self.distance(parts) - others).softmax(1)
            drift = self.log_weights - prior
            penalty = (
                _PULL * (drift - drift.mean()).square().sum() + 0.5 * (self.hub_weight - 0.3) ** 2
            )
            return {"loss": penalty - (weights * ((votes * same).sum(1) + 0.01).log()).sum()}

        yield from Trainer(self.parameters(), losses, 0.1, capture=False).run(
            "Learning the retriever", steps
        )
        self.zero_grad()


def _narrowing(width: int) -> Tensor:
    return torch.eye(width) if width <= _WIDEST else torch.randn(width, _WIDEST) / _WIDEST**0.5


def _mean_waves(values: Tensor, mask: Tensor, waves: Tensor) -> Tensor:
    phases, shares = values @ waves, F.normalize(mask, p=1, dim=1)[:, None]
    return torch.cat([shares @ phases.sin(), shares @ phases.cos()], dim=2)[:, 0] / _WAVES**0.5


def _costs(a: Tensor, b: Tensor, signed: int) -> Tensor:
    """The root of the distance between elements, with the first `signed` values negated where that is nearer.

    Under the root, a few close matches count for more than a few stray elements, which suits noisy graphs.
    """
    inner = a[..., signed:] @ b[..., signed:].mT
    if signed:
        inner += (a[..., :signed] @ b[..., :signed].mT).abs_()
    lengths = (
        (1 - _ROUNDING) * a.square().sum(-1)[..., None],
        (1 - _ROUNDING) * b.square().sum(-1)[..., None, :],
    )
    return inner.mul_(-2).add_(lengths[0]).add_(lengths[1]).clamp_(min=0).sqrt_().sqrt_()
