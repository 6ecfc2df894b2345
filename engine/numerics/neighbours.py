"""Nearest-neighbour search in blocks, so that no all-pairs matrix is ever held."""

import torch
from torch import Tensor

from engine.training.seeding import fixed_generator

# Similarities computed at a time. On a CPU they should stay in the cache.
_CPU_BLOCK = 2**21
_CUDA_BLOCK = 2**26
_MOST_EXACT = 10_000  # points, below which an exact search is the quicker
_SEARCH_BREADTH = 40  # candidates that the approximate index keeps in hand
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


def nearest_others(points: Tensor, count: int) -> Tensor:
    """[points, count], the rows nearest to each of `points` [points, d], other than itself.

    An exact search is quadratic, so among many points on a CPU it is an HNSW index's approximation.
    """
    if len(points) <= _MOST_EXACT or points.is_cuda:
        _, found = nearest(points, points, count + 1)
    else:
        found = _approximately_nearest(points, count + 1)
    # Among exact copies a point may not find itself, so it is moved last and the last is dropped.
    is_itself = found == torch.arange(len(points), device=points.device)[:, None]
    return found.gather(1, is_itself.byte().argsort(dim=1, stable=True))[:, :count]


def _approximately_nearest(points: Tensor, count: int) -> Tensor:
    from usearch.index import Index

    distinct, copy_of = points.unique(dim=0, return_inverse=True)  # copies would clog the index
    index = Index(
        ndim=points.shape[1],
        metric="l2sq",
        dtype="f16",
        expansion_add=_SEARCH_BREADTH,
        expansion_search=_SEARCH_BREADTH,
    )
    # Built on one thread, it is the same in every run.
    index.add(range(len(distinct)), distinct.numpy(), threads=1)
    matches = index.search(distinct.numpy(), count, threads=torch.get_num_threads())
    keys = torch.from_numpy(matches.keys.astype("int64")).view(len(distinct), -1)
    counts = torch.as_tensor(getattr(matches, "counts", [1])).long()
    keys = keys.gather(1, torch.arange(count) % counts[:, None])  # where it found too few
    a_row_of = torch.empty(len(distinct), dtype=torch.long)
    a_row_of.scatter_reduce_(0, copy_of, torch.arange(len(points)), "amin", include_self=False)
    return a_row_of[keys][copy_of]


def sample_rows(size: int, most: int, seed: int = 0) -> Tensor:
    """All of `size` row numbers, or a random `most` of them that `seed` fixes, in order."""
    if size <= most:
        return torch.arange(size)
    return torch.randperm(size, generator=fixed_generator(seed))[:most].sort().values
