"""How unlike every labelled class an item is."""

import torch
import torch.nn.functional as F
from torch import Tensor

from engine.labelling.support import Support
from engine.labelling.views import Blend


def class_centres(blend: Blend, support: Support) -> Tensor:
    """[classes, d], the unit vector along the mean of each class's labels under `blend`."""
    labelled = blend[support.rows]
    sums = torch.zeros(len(support.classes), labelled.shape[1]).index_add_(0, support.y, labelled)
    return F.normalize(sums, dim=1)


def novelty(blend: Blend, support: Support) -> Tensor:
    """[items]: (1 − max_c cos(z, centre_c)) / 2, and 0 for a labelled item.

    Args:
        blend: Gives z.
        support: The labels, of at least one class.
    """
    centres = class_centres(blend, support)
    likeness = torch.cat([(z @ centres.T).amax(dim=1) for z in blend.blocks()])
    scores = ((1 - likeness) / 2).clamp(0, 1)
    scores[support.rows] = 0
    return scores
