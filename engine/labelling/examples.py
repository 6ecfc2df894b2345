"""What a classifier is fitted on: labelled items, and examples that stand for class names."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from engine.labelling.settings import LabelerSettings
from engine.training.seeding import fixed_generator

_WELL_KNOWN = 5  # labels of a class
_FEWEST_A_CLASS = 4  # in a subset, since a class needs several examples to say anything


@dataclass
class Examples:
    """The examples of several tasks, which share their classes. The labels come first.

    Attributes:
        z: [tasks, examples, d], their views.
        y: [examples], class numbers.
        weights: [examples], how many labels each counts for.
        is_label: [examples], false for one that stands for a name.
    """

    z: Tensor
    y: Tensor
    weights: Tensor
    is_label: Tensor

    @classmethod
    def of_labels(cls, z: Tensor, y: Tensor) -> Self:
        """Labelled items with the views `z` and the classes `y`."""
        return cls(z, y, torch.ones(len(y)), torch.ones(len(y), dtype=torch.bool))

    def with_names(self, z: Tensor, y: Tensor, weight: float) -> Self:
        """These, and the names' examples `z` [names, d] of classes `y`, each at `weight`."""
        return replace(
            self,
            z=torch.cat([self.z, z.expand(len(self.z), -1, -1)], dim=1),
            y=torch.cat([self.y, y]),
            weights=torch.cat([self.weights, torch.full((len(y),), weight)]),
            is_label=F.pad(self.is_label, (0, len(y))),
        )

    @property
    def class_sizes(self) -> Tensor:
        """[classes], in labels."""
        return torch.bincount(self.y, self.weights)

    @property
    def targets(self) -> Tensor:
        """[examples, classes], one-hot rows less their mean."""
        one_hot = F.one_hot(self.y).float()
        return one_hot - 1 / one_hot.shape[1]

    @property
    def scored(self) -> Tensor:
        """[examples], the labels that can be left out: those whose class has another example."""
        return self.is_label & (torch.bincount(self.y)[self.y] > 1)

    def penalties(self, settings: LabelerSettings) -> Tensor:
        """[examples], each one's λ_i = λ · (its class's size / the mean size)^balance / weight.

        A small class must not be drowned. Yet one known by a single label should not take as much
        of the data as any other, so the balance grows with the smallest class.
        """
        sizes = self.class_sizes
        balance = np.interp(
            float(sizes.min()), [1, _WELL_KNOWN], [settings.least_balance, settings.balance]
        )
        return settings.ridge_penalty * (sizes / sizes.mean())[self.y] ** balance / self.weights

    def subset(self, most: int) -> Self:
        """At most `most` examples: as many of each class, and of many classes only some."""
        if len(self.y) <= most:
            return self
        counts = torch.bincount(self.y)
        generator = fixed_generator()
        shuffled = torch.randperm(len(self.y), generator=generator)
        by_class = shuffled[self.y[shuffled].argsort(stable=True)]
        place_in_class = torch.empty_like(by_class)
        starts = counts.cumsum(dim=0) - counts
        place_in_class[by_class] = torch.arange(len(by_class)) - starts[self.y[by_class]]

        # Deal a few from each class in turn, starting with the classes that have that many.
        class_turn = torch.rand(len(counts), generator=generator) + (counts < _FEWEST_A_CLASS)
        turn = 2 * (place_in_class // _FEWEST_A_CLASS) + class_turn[self.y]
        kept = turn.argsort(stable=True)[:most].sort().values
        y = self.y[kept].unique(return_inverse=True)[1]
        return type(self)(self.z[:, kept], y, self.weights[kept], self.is_label[kept])
