"""The classifier for one set of labels."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from engine.labelling.linear import Linear
from engine.labelling.support import Support
from engine.labelling.views import Views


@dataclass
class Classifier:
    """What `Labeler.fit` returns, for callers that ask about a few rows at a time."""

    support: Support
    linear: Linear
    views: Views

    @property
    def classes(self) -> list[str]:
        """The class of each column of `probabilities`."""
        return self.support.classes

    @property
    def view_weights(self) -> Tensor:
        """[views], how much each view counts. They sum to 1."""
        return self.linear.view_weights[0]

    def probabilities(self, rows: Tensor | slice = slice(None)) -> Tensor:
        """[rows, classes], for `rows` or for all. A labelled item is certain of its class."""
        probabilities = self.linear.logits(self.views.z[rows])[0].softmax(dim=1)
        given = torch.full((len(self.views.z),), -1)
        given[self.support.rows] = self.support.y
        given = given[rows]
        probabilities[given >= 0] = F.one_hot(given[given >= 0], len(self.classes)).float()
        return probabilities

    def nearest_labelled(self, row: int, count: int = 3) -> list[tuple[int, str, float]]:
        """The row, class and likeness (at most 1) of the `count` labelled items most like `row`."""
        others = self.support.rows != row
        rows, y = self.support.rows[others], self.support.y[others]
        own = self.views.blended(torch.tensor([row]), self.view_weights)[0]
        likeness = self.views.blended(rows, self.view_weights) @ own
        best = likeness.argsort(descending=True)[:count]
        return [(int(rows[i]), self.classes[y[i]], float(likeness[i])) for i in best]
