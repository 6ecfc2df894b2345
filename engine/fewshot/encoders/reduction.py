"""The encoder's input as principal components."""

import torch
from torch import Tensor, nn

from engine.numerics.components import principal_axes
from engine.numerics.rows import length_floor
from engine.numerics.sparse import Sparse, filled_rows


class Reduction(nn.Module):
    """s / √(‖s‖² + floor²), where s = x · axes − mean: components, in rows of about unit length.

    Without it a strong direction that is no class, such as a text's length, takes over the encoder.

    Args:
        features: The width of the feature matrix.
        components: The most components to keep.
    """

    def __init__(self, features: int, components: int) -> None:
        super().__init__()
        self.width = min(features, components)
        self.axes: Tensor = nn.Buffer(torch.zeros(features, self.width))
        self.mean: Tensor = nn.Buffer(torch.zeros(self.width))
        self.floor: Tensor = nn.Buffer(torch.zeros(()))

    def fit(self, x: Tensor | Sparse) -> None:
        """Find the axes of the features `x`."""
        self.axes = principal_axes(x, self.width)
        scores = x @ self.axes
        self.mean = scores.mean(dim=0)
        self.floor = length_floor(scores - self.mean)

    def forward(self, x: Tensor | Sparse) -> Tensor:
        """[rows, width] for the features `x`. An empty row stays empty."""
        scores = (x @ self.axes).sub_(self.mean).mul_(filled_rows(x))
        lengths = scores.norm(dim=1, keepdim=True).hypot(self.floor)
        return scores.div_(lengths.clamp(min=1e-6))
