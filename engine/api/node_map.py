"""The map of a labeler's items."""

import numpy as np

from engine.labelling.labeler import ViewLabeler
from engine.numerics.layout import lay_out


def lay_out_nodes(labeler: ViewLabeler) -> np.ndarray:
    """Positions [items, 2] within [-1, 1], near where `labeler` finds items alike."""
    return lay_out(labeler.views.blended(slice(None)))
