"""Measures that both jobs report."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def interval(values: Sequence[float] | np.ndarray) -> float:
    """Half the width of the 95% interval of the mean, by Student's t. NaN for a single value."""
    if len(values) < 2:
        return float("nan")
    return float(stdtrit(len(values) - 1, 0.975) * np.std(values, ddof=1) / np.sqrt(len(values)))


def confusion(truth: np.ndarray, predicted: np.ndarray, classes: list[str]) -> pd.DataFrame:
    """Counts from class numbers, with a row for each true class and a column for each predicted one."""
    counts = np.bincount(
        truth.ravel() * len(classes) + predicted.ravel(), minlength=len(classes) ** 2
    )
    return pd.DataFrame(counts.reshape(len(classes), -1), index=classes, columns=classes)


def per_class(counts: pd.DataFrame) -> pd.Series:
    """Percent right in each class that has a row of counts."""
    return (100 * pd.Series(np.diag(counts), index=counts.index) / counts.sum(axis=1)).dropna()


def calibration_error(confidence: np.ndarray, right: np.ndarray, bins: int = 10) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width (Guo et al. 2017)."""
    which = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(which, confidence - right, bins)).sum() / len(confidence))
