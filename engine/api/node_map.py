"""The map."""

import numpy as np

from engine.api.labeler import Labeler
from engine.numerics.layout import lay_out


def lay_out_nodes(labeler: Labeler) -> np.ndarray:
    return lay_out(labeler.space.blended(slice(None)))
