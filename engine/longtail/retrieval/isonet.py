"""The paper's retriever: edge alignment on structure alone, after ISONet (Roy et al. 2022).

    d(query | match) = Σ relu(R_q − P · R_m)

R [edges, d] holds a graph's edge embeddings, and P [edges, edges] is a soft permutation.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engine.longtail.batch import Batch
from engine.longtail.retrieval.retriever import Index, Retriever
from engine.longtail.retrieval.sets import Sets, pack

# ISONet's own sizes
_NODE_WIDTH = 10
_EDGE_WIDTH = 20
_MATCH_WIDTH = 16
_ROUNDS = 5
_TEMPERATURE = 0.1
_ITERATIONS = 20


def sinkhorn(scores: Tensor, temperature: float, iterations: int) -> Tensor:
    """A doubly stochastic matrix near the permutation that maximises `scores` [..., n, n].

    This is Gumbel-Sinkhorn (Mena et al. 2018) without noise, as in ISONet's released runs.
    """
    log_plan = scores / temperature
    for _ in range(iterations):
        log_plan = log_plan.log_softmax(dim=-1).log_softmax(dim=-2)
    return log_plan.exp()


class StructureRetriever(Retriever):
    """See the module. `size` is the most edges of a graph that are aligned."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.start = nn.Parameter(torch.randn(1, _NODE_WIDTH))  # every node's first state
        self.message = nn.Sequential(
            nn.Linear(2 * _NODE_WIDTH, _EDGE_WIDTH), nn.ReLU(), nn.Linear(_EDGE_WIDTH, _EDGE_WIDTH)
        )
        self.update = nn.GRUCell(_EDGE_WIDTH, _NODE_WIDTH)
        self.match = nn.Sequential(
            nn.Linear(_EDGE_WIDTH, _MATCH_WIDTH), nn.ReLU(), nn.Linear(_MATCH_WIDTH, _MATCH_WIDTH)
        )

    def embed_edges(self, edges: Tensor, mask: Tensor, nodes: int) -> Tensor:
        """R [edges, d]: each edge as the sum of its two directed messages.

        Args:
            edges: [2, edges], each listed once.
            mask: [edges, 1], 0 for padding.
            nodes: The number of nodes.
        """
        sources, targets = edges.flatten(), edges.flip(0).flatten()
        directed_mask = mask.repeat(2, 1)

        def messages(h: Tensor) -> Tensor:
            both_ends = torch.cat([h.index_select(0, sources), h.index_select(0, targets)], dim=1)
            return self.message(both_ends) * directed_mask

        h = self.start.expand(nodes, -1)
        for _ in range(_ROUNDS):
            received = h.new_zeros(nodes, _EDGE_WIDTH).index_add(0, targets, messages(h))
            h = self.update(received, h)
        return messages(h).view(2, len(mask), _EDGE_WIDTH).sum(dim=0)

    def describe(self, batch: Batch) -> Index:
        embedded = self.embed_edges(batch.edges, batch.edge_mask, len(batch.x))
        edges = pack(embedded, batch.edges, batch, self.size)
        totals = edges.values.sum(dim=1)
        return Index(edges, nodes=edges.cut(1), vectors=totals, summaries=totals[:, :0])

    def compare(self, queries: Index, rows: Tensor, corpus: Index, candidates: Tensor) -> Tensor:
        # Padding takes part in the permutation, and a distance must not depend on which other
        # graphs are asked about. So the size is the corpus's, or a larger query's own.
        sizes = queries.edges.mask[rows].sum(dim=1).clamp(min=corpus.edges.mask.shape[1]).long()
        distances = torch.empty(candidates.shape, device=rows.device)
        for size in sizes.unique().tolist():
            of_size = sizes == size
            query = queries.edges[rows[of_size, None]].cut(size)
            distances[of_size], _ = self.align(query, corpus.edges[candidates[of_size]])
        return distances[..., None]

    def align(self, query: Sets, match: Sets) -> tuple[Tensor, Tensor]:
        size = max(query.mask.shape[-1], match.mask.shape[-1])

        def padded(values: Tensor) -> Tensor:
            return F.pad(values, (0, 0, 0, size - values.shape[-2]))

        def keys(sets: Sets) -> Tensor:
            return padded(self.match(sets.values) * sets.mask[..., None])

        plan = sinkhorn(keys(query) @ keys(match).mT, _TEMPERATURE, _ITERATIONS)
        uncovered = (padded(query.values) - plan @ padded(match.values)).relu()
        return uncovered.sum(dim=(-2, -1)), plan

    def distance(self, terms: Tensor) -> Tensor:
        return terms[..., 0]
