"""A view gives each item a short vector, whose inner products say how alike items are."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor

from engine.core.errors import InputError, listing
from engine.labelling.names import Matcher
from engine.labelling.settings import LabelerSettings

B = TypeVar("B")
EMBEDDING = "embedding"  # the name of a model's output where it is the only view
ROW_BLOCK = 4_096  # rows worked on at a time, so that they stay in the cache
_NEGLIGIBLE = 0.02  # of the greatest weight


@dataclass
class View:
    """One way of seeing the items.

    Attributes:
        vectors: [items, d], of about unit length. A row of zeros means that nothing is known.
        prior: How far it is trusted before any label is seen, beside other views' priors.
        refines: For a view that training made, the view that is the same without training. Then
            `prior` is relative to that one's, and the two share its trust.
    """

    vectors: Tensor
    prior: float
    refines: str | None = None


@dataclass
class Table:
    """Named columns about the items, for trees and for saying why.

    Attributes:
        values: [items, columns], standardised ranks, on the CPU.
        names: What a person would call each column; `None` for one that is only a component.
        is_native: Whether the data itself is such a table, so that trees are likely to suit it.
        for_trees: Whether trees can add anything to the views.
        rival: A view of what the columns hardly hold. The more it counts, the less trees do.
    """

    values: Tensor
    names: list[str | None]
    is_native: bool
    for_trees: bool = True
    rival: str | None = None


@dataclass
class Terms:
    """The items' words, for saying what a group of them is about.

    Attributes:
        weights: [items, words], such as TF-IDF.
        words: The word of each column.
    """

    weights: sp.csr_array
    words: list[str]


@dataclass
class Views:
    """All views of the items, side by side on the CPU.

    Attributes:
        z: [items, the sum of the widths], in half precision, since it is most of a labeler's
            memory. `rows` gives single precision.
        widths: The width of each view, by name. Those that training made come last.
        prior: [views], summing to 1.
        untrained_prior: The same for the views that need no training, were they the only ones.
        table: Named columns, if there are any.
        terms: The items' words, if they have any.
        matcher: Compares class names with the items' text, if they have any.
        caution: A factor on the first sharpness. Below 1 where a few labels often say little.
    """

    z: Tensor
    widths: dict[str, int]
    prior: Tensor
    untrained_prior: Tensor
    table: Table | None = None
    terms: Terms | None = None
    matcher: Matcher | None = None
    caution: float = 1.0

    @classmethod
    def of(cls, views: Mapping[str, View]) -> Self:
        """Join named `views`."""
        untrained = {name: float(view.prior) for name, view in views.items()}
        priors = dict(untrained)
        for name, view in views.items():
            if view.refines is not None and view.refines in views:
                del untrained[name]
                together = priors[view.refines]
                priors[view.refines] = together / (1 + view.prior)
                priors[name] = together - priors[view.refines]
        names = [*untrained, *(name for name in views if name not in untrained)]
        return cls(
            z=torch.cat([views[name].vectors.cpu().half() for name in names], dim=1),
            widths={name: views[name].vectors.shape[1] for name in names},
            prior=F.normalize(torch.tensor([priors[name] for name in names]), p=1, dim=0),
            untrained_prior=F.normalize(torch.tensor(list(untrained.values())), p=1, dim=0),
        )

    @classmethod
    def of_embedding(cls, embedding: Tensor) -> Self:
        """A model's `embedding` [items, d] alone, which is classified as in the COLA paper."""
        return cls(embedding.cpu(), {EMBEDDING: embedding.shape[1]}, torch.ones(1), torch.ones(1))

    @classmethod
    def build(
        cls,
        functions: Mapping[str, Callable[[B], View | None]],
        basis: B,
        settings: LabelerSettings,
    ) -> Self:
        """Make every view that the data has.

        Args:
            functions: The function of each view, which returns `None` if the data has no such view.
            basis: What the functions take.
            settings: Say which views to leave out, and which to trust more or less.
        """
        without = settings.without_views
        unknown = [name for name in (*without, *settings.view_trust) if name not in functions]
        if unknown:
            known = listing(functions, len(functions))
            raise InputError(f"There is no view {listing(unknown)}. The views are {known}.")
        views = {}
        for name, make in functions.items():
            view = None if name in without else make(basis)
            if view is not None:
                prior = view.prior * settings.view_trust.get(name, 1)
                views[name] = View(view.vectors.half().cpu(), prior, view.refines)
        if not views:
            raise InputError(f"Without {listing(without)}, this data has no view. Keep one.")
        return cls.of(views)

    def __len__(self) -> int:
        return len(self.z)

    def __getitem__(self, name: str) -> Tensor:
        """[items, d], the vectors of the view `name`."""
        return self.split(self.z)[list(self.widths).index(name)].float()

    def rows(self, rows: Tensor | slice) -> Tensor:
        """[..., the sum of the widths], for `rows` [...]."""
        if isinstance(rows, slice):
            return self.z[rows].float()
        return F.embedding(rows, self.z).float()

    @property
    def untrained(self) -> "Views":
        """Only the views that need no training, which share these views' memory."""
        widths = dict(list(self.widths.items())[: len(self.untrained_prior)])
        z = self.z[:, : sum(widths.values())]
        return replace(self, z=z, widths=widths, prior=self.untrained_prior)

    @property
    def nbytes(self) -> int:
        """About how much memory they take."""
        table = self.table.values.nbytes if self.table else 0
        terms = 2 * self.terms.weights.data.nbytes if self.terms else 0
        return self.z.nbytes + table + terms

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

    def blend(self, weights: Tensor | None = None) -> "Blend":
        """The views under `weights` [views].

        Without `weights`, they are the squares of the prior, so that the doubtful views add little.
        """
        return Blend(self, self.prior.square() if weights is None else weights)


class Blend:
    """One unit vector for each item, in which each view counts by its weight.

    Args:
        views: The items'.
        weights: [views]. A view with next to none is left out, which saves most of the work.
    """

    def __init__(self, views: Views, weights: Tensor) -> None:
        self.views = views
        scale = views.column_scale(weights * (weights > _NEGLIGIBLE * weights.max()))
        self._columns = scale.nonzero()[:, 0]
        self._scale = scale[self._columns]

    def __getitem__(self, rows: Tensor) -> Tensor:
        """[rows, d]."""
        return self.of(F.embedding(rows, self.views.z))

    def of(self, z: Tensor) -> Tensor:
        """[rows, d], for rows `z` in the layout of the views."""
        return F.normalize(z.index_select(1, self._columns).float() * self._scale, dim=1)

    def blocks(self) -> Iterator[Tensor]:
        """Every item's vector, a block of rows at a time."""
        return (self.of(z) for z in self.views.z.split(ROW_BLOCK))
