"""Nearest-neighbour search in blocks, so that no all-pairs matrix is ever held."""

import torch
from torch import Tensor

from engine.training.seeding import fixed_generator

# Similarities computed at a time. On a CPU they should stay in the cache.
_CPU_BLOCK = 2**21
_CUDA_BLOCK = 2**26
_FEWEST_QUERIES = 64  # a block, below which a matrix product is inefficient


def most_similar(
    queries: Tensor, corpus: Tensor, count: int, offset: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """For each query, the corpus rows with the largest `query · row + offset`.

    Args:
        queries: [queries, d].
        corpus: [corpus, d].
        count: How many to find. There are fewer if the corpus is smaller.
        offset: [corpus], added to each row's score.

    Returns:
        The scores and the rows, each [queries, count], best first.
    """
    count = min(count, len(corpus))
    block_size = _CUDA_BLOCK if corpus.is_cuda else _CPU_BLOCK
    queries_a_block = max(_FEWEST_QUERIES, block_size // len(corpus))
    best_scores = queries.new_empty(len(queries), count)
    best_rows = torch.empty_like(best_scores, dtype=torch.long)
    for start in range(0, len(queries), queries_a_block):
        block = slice(start, start + queries_a_block)
        scores = queries[block] @ corpus.T
        if offset is not None:
            scores += offset
        torch.topk(scores, count, out=(best_scores[block], best_rows[block]))
    return best_scores, best_rows


def nearest(queries: Tensor, corpus: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Like `most_similar`, by Euclidean distance: ‖q − c‖² = ‖q‖² − 2 (q · c − ‖c‖² / 2).

    Returns:
        The distances and the rows, each [queries, count], nearest first.
    """
    scores, rows = most_similar(queries, corpus, count, offset=-0.5 * corpus.square().sum(dim=1))
    squared = queries.square().sum(dim=1, keepdim=True) - 2 * scores
    return squared.clamp(min=0).sqrt(), rows


def sample_rows(size: int, most: int, seed: int = 0) -> Tensor:
    """All of `size` row numbers, or a random `most` of them that `seed` fixes, in order."""
    if size <= most:
        return torch.arange(size)
    return torch.randperm(size, generator=fixed_generator(seed))[:most].sort().values
