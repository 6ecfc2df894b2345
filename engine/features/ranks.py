"""Columns as ranks, on which neither a unit nor a heavy tail has any effect."""

import numpy as np
from scipy.special import ndtri

from engine.numerics.neighbours import sample_rows

_QUANTILES = 201
_SAMPLE = 20_000  # rows enough for so many quantiles
_SHARES = (np.arange(_QUANTILES) + 0.5) / _QUANTILES


def fit_quantiles(values: np.ndarray) -> np.ndarray:
    """[columns, 201], evenly spaced quantiles of each column of `values` without its gaps."""
    sample = values[sample_rows(len(values), _SAMPLE).numpy()]
    quantiles = np.zeros((values.shape[1], _QUANTILES))
    for place, column in enumerate(sample.T):
        known = column[np.isfinite(column)]
        if len(known):
            quantiles[place] = np.quantile(known, _SHARES, method="inverted_cdf")
    return quantiles


def ranks(values: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """The share of its column that lies below each of `values`, with half of any ties.

    scikit-learn's QuantileTransformer sends ties at either end to 0 or 1, which makes an outlier of
    the commonest value of a count.

    Args:
        values: [rows, columns]. A gap stays NaN.
        quantiles: From `fit_quantiles`.
    """
    result = np.empty(values.shape, np.float32)
    for place, own in enumerate(quantiles):
        levels, level_of = np.unique(own, return_inverse=True)
        middle_share = np.bincount(level_of, _SHARES) / np.bincount(level_of)
        result[:, place] = np.interp(values[:, place], levels, middle_share)
    return np.where(np.isnan(values), np.nan, result)


def normal_scores(values: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Φ⁻¹ of `ranks`: `values`, as they would be if each column were normally distributed."""
    return ndtri(ranks(values, quantiles))


def standard_ranks(values: np.ndarray) -> np.ndarray:
    """The ranks of `values` [rows, columns] at mean 0 and variance 1, or 0 if constant.

    A gap ranks below every value: that an account has no payment in is itself a fact about it.
    """
    ranked = np.fmax(ranks(values, fit_quantiles(values)), 0)  # which makes 0 of NaN
    varies = np.ptp(ranked, axis=0) > 0
    ranked -= ranked.mean(axis=0, dtype=np.float64).astype(np.float32)
    ranked /= np.where(varies, ranked.std(axis=0, dtype=np.float64), np.inf).astype(np.float32)
    return ranked
