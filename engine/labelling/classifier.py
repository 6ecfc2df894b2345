"""Classifier."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from engine.labelling.linear import Linear
from engine.labelling.views import Views


@dataclass
class Support:
    """Labelled nodes, in node order."""

    rows: Tensor
    y: Tensor
    classes: list[str]


@dataclass
class Classifier:
    """A classifier for one set of labels."""

    support: Support
    linear: Linear
    space: Views

    @property
    def classes(self) -> list[str]:
        return self.support.classes

    def probabilities(self, rows: Tensor | slice = slice(None)) -> Tensor:
        """[rows, classes]. A labelled node is certain of its class."""
        chances = self.linear.logits(self.space.z[rows])[0].softmax(1)
        nodes = torch.arange(len(self.space.z))[rows]
        place = torch.searchsorted(self.support.rows, nodes).clamp(max=len(self.support.rows) - 1)
        given = self.support.rows[place] == nodes
        chances[given] = F.one_hot(self.support.y[place[given]], chances.shape[1]).float()
        return chances

    def nearest_labelled(self, row: int, count: int = 3) -> list[tuple[int, str, float]]:
        """The row, class and likeness (at most 1) of the labelled nodes most like a node."""
        points = self.space.blended(
            torch.cat([torch.tensor([row]), self.support.rows]), self.linear.views[0]
        )
        likeness = points[1:] @ points[0]
        best = [
            i for i in likeness.argsort(descending=True)[: count + 1] if self.support.rows[i] != row
        ][:count]
        return [
            (int(self.support.rows[i]), self.support.classes[self.support.y[i]], float(likeness[i]))
            for i in best
        ]
