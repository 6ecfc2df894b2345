"""What both retrievers share: a shortlist by vector search, and then alignment in blocks."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace

import torch
from torch import Tensor, nn

from engine.longtail.batch import Batch, Encoded
from engine.longtail.retrieval.sets import Sets
from engine.numerics.neighbours import most_similar

# Pairs of elements aligned at a time. On a CPU they should stay in the cache.
_CPU_BLOCK = 2**20
_CUDA_BLOCK = 2**26
_SKETCH_WEIGHT = 0.5  # in the shortlist, beside the retriever's own vectors


@dataclass
class Index:
    """A collection, ready to be searched or to search with.

    Attributes:
        edges: Each graph's edges.
        nodes: Each graph's nodes.
        vectors: [graphs, d], whose Euclidean distances make the shortlist.
        summaries: [graphs, d], whatever else the retriever compares.
        sketches: [graphs, d] for each profile that the distance has a term for.
    """

    edges: Sets
    nodes: Sets
    vectors: Tensor
    summaries: Tensor
    sketches: list[Tensor] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.vectors)


def with_sketches(index: Index, sketches: list[Tensor], has_types_alone: bool) -> Index:
    """`index` with the `sketches` of its graphs' profiles.

    Where nodes have types and no measurements, as atoms do, all sets look much alike to the
    retriever's own vectors. So there the sketches join the shortlist too.
    """
    shortlisting = [_SKETCH_WEIGHT * sketch for sketch in sketches] if has_types_alone else []
    vectors = torch.cat([index.vectors, *shortlisting], dim=1)
    return replace(index, vectors=vectors, sketches=sketches)


class Retriever(nn.Module, ABC):
    """A distance between graphs, as a sum of terms.

    Args:
        size: The most edges of a graph that are aligned.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size

    @abstractmethod
    def describe(self, batch: Batch) -> Index:
        """The index of the graphs in `batch`."""

    @abstractmethod
    def compare(self, queries: Index, rows: Tensor, corpus: Index, candidates: Tensor) -> Tensor:
        """The terms [rows, count, terms] from `rows` of `queries` to `candidates` [rows, count]."""

    @abstractmethod
    def align(self, query: Sets, match: Sets) -> tuple[Tensor, Tensor]:
        """The cost [...] of aligning two sets of edges, and the soft alignment [..., a, b]."""

    @abstractmethod
    def distance(self, terms: Tensor) -> Tensor:
        """The distances [...] whose `terms` [..., terms] `compare` gave."""

    @torch.no_grad()
    def index(self, graphs: Encoded, device: torch.device) -> Index:
        """The index of all `graphs`, on `device`."""
        parts = [self.describe(graphs.batch(rows).to(device)) for rows in graphs.passes()]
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
        """Shortlist candidates for each query, and align it with them.

        Args:
            queries: The graphs to search for.
            corpus: The graphs to search among.
            count: The length of a shortlist. It is shorter if the corpus is.
            itself: [queries], each query's own row in the corpus, or -1. That is no candidate.
            handicap: [corpus], added to half the squared distance between vectors.

        Returns:
            The candidates [queries, count], and the terms [queries, count, terms] of the distances.
        """
        candidates = _shortlist(queries.vectors, corpus.vectors, count, itself, handicap)
        largest_set = max(queries.edges.mask.shape[1], corpus.edges.mask.shape[1])
        pairs_a_query = candidates.shape[1] * largest_set**2
        block_size = _CUDA_BLOCK if candidates.is_cuda else _CPU_BLOCK
        # Queries of like size go together, so that little padding is aligned.
        by_size = queries.edges.mask.sum(dim=1).argsort(stable=True)
        blocks = by_size.split(max(1, block_size // pairs_a_query))
        terms = torch.cat(
            [self.compare(queries, rows, corpus, candidates[rows]) for rows in blocks]
        )
        return candidates, terms[by_size.argsort()]


def _shortlist(
    queries: Tensor, corpus: Tensor, count: int, itself: Tensor, handicap: Tensor
) -> Tensor:
    others = len(corpus) - 1 if (itself >= 0).any() else len(corpus)
    count = min(count, others)
    # −‖q − c‖² / 2 = q · c − ‖c‖² / 2, less a constant of the query.
    offset = -0.5 * corpus.square().sum(dim=1) - handicap
    _, found = most_similar(queries, corpus, count + 1, offset)
    itself_last = (found == itself[:, None]).byte().argsort(dim=1, stable=True)
    return found.gather(1, itself_last[:, :count])
