"""The map of a labeler's items."""

import numpy as np
import torch

from engine.labelling.labeler import ViewLabeler
from engine.numerics.components import principal_axes
from engine.numerics.layout import lay_out
from engine.numerics.neighbours import sample_rows

_WIDTH = 64  # principal components of the blended views that the map is drawn from
_AXES_SAMPLE = 3_000


def lay_out_nodes(labeler: ViewLabeler) -> np.ndarray:
    """Positions [items, 2] within [-1, 1], near where `labeler` finds items alike."""
    blend = labeler.views.blend()
    axes = principal_axes(blend[sample_rows(len(labeler.views), _AXES_SAMPLE)], _WIDTH)
    return lay_out(torch.cat([z @ axes for z in blend.blocks()]))
