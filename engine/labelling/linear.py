"""A linear classifier for each of many tasks, which share their classes."""

from dataclasses import dataclass

from torch import Tensor


@dataclass
class Linear:
    """logits = z · weight + bias.

    Attributes:
        weight: [tasks, d, classes].
        bias: [tasks, 1, classes].
        view_weights: [tasks, views], how much each view counted.
    """

    weight: Tensor
    bias: Tensor
    view_weights: Tensor

    def logits(self, z: Tensor) -> Tensor:
        """[tasks, items, classes], for `z` [items, d] or [tasks, items, d]."""
        return z @ self.weight + self.bias
