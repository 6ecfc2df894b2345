"""Views."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor


@dataclass
class Views:
    z: Tensor  # [nodes, all views' widths], on the CPU
    widths: dict[str, int]
    prior: dict[str, float]  # how far each view is trusted before any label is seen; sums to 1

    @classmethod
    def of(cls, views: dict[str, Tensor], prior: dict[str, float]) -> "Views":
        total = sum(prior[name] for name in views)
        widths = {name: view.shape[1] for name, view in views.items()}
        return cls(
            torch.cat([view.cpu() for view in views.values()], 1),
            widths,
            {n: prior[n] / total for n in views},
        )

    @property
    def nbytes(self) -> int:
        return self.z.nbytes

    def blended(self, rows: Tensor | slice, weights: Tensor | None = None) -> Tensor:
        """Unit vectors whose inner products are those of the views, weighted as given or by the prior."""
        weights = torch.tensor(list(self.prior.values())).square() if weights is None else weights
        scale = weights.sqrt().repeat_interleave(torch.tensor(list(self.widths.values())))
        return F.normalize(self.z[rows] * scale, dim=1)
