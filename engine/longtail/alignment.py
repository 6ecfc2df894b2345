"""What both retrievers share: graphs as padded sets, a shortlist by vector search, and alignment in blocks."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from engine.longtail.batch import Batch, Encoded
from engine.numerics.neighbours import most_similar

_CPU_BLOCK, _CUDA_BLOCK = 2**20, 2**26  # pairs of elements aligned at a time


@dataclass
class Sets:
    """Each graph's edges or nodes, padded to one size."""

    values: Tensor  # [..., size, d]
    mask: Tensor  # [..., size]
    ends: Tensor  # [..., size, 2], each element's two nodes within its graph

    def __getitem__(self, rows: Tensor) -> "Sets":
        return Sets(self.values[rows], self.mask[rows], self.ends[rows])

    def cut(self, size: int) -> "Sets":
        return Sets(self.values[..., :size, :], self.mask[..., :size], self.ends[..., :size, :])

    @staticmethod
    def join(parts: list["Sets"]) -> "Sets":
        return Sets(
            *(torch.cat(tensors) for tensors in zip(*((p.values, p.mask, p.ends) for p in parts)))
        )

    def trimmed(self) -> "Sets":
        """Without the padding that every graph has."""
        return self.cut(max(1, int(self.mask.sum(-1).max())))


def pack(values: Tensor, ends: Tensor, batch: Batch, size: int) -> Sets:
    """Group elements by graph. Of more than `size`, keep an even spread by value, whatever their order."""
    device, graph = values.device, batch.graph[ends[0]]
    counts = torch.bincount(graph, minlength=len(batch))
    if not len(values):
        values, ends, graph = (
            values.new_zeros(1, values.shape[1]),
            ends.new_zeros(2, 1),
            graph.new_zeros(1),
        )
    key = (
        values.detach().abs().double()
        @ torch.linspace(1, 2, values.shape[1], device=device).double().sqrt()
    )
    order = key.argsort(stable=True)
    order = order[graph[order].argsort(stable=True)]
    slots, kept = torch.arange(size, device=device), counts.clamp(max=size)[:, None]
    within = (2 * slots + 1) * counts[:, None] // (2 * kept.clamp(min=1))
    picked = order[((counts.cumsum(0) - counts)[:, None] + within).clamp(max=len(order) - 1)]
    mask = (slots < kept).float()
    first_node = torch.searchsorted(batch.graph, torch.arange(len(batch), device=device))
    return Sets(values[picked] * mask[..., None], mask, ends.T[picked] - first_node[:, None, None])


@dataclass
class Index:
    """A collection, ready to be searched or to search with."""

    edges: Sets
    nodes: Sets
    vectors: Tensor  # [graphs, d], for the shortlist
    summaries: Tensor  # [graphs, d]

    def __len__(self) -> int:
        return len(self.vectors)


class Retriever(nn.Module, ABC):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size  # the most edges of a graph that are aligned

    @abstractmethod
    def describe(self, batch: Batch) -> Index: ...

    @abstractmethod
    def compare(self, queries: Index, rows: Tensor, corpus: Index, candidates: Tensor) -> Tensor:
        """The parts [rows, candidates, parts] of the distance from each query to each of its candidates."""

    @abstractmethod
    def align(self, query: Sets, match: Sets) -> tuple[Tensor, Tensor]:
        """The cost [...] of aligning two sets of edges, and the soft alignment [..., size, size]."""

    def distance(self, parts: Tensor) -> Tensor:
        return parts[..., 0]

    @torch.no_grad()
    def index(self, graphs: Encoded, device: torch.device) -> Index:
        parts = [self.describe(graphs.batch(rows).to(device)) for rows in graphs.in_order()]
        return Index(
            Sets.join([part.edges for part in parts]).trimmed(),
            Sets.join([part.nodes for part in parts]).trimmed(),
            torch.cat([part.vectors for part in parts]),
            torch.cat([part.summaries for part in parts]),
        )

    @torch.no_grad()
    def search(
        self, queries: Index, corpus: Index, count: int, itself: Tensor, handicap: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Each query's `count` candidates, and the parts of their distances.

        A query's own corpus row, in `itself` (or -1), is never one. `handicap` [corpus] is added to half the
        squared distance between vectors, to keep a large class from filling the shortlist.
        """
        count = min(count, len(corpus) - int((itself >= 0).any()))
        offset = -0.5 * corpus.vectors.square().sum(1) - handicap
        found = most_similar(queries.vectors, corpus.vectors, count + 1, offset)[1]
        candidates = found.gather(1, (found == itself[:, None]).byte().argsort(dim=1, stable=True))[
            :, :count
        ]
        # Queries of like size go together, so that little padding is aligned.
        order = queries.edges.mask.sum(1).argsort(stable=True)
        pairs = count * max(queries.edges.mask.shape[1], corpus.edges.mask.shape[1]) ** 2
        rows = max(1, (_CUDA_BLOCK if found.is_cuda else _CPU_BLOCK) // pairs)
        parts = torch.cat(
            [self.compare(queries, block, corpus, candidates[block]) for block in order.split(rows)]
        )
        return candidates, parts[order.argsort()]
