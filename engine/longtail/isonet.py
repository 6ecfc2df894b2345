"""The paper's retriever: edge alignment on structure alone, after ISONet (Roy et al. 2022).

d(query | corpus) = Σ relu(R_q − P · R_c), for edge embeddings R and a soft permutation P.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engine.longtail.alignment import Index, Retriever, Sets, pack
from engine.longtail.batch import Batch

_NODE_WIDTH, _EDGE_WIDTH, _MATCH_WIDTH, _ROUNDS = 10, 20, 16, 5
_TEMPERATURE, _ITERATIONS = 0.1, 20


def gumbel_sinkhorn(
    scores: Tensor, temperature: float, iterations: int, noise: float = 0.0
) -> Tensor:
    """A doubly stochastic matrix near the best permutation, in the log domain (Mena et al. 2018)."""
    if noise:
        scores = scores - noise * torch.empty_like(scores).exponential_().log()
    scores = scores / temperature
    for _ in range(iterations):
        scores = scores.log_softmax(-1).log_softmax(-2)
    return scores.exp()


class StructureRetriever(Retriever):
    def __init__(self, size: int, noise: float = 0.0) -> None:
        super().__init__(size)
        self.noise = noise  # in training; ISONet's released runs use none
        self.start = nn.Parameter(torch.randn(1, _NODE_WIDTH))
        self.message = nn.Sequential(
            nn.Linear(2 * _NODE_WIDTH, _EDGE_WIDTH), nn.ReLU(), nn.Linear(_EDGE_WIDTH, _EDGE_WIDTH)
        )
        self.update = nn.GRUCell(_EDGE_WIDTH, _NODE_WIDTH)
        self.match = nn.Sequential(
            nn.Linear(_EDGE_WIDTH, _MATCH_WIDTH), nn.ReLU(), nn.Linear(_MATCH_WIDTH, _MATCH_WIDTH)
        )

    def embed_edges(self, edges: Tensor, mask: Tensor, nodes: int) -> Tensor:
        """Each edge [2, edges] as the sum of its two directed messages."""
        sources, targets, masks = edges.flatten(), edges.flip(0).flatten(), mask.repeat(2, 1)
        h = self.start.expand(nodes, -1)

        def messages() -> Tensor:
            return (
                self.message(
                    torch.cat([h.index_select(0, sources), h.index_select(0, targets)], dim=1)
                )
                * masks
            )

        for _ in range(_ROUNDS):
            h = self.update(h.new_zeros(nodes, _EDGE_WIDTH).index_add(0, targets, messages()), h)
        return (
            messages().view(2, -1, _EDGE_WIDTH).sum(0)
            if edges.numel()
            else h.new_zeros(0, _EDGE_WIDTH)
        )

    def describe(self, batch: Batch) -> Index:
        edges = pack(
            self.embed_edges(batch.edges, batch.edge_mask, len(batch.x)),
            batch.edges,
            batch,
            self.size,
        )
        totals = edges.values.sum(1)
        return Index(edges, edges.cut(1), totals, totals[:, :0])

    def compare(self, queries: Index, rows: Tensor, corpus: Index, candidates: Tensor) -> Tensor:
        # Always the corpus's size, or a larger query's own: padding takes part in the permutation, and a
        # distance must not depend on which other graphs are asked about.
        sizes = queries.edges.mask[rows].sum(1).clamp(min=corpus.edges.mask.shape[1]).long()
        distances = torch.empty(candidates.shape, device=rows.device)
        for size in sizes.unique().tolist():
            same = sizes == size
            distances[same] = self.align(
                queries.edges[rows[same, None]].cut(size), corpus.edges[candidates[same]]
            )[0]
        return distances[..., None]

    def align(self, query: Sets, match: Sets) -> tuple[Tensor, Tensor]:
        size = max(query.mask.shape[-1], match.mask.shape[-1])

        def padded(values: Tensor) -> Tensor:
            return F.pad(values, (0, 0, 0, size - values.shape[-2]))

        a, b = (padded(self.match(side.values) * side.mask[..., None]) for side in (query, match))
        plan = gumbel_sinkhorn(
            a @ b.mT, _TEMPERATURE, _ITERATIONS, self.noise if self.training else 0.0
        )
        return (padded(query.values) - plan @ padded(match.values)).relu().sum((-2, -1)), plan
