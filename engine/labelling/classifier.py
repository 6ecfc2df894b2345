"""The classifier for one set of labels."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from engine.labelling import reasons
from engine.labelling.fitting import Scorer
from engine.labelling.support import Support
from engine.labelling.views import Views

_VALUES_A_BLOCK = 2**22  # probabilities held at a time


@dataclass
class Classifier:
    """What `Labeler.fit` returns, for callers that ask about a few rows at a time.

    Attributes:
        support: The labels.
        scorer: What was fitted on them.
        views: The items'.
        stand_ins: Rows, and the logits [rows, classes] that they get in place of the scorer's.
    """

    support: Support
    scorer: Scorer
    views: Views
    stand_ins: tuple[Tensor, Tensor] | None = None

    @property
    def classes(self) -> list[str]:
        """The class of each column of `probabilities`."""
        return self.support.classes

    @property
    def view_weights(self) -> Tensor:
        """[views], how much each view counts. They sum to 1."""
        return self.scorer.linear.view_weights[0]

    def probabilities(self, rows: Tensor | slice = slice(None)) -> Tensor:
        """[rows, classes], for `rows` or for all. A labelled item is certain of its class."""
        rows = torch.arange(len(self.views))[rows]
        probabilities = self.log_probabilities(rows).exp_()
        is_given, places = self._among(rows, self.support.rows)
        probabilities[is_given] = F.one_hot(self.support.y[places], len(self.classes)).float()
        return probabilities

    def likeliest(self, rows: Tensor | slice = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """For `rows` or for all, each one's class as a place in `classes`, and its probability."""
        blocks = torch.arange(len(self.views))[rows].split(_VALUES_A_BLOCK // len(self.classes))
        best = [self.probabilities(block).max(dim=1) for block in blocks]
        places = torch.cat([block.indices for block in best])
        confidence = torch.cat([block.values for block in best])
        return places.numpy(), confidence.numpy()

    def log_probabilities(self, rows: Tensor) -> Tensor:
        """[rows, classes], as predicted, whether or not `rows` have labels."""
        logits = self.scorer.logits(self.views, rows[None])[0]
        if self.stand_ins:
            has_stand_in, places = self._among(rows, self.stand_ins[0])
            logits[has_stand_in] = self.stand_ins[1][places]
        return logits.log_softmax(dim=1)

    def nearest_labelled(self, row: int, count: int = 3) -> list[tuple[int, str, float]]:
        """The row, class and likeness (at most 1) of the `count` labelled items most like `row`."""
        others = self.support.rows != row
        rows, y = self.support.rows[others], self.support.y[others]
        blend = self.views.blend(self.view_weights)
        likeness = blend[rows] @ blend[torch.tensor([row])][0]
        best = likeness.argsort(descending=True)[:count]
        return [(int(rows[i]), self.classes[y[i]], float(likeness[i])) for i in best]

    def reasons(self, row: int, name: str) -> list[str]:
        """The few words or columns that most tie the item `row` to the labels of `name`."""
        examples = self.support.rows[self.support.y == self.classes.index(name)]
        examples = examples[examples != row]
        if not len(examples):
            return []
        importance = self.scorer.forests[0].importance() if self.scorer.forests else None
        return reasons.shared(self.views, row, examples, importance)

    def _among(self, rows: Tensor, listed: Tensor) -> tuple[Tensor, Tensor]:
        """Whether each of `rows` is in `listed`, and the places there of those that are."""
        place = torch.full((len(self.views),), -1)
        place[listed] = torch.arange(len(listed))
        places = place[rows]
        return places >= 0, places[places >= 0]
