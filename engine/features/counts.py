"""Many mostly-zero columns of numbers, read as a bag of words."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from engine.features.numeric import NumericColumns, count_columns
from engine.features.step import Source, Step
from engine.features.tfidf import as_bag, inverse_frequencies, weighted


@dataclass
class Counts(NumericColumns, Step):
    """TF-IDF of the count columns.

    Attributes:
        idf: [width], each column's inverse document frequency.
    """

    idf: np.ndarray

    @classmethod
    def fit(cls, source: Source) -> Self | None:
        numeric = NumericColumns.all_of(source).where(count_columns(source))
        if not numeric.width:
            return None
        idf = inverse_frequencies(as_bag(numeric.read(source)))
        return cls(numeric.positions, numeric.columns, idf)

    def transform(self, source: Source) -> sp.csr_array:
        return weighted(as_bag(self.read(source)), self.idf, source.scaling)
