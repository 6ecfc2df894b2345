"""Graphs as padded sets of their edges or nodes, which is how they are aligned."""

from dataclasses import dataclass

import torch
from torch import Tensor

from engine.longtail.batch import Batch


@dataclass
class Sets:
    """Each graph's elements, padded to one size. The padding comes last.

    Attributes:
        values: [..., size, d].
        mask: [..., size], 0 for padding.
        ends: [..., size, 2], each element's two nodes, by their numbers within its graph.
    """

    values: Tensor
    mask: Tensor
    ends: Tensor

    def __getitem__(self, rows: Tensor | tuple[slice, slice]) -> "Sets":
        return Sets(self.values[rows], self.mask[rows], self.ends[rows])

    def cut(self, size: int) -> "Sets":
        """The first `size` elements of each set."""
        return Sets(self.values[..., :size, :], self.mask[..., :size], self.ends[..., :size, :])

    def trimmed(self) -> "Sets":
        """Without the padding that every set has."""
        largest = int(self.mask.sum(dim=-1).max())
        return self.cut(max(1, largest))

    @staticmethod
    def join(parts: list["Sets"]) -> "Sets":
        """The sets of all `parts`, which are padded alike."""
        return Sets(
            torch.cat([part.values for part in parts]),
            torch.cat([part.mask for part in parts]),
            torch.cat([part.ends for part in parts]),
        )


def pack(values: Tensor, ends: Tensor, batch: Batch, size: int) -> Sets:
    """Group elements by graph. Of too many, an even spread by value is kept, whatever their order.

    Args:
        values: [elements, d].
        ends: [2, elements], rows of the batch's nodes.
        batch: The graphs that they belong to.
        size: The size of every set.
    """
    device = values.device
    graph = batch.graph[ends[0]]
    counts = torch.bincount(graph, minlength=len(batch))
    if not len(values):  # something to index, which the mask then hides
        values = values.new_zeros(1, values.shape[1])
        ends, graph = ends.new_zeros(2, 1), graph.new_zeros(1)

    # Irrational weights, so that unlike elements seldom tie.
    weights = torch.linspace(1, 2, values.shape[1], device=device).double().sqrt()
    by_value = (values.detach().abs().double() @ weights).argsort(stable=True)
    order = by_value[graph[by_value].argsort(stable=True)]

    # Slot s of k takes the element at the quantile (s + ½) / k of its graph.
    slots = torch.arange(size, device=device)
    kept = counts.clamp(max=size)[:, None]
    quantiles = (2 * slots + 1) * counts[:, None] // (2 * kept.clamp(min=1))
    first_element = counts.cumsum(0) - counts
    picked = order[(first_element[:, None] + quantiles).clamp(max=len(order) - 1)]

    mask = (slots < kept).float()
    first_node = torch.searchsorted(batch.graph, torch.arange(len(batch), device=device))
    return Sets(values[picked] * mask[..., None], mask, ends.T[picked] - first_node[:, None, None])
