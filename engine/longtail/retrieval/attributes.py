"""The default retriever: a symmetric distance that aligns edges and nodes by their features.

    d(g, g') = Σ_t exp(θ_t) · term_t(g, g') / unit_t

The weights θ are learned, so that the graphs which a training graph retrieves vote for its class.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engine.longtail.batch import Batch
from engine.longtail.retrieval.retriever import Index, Retriever
from engine.longtail.retrieval.sets import Sets, pack
from engine.longtail.retrieval.transport import chamfer, element_costs, transport
from engine.training.progress import Steps
from engine.training.trainer import Trainer

# The terms of the distance, in order, each with the θ that learning starts from.
TERMS = {
    "edges, by transport": -0.2,
    "edges, by nearest element": -0.2,
    "nodes, by transport": -0.2,
    "nodes, by nearest element": -0.2,
    "feature means": -1.0,
    "feature spreads": -1.0,
    "number of nodes": -1.0,
    "number of edges": -1.0,
    "mean degree": -1.0,
}
_PROFILE_START = -1.0  # θ of the further term for each profile
_WIDEST = 32  # wider features are projected to this
_CONTEXT = 0.5  # the weight of a node's surroundings, and of edge features, beside its own features

# The shortlist compares the means of random Fourier features of the sets.
_WAVES = 64
_FREQUENCY = 2.0
_SIZE_WEIGHT = 0.2  # of the log numbers of nodes and edges

# Learning
_RATE = 0.1
_WEIGHT_PULL = 0.02  # of θ towards its start, but for a common shift
_HUB_WEIGHT, _HUB_PULL = 0.3, 0.5  # the start of the hubness correction, and the pull towards it
_HUB_NEIGHBOURS = 5  # tell how crowded a graph's surroundings are
_VOTE_FLOOR = 0.01  # so that a graph without a good match does not dominate the loss
_LEAST_UNIT = 1e-4  # a term that varies less is constant


class AttributeRetriever(Retriever):
    """See the module.

    Args:
        size: The most edges, and nodes, of a graph that are aligned.
        features: Features of a node.
        edge_features: Features of an edge.
        profiles: How many sketches an index has.
    """

    def __init__(self, size: int, features: int, edge_features: int, profiles: int = 0) -> None:
        super().__init__(size)
        self.node_map = nn.Buffer(_narrowing(features))
        self.edge_map = nn.Buffer(_narrowing(edge_features))
        node_width = self.node_map.shape[1]
        self.end_width = 2 * node_width + 1  # a node, its surroundings and its degree
        self.edge_waves = nn.Buffer(_frequencies(2 * self.end_width + self.edge_map.shape[1]))
        self.node_waves = nn.Buffer(_frequencies(node_width + 1))
        start = [*TERMS.values(), *[_PROFILE_START] * profiles]
        self.log_weights = nn.Parameter(torch.tensor(start))
        self.hub_weight = nn.Parameter(torch.tensor(_HUB_WEIGHT))
        self.units = nn.Buffer(torch.ones(len(start)))

    def describe(self, batch: Batch) -> Index:
        x = batch.x @ self.node_map
        degree = batch.degree()
        real = batch.node_mask[:, 0].nonzero()[:, 0]
        edges = self._edge_sets(batch, x, degree, real)
        # A column of zeros gives a node without features something to be compared by.
        nodes = pack(F.pad(x[real], (0, 1)), real.expand(2, -1), batch, self.size)
        for sets in (edges, nodes):
            sets.mask[:, 0] = 1  # an empty graph is one element of zeros

        node_count, degree_sum = batch.per_graph(batch.node_mask), batch.per_graph(degree)
        divisor = node_count.clamp(min=1)
        mean = batch.per_graph(x) / divisor
        spread = (batch.per_graph(x * x) / divisor - mean * mean).clamp(min=0).sqrt()
        log_sizes = torch.cat([node_count, degree_sum / 2, degree_sum / divisor], dim=1).log1p()

        half_difference, rest = edges.values.tensor_split([self.end_width], dim=-1)
        undirected = torch.cat([half_difference.abs(), rest], dim=-1)
        vectors = [
            _mean_waves(undirected, edges.mask, self.edge_waves),
            _mean_waves(nodes.values, nodes.mask, self.node_waves),
            _SIZE_WEIGHT * log_sizes[:, :2],
        ]
        summaries = torch.cat([mean, spread, log_sizes], dim=1)
        return Index(edges, nodes, torch.cat(vectors, dim=1), summaries)

    def _edge_sets(self, batch: Batch, x: Tensor, degree: Tensor, real: Tensor) -> Sets:
        """An edge between the ends u and v is [(u − v) / 2, (u + v) / 2, its own features].

        Only the first part changes sign when the edge is read backwards.
        """
        sources, targets = batch.directed()
        surroundings = x.index_add(0, targets, x[sources]) / (degree + 1)
        as_end = torch.cat([x, _CONTEXT * surroundings, _CONTEXT * degree.log1p()], dim=1)
        isolated = real[degree[real, 0] == 0]  # each stands in as an edge to itself
        ends = torch.cat([batch.edges, isolated.expand(2, -1)], dim=1)
        u, v = as_end[ends[0]], as_end[ends[1]]
        edge_x = F.pad(_CONTEXT * (batch.edge_x @ self.edge_map), (0, 0, 0, len(isolated)))
        return pack(torch.cat([(u - v) / 2, (u + v) / 2, edge_x], dim=1), ends, batch, self.size)

    def compare(self, queries: Index, rows: Tensor, corpus: Index, candidates: Tensor) -> Tensor:
        rows = rows[:, None]
        terms = [
            *_set_distances(queries.edges[rows], corpus.edges[candidates], self.end_width),
            *_set_distances(queries.nodes[rows], corpus.nodes[candidates], signed=0),
        ]
        gaps = queries.summaries[rows] - corpus.summaries[candidates]
        width = self.node_map.shape[1]
        terms += [gap.norm(dim=-1) for gap in gaps.split([width, width, 1, 1, 1], dim=-1)]
        for own, theirs in zip(queries.sketches, corpus.sketches):
            terms.append((own[rows] - theirs[candidates]).norm(dim=-1))
        return torch.stack(terms, dim=-1)

    def align(self, query: Sets, match: Sets) -> tuple[Tensor, Tensor]:
        cost = element_costs(query.values, match.values, self.end_width)
        return transport(cost, query.mask, match.mask)

    def distance(self, terms: Tensor) -> Tensor:
        return terms @ (self.log_weights.exp() / self.units)

    def hubness_correction(self, terms: Tensor) -> Tensor:
        """[graphs], a bonus for lying far from one's nearest. Hubs, near to everything, get least.

        Args:
            terms: [graphs, candidates, terms], of each training graph's own search.
        """
        count = min(_HUB_NEIGHBOURS, terms.shape[1])
        nearest = self.distance(terms).topk(count, largest=False).values
        return self.hub_weight * nearest.mean(dim=1)

    def set_units(self, terms: Tensor) -> None:
        """Make each term's unit its spread in a shortlist, from `terms` [graphs, count, terms]."""
        deviations = terms - terms.mean(dim=1, keepdim=True)
        spread = deviations.square().mean(dim=(0, 1)).sqrt()
        self.units.copy_(torch.where(spread > _LEAST_UNIT, spread, 1))

    def learn(self, candidates: Tensor, terms: Tensor, y: Tensor, steps: int) -> Steps[None]:
        """Neighbourhood components analysis (Goldberger et al. 2004), with the classes balanced:

            vote_ij = softmax_j(correction_j − d_ij − log size of j's class)
            loss = −Σ_i weight_i · log Σ_{j of i's class} vote_ij

        Args:
            candidates: [graphs, count], the shortlist of each training graph.
            terms: [graphs, count, terms], of the distances to those.
            y: [graphs], class numbers.
            steps: Steps of Adam.
        """
        self.set_units(terms)
        sizes = torch.bincount(y).float()
        same_class = (y[candidates] == y[:, None]).float()
        has_a_right_match = same_class.amax(dim=1)
        weights = F.normalize(has_a_right_match * sizes[y].rsqrt(), p=1, dim=0)
        log_sizes = (sizes[y[candidates]] - same_class).clamp(min=1).log()  # without the query
        start = self.log_weights.detach().clone()

        def losses() -> dict[str, Tensor]:
            correction = self.hubness_correction(terms).index_select(0, candidates.flatten())
            votes = (correction.view_as(log_sizes) - self.distance(terms) - log_sizes).softmax(1)
            log_right_share = ((votes * same_class).sum(dim=1) + _VOTE_FLOOR).log()
            drift = self.log_weights - start
            penalty = _WEIGHT_PULL * (drift - drift.mean()).square().sum()
            penalty = penalty + _HUB_PULL * (self.hub_weight - _HUB_WEIGHT) ** 2
            return {"loss": penalty - (weights * log_right_share).sum()}

        trainer = Trainer(self.parameters(), losses, _RATE, capture=False)
        yield from trainer.run("Learning the retriever", steps)
        self.zero_grad()


def _set_distances(query: Sets, match: Sets, signed: int) -> list[Tensor]:
    query, match = query.trimmed(), match.trimmed()
    cost = element_costs(query.values, match.values, signed)
    by_transport, _ = transport(cost, query.mask, match.mask)
    return [by_transport, chamfer(cost, query.mask, match.mask)]


def _narrowing(width: int) -> Tensor:
    """The identity, or for wide features a random projection that roughly keeps distances."""
    return torch.eye(width) if width <= _WIDEST else torch.randn(width, _WIDEST) / _WIDEST**0.5


def _frequencies(width: int) -> Tensor:
    return torch.randn(width, _WAVES) * _FREQUENCY / width**0.5


def _mean_waves(values: Tensor, mask: Tensor, frequencies: Tensor) -> Tensor:
    """[graphs, 2·waves], each set's mean under a Gaussian kernel (Rahimi and Recht 2007)."""
    phases = values @ frequencies
    shares = F.normalize(mask, p=1, dim=1)[:, None]
    return torch.cat([shares @ phases.sin(), shares @ phases.cos()], dim=2)[:, 0] / _WAVES**0.5
