"""A view gives each item a short vector, whose inner products say how alike items are."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self, TypeVar

import torch
import torch.nn.functional as F
from torch import Tensor

from engine.core.errors import InputError, listing

B = TypeVar("B")
EMBEDDING = "embedding"  # the name of a model's output where it is the only view


@dataclass
class View:
    """One way of seeing the items.

    Attributes:
        vectors: [items, d], of about unit length. A row of zeros means that nothing is known.
        prior: How far it is trusted before any label is seen, beside other views' priors.
    """

    vectors: Tensor
    prior: float


@dataclass
class Views:
    """All views of the items, side by side on the CPU.

    Attributes:
        z: [items, the sum of the widths].
        widths: The width of each view, by name.
        prior: [views], summing to 1.
    """

    z: Tensor
    widths: dict[str, int]
    prior: Tensor

    @classmethod
    def of(cls, views: Mapping[str, View]) -> Self:
        """Join named `views`."""
        z = torch.cat([view.vectors.cpu() for view in views.values()], dim=1)
        widths = {name: view.vectors.shape[1] for name, view in views.items()}
        prior = torch.tensor([float(view.prior) for view in views.values()])
        return cls(z, widths, prior / prior.sum())

    @classmethod
    def of_embedding(cls, embedding: Tensor) -> Self:
        """A model's `embedding` [items, d] alone, which is classified as in the COLA paper."""
        return cls.of({EMBEDDING: View(embedding, prior=1)})

    @classmethod
    def build(
        cls, table: Mapping[str, Callable[[B], View | None]], basis: B, without: list[str]
    ) -> Self:
        """Make every view that the data has.

        Args:
            table: The function of each view, which returns `None` if the data has no such view.
            basis: What the functions take.
            without: Names of views to leave out.
        """
        unknown = [name for name in without if name not in table]
        if unknown:
            known = listing(table, len(table))
            raise InputError(f"There is no view {listing(unknown)}. The views are {known}.")
        made = {name: make(basis) for name, make in table.items() if name not in without}
        views = {name: view for name, view in made.items() if view is not None}
        if not views:
            raise InputError(f"Without {listing(without)}, this data has no view. Keep one.")
        return cls.of(views)

    def __getitem__(self, name: str) -> Tensor:
        """[items, d], the vectors of the view `name`."""
        return self.split(self.z)[list(self.widths).index(name)]

    @property
    def nbytes(self) -> int:
        """The memory that they take."""
        return self.z.nbytes

    @property
    def most_trusted(self) -> str:
        """The name of the view with the greatest prior."""
        return list(self.widths)[int(self.prior.argmax())]

    def split(self, z: Tensor) -> tuple[Tensor, ...]:
        """Rows `z` [..., the sum of the widths] as a tensor for each view."""
        return z.split(list(self.widths.values()), dim=-1)

    def column_scale(self, weights: Tensor) -> Tensor:
        """[..., columns]: what makes inner products the sum of the views' under `weights`."""
        return weights.sqrt().repeat_interleave(torch.tensor(list(self.widths.values())), dim=-1)

    def blended(self, rows: Tensor | slice, weights: Tensor | None = None) -> Tensor:
        """Unit vectors for `rows`, in which each view counts by `weights` [views].

        Without `weights`, they are the squares of the prior, so that the doubtful views add little.
        """
        if weights is None:
            weights = self.prior.square()
        return F.normalize(self.z[rows] * self.column_scale(weights), dim=1)
