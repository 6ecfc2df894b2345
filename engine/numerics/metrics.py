"""Measures that both jobs report."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

_Z_95 = 1.959964
_PERMUTATIONS = 999
_MOST_PERMUTED = 2_000  # answers, which are plenty to tell skill from chance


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


def wilson_interval(share: Any, count: Any) -> tuple[Any, Any]:
    """The 95% interval of a proportion, which holds up near 0 and 1 too (Wilson 1927).

    (p + z² / 2n ± z √(p (1 − p) / n + z² / 4n²)) / (1 + z² / n)

    Args:
        share: p, as observed. It may be an array.
        count: n, the size of the sample. It may be an array too.
    """
    pull = _Z_95**2 / count
    half_width = np.sqrt(pull * np.clip(share * (1 - share), 0, None) + pull**2 / 4)
    centre = share + pull / 2
    low, high = (centre - half_width) / (1 + pull), (centre + half_width) / (1 + pull)
    return np.clip(low, 0, share), np.clip(high, share, 1)


def chance_of_doing_as_well(truth: np.ndarray, predicted: np.ndarray) -> float:
    """How often the same answers, dealt out at random, reach as high a balanced accuracy.

    This is the p-value of a permutation test. Always answering the largest class gives 1.

    Args:
        truth: [n], class numbers.
        predicted: [n], class numbers.
    """
    random = np.random.default_rng(0)
    sample = random.permutation(len(truth))[:_MOST_PERMUTED]
    truth, predicted = truth[sample], predicted[sample]
    weights = 1 / np.bincount(truth)[truth]
    dealt = random.permuted(np.tile(predicted, (_PERMUTATIONS, 1)), axis=1)
    as_good = (dealt == truth) @ weights >= (predicted == truth) @ weights - 1e-9
    return float((1 + as_good.sum()) / (1 + _PERMUTATIONS))
