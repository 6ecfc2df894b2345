"""Measures that both jobs report."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def interval(values: Sequence[float] | np.ndarray) -> float:
    """Half the width of the 95% interval of the mean of `values`: t · s / √n. NaN for one value."""
    count = len(values)
    if count < 2:
        return float("nan")
    student_t = stdtrit(count - 1, 0.975)
    return float(student_t * np.std(values, ddof=1) / np.sqrt(count))


def confusion(truth: np.ndarray, predicted: np.ndarray, classes: list[str]) -> pd.DataFrame:
    """Counts, with a row for each true class and a column for each predicted one.

    Args:
        truth: Class numbers, of any shape.
        predicted: Class numbers, of the same shape.
        classes: The name of each number.
    """
    cells = truth.ravel() * len(classes) + predicted.ravel()
    counts = np.bincount(cells, minlength=len(classes) ** 2).reshape(len(classes), -1)
    return pd.DataFrame(counts, index=classes, columns=classes)


def per_class(counts: pd.DataFrame) -> pd.Series:
    """From a confusion matrix, the percent right in each class that has any count."""
    right = pd.Series(np.diag(counts), index=counts.index)
    return (100 * right / counts.sum(axis=1)).dropna()


def calibration_error(confidence: np.ndarray, right: np.ndarray, bins: int = 10) -> float:
    """Σ_b |Σ_{i in b} (confidence_i − right_i)| / n, over bins b of equal width (Guo et al. 2017).

    Args:
        confidence: [n], from 0 to 1.
        right: [n], whether each answer was right.
        bins: How many bins.
    """
    bin_of = np.minimum((confidence * bins).astype(int), bins - 1)
    gaps = np.bincount(bin_of, weights=confidence - right, minlength=bins)
    return float(np.abs(gaps).sum() / len(confidence))
