"""Nearest-neighbour search in blocks, so that no all-pairs matrix is ever held."""

import torch
from torch import Tensor

_CPU_BLOCK, _CUDA_BLOCK = (
    2**21,
    2**26,
)  # similarities at a time; on a CPU they should stay in the cache


def most_similar(
    queries: Tensor, corpus: Tensor, count: int, offset: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """The `count` largest of `query · corpus + offset` for each query, and their corpus rows, best first."""
    count = min(count, len(corpus))
    rows = max(64, (_CUDA_BLOCK if corpus.is_cuda else _CPU_BLOCK) // len(corpus))
    values = queries.new_empty(len(queries), count)
    index = torch.empty_like(values, dtype=torch.long)
    for start in range(0, len(queries), rows):
        block = slice(start, start + rows)
        scores = queries[block] @ corpus.T
        torch.topk(
            scores if offset is None else scores.add_(offset),
            count,
            out=(values[block], index[block]),
        )
    return values, index


def nearest(queries: Tensor, corpus: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Euclidean distances to the `count` nearest corpus rows, and those rows."""
    scores, index = most_similar(queries, corpus, count, -0.5 * corpus.square().sum(1))
    return (queries.square().sum(1, keepdim=True) - 2 * scores).clamp(min=0).sqrt(), index


def sample_rows(size: int, most: int, seed: int = 0) -> Tensor:
    """All of `size` rows, or a fixed random `most` of them, in order."""
    if size <= most:
        return torch.arange(size)
    return torch.randperm(size, generator=torch.Generator().manual_seed(seed))[:most].sort().values
