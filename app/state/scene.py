"""A graph as the page shows it: all that no label affects."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from engine import Graph, Labeler
from engine.core import limits
from engine.numerics.neighbours import sample_rows


@dataclass
class Scene:
    """A graph with its labeler and its map.

    Attributes:
        key: Names the dataset and the model.
        labeler: Classifies the graph's nodes.
        positions: [nodes, 2], where each is on the map.
    """

    key: str
    labeler: Labeler
    positions: np.ndarray

    @property
    def graph(self) -> Graph:
        """The graph itself."""
        return self.labeler.graph

    @cached_property
    def drawn(self) -> np.ndarray:
        """The rows that the map shows."""
        return sample_rows(len(self.graph), limits.most("nodes drawn on a map")).numpy()

    @cached_property
    def truth(self) -> pd.Categorical | None:
        """Each row's true class, where the data holds the answers and not a start on labelling."""
        if not self.graph.fully_labelled:
            return None
        numbers, names = self.graph.targets()
        return pd.Categorical.from_codes(numbers, names)

    @cached_property
    def titles(self) -> pd.Series:
        """What to call each row."""
        by_id = "Node " + pd.Series(self.graph.index)
        names = self.graph.attributes.names()
        return by_id if names is None else names.mask(names == "", by_id)
