"""Numbers and dates, as standard scores."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.preprocessing import StandardScaler

from engine.features.numeric import NumericColumns, count_columns
from engine.features.ranks import fit_quantiles, normal_scores
from engine.features.step import Source, Step
from engine.numerics.neighbours import sample_rows
from engine.numerics.sparse import to_dense

_SAMPLE = 200_000  # rows enough for a mean and a spread
_MEDIAN_SAMPLE = 5_000  # and for a median, which costs more
_LARGEST_SCORE = 5.0  # standard deviations
_WILD = 1_000  # typical deviations from the median; such a cell is a slip or a code, like 1e200
_HEAVY_TAIL = 2  # a normal column's spread is 1.25 mean deviations; a heavy-tailed one's, more
_FEWEST_LEVELS = 20  # with fewer distinct values, ranks would change little
_ROUNDING = 1e-9  # a spread below this share of the mean is that of a constant column


@dataclass
class Measurements(NumericColumns, Step):
    """z = clip((x − mean) / spread), with gaps at the mean.

    Under adaptive scaling a heavy-tailed column, such as an amount of money, is first made normal
    by its ranks. Otherwise a few large values would be all that is seen of it.

    Attributes:
        mean: [width].
        spread: [width], infinite for a constant column, which says nothing.
        is_flag: [width], whether a column holds only 0 and 1. Under standard scaling those stay as
            they are, so that a rare type does not dominate.
        heavy: The places of the heavy-tailed columns.
        quantiles: [heavy columns, quantiles].
    """

    mean: np.ndarray
    spread: np.ndarray
    is_flag: np.ndarray
    heavy: np.ndarray
    quantiles: np.ndarray

    @classmethod
    def fit(cls, source: Source) -> Self | None:
        numeric = NumericColumns.all_of(source).where(~count_columns(source))
        if not numeric.width:
            return None
        values = to_dense(numeric.read(source)[sample_rows(len(source), _SAMPLE).numpy()])
        is_flag = ((values == 0) | (values == 1) | np.isnan(values)).all(axis=0)
        heavy = _heavy_tailed(values) if source.scaling == "adaptive" else np.zeros(0, int)
        quantiles = fit_quantiles(values[:, heavy])
        mean, spread = _mean_and_spread(_tamed(values, heavy, quantiles))
        if source.scaling == "standard":
            mean[is_flag], spread[is_flag] = 0, 1
        return cls(numeric.positions, numeric.columns, mean, spread, is_flag, heavy, quantiles)

    def transform(self, source: Source) -> np.ndarray:
        values = _tamed(to_dense(self.read(source)), self.heavy, self.quantiles)
        with np.errstate(over="ignore", invalid="ignore"):  # a wild cell ends at the clip
            scores = values - self.mean.astype(values.dtype)
            scores /= self.spread.astype(values.dtype)
            scores = np.nan_to_num(scores.astype(np.float32, copy=False), copy=False)
        np.clip(scores, -_LARGEST_SCORE, _LARGEST_SCORE, out=scores)
        if source.scaling != "standard":
            scores /= np.float32(np.sqrt(self.width))  # rows of about unit length, like TF-IDF's
        return scores


def _heavy_tailed(values: np.ndarray) -> np.ndarray:
    """The places of the columns whose root mean square deviation is far above their mean one."""
    heavy = []
    for place, column in enumerate(values[sample_rows(len(values), _MEDIAN_SAMPLE).numpy()].T):
        known = column[np.isfinite(column)].astype(np.float64)
        if len(np.unique(known)) < _FEWEST_LEVELS:
            continue
        deviations = np.abs(known - np.median(known))
        deviations /= deviations.max()  # so that no square overflows
        if np.sqrt(np.square(deviations).mean()) > _HEAVY_TAIL * deviations.mean():
            heavy.append(place)
    return np.array(heavy, int)


def _tamed(values: np.ndarray, heavy: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    if not len(heavy):
        return values
    values = values.copy()
    values[:, heavy] = normal_scores(values[:, heavy], quantiles)
    return values


def _mean_and_spread(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each column of `values`, without its gaps and its wild cells."""
    if not len(values):
        return np.zeros(values.shape[1]), np.full(values.shape[1], np.inf)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # an empty column
        scaler = StandardScaler().fit(np.where(_is_wild(values), np.nan, values))
    mean, spread = np.nan_to_num(scaler.mean_), np.sqrt(scaler.var_)
    return mean, np.where(spread > _ROUNDING * np.abs(mean), spread, np.inf)


def _is_wild(values: np.ndarray) -> np.ndarray:
    sample = values[sample_rows(len(values), _MEDIAN_SAMPLE).numpy()]
    median = np.nanmedian(sample, axis=0)
    deviations = np.abs(sample - median)
    typical = np.nanmedian(np.where(deviations > 0, deviations, np.nan), axis=0)
    return np.isinf(values) | (np.abs(values - median) > _WILD * typical)
