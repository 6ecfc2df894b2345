"""Weighting a bag of words, whether it came as counts or as text."""

import numpy as np
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from engine.features.step import Scaling
from engine.numerics.sparse import Matrix


def as_bag(counts: Matrix) -> sp.csr_array:
    """A sparse float32 copy of `counts` [rows, words], in which a gap is 0."""
    with np.errstate(over="ignore"):
        bag = sp.csr_array(counts, dtype=np.float32, copy=True)
    np.nan_to_num(bag.data, copy=False, posinf=0, neginf=0)
    return bag


def inverse_frequencies(bag: sp.csr_array) -> np.ndarray:
    """idf = 1 + log((1 + rows) / (1 + rows with the word)), for each word of `bag`."""
    return TfidfTransformer().fit(bag).idf_.astype(np.float32)


def weighted(bag: sp.csr_array, idf: np.ndarray, scaling: Scaling) -> sp.csr_array:
    """`bag`, changed in place to log(1 + count) · idf in rows of unit length.

    Under the paper's `scaling` the counts themselves are scaled to sum to 1 a row.
    """
    if not bag.shape[0]:
        return bag
    if scaling == "row_sum":
        return normalize(bag, "l1", copy=False)
    damped = np.copysign(np.log1p(np.abs(bag.data)), bag.data)
    bag.data = damped * idf.take(bag.indices)
    return normalize(bag, "l2", copy=False)
