"""Numbers, dates and molecules as people spell them."""

import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from engine.data.attributes import as_text

GAPS = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "?", ".", "\\n"]
GAPS += ["#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"]  # what a failed formula leaves
NUMBER = r"[+-]?\d[\d.,]*(?:[eE][+-]?\d+)?"  # loosely, in any spelling
_EMPTY, _NO_TEXT = pa.scalar("", pa.large_string()), pa.scalar(None, pa.large_string())
_DECORATION = "[$€£¥%\\s\u00a0\u202f'’]"
# Each way to write a number: its pattern, its thousands mark and its decimal mark.
_SPELLINGS = [
    (r"[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", ",", "."),
    (r"[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?|,\d+)(?:[eE][+-]?\d+)?", ".", ","),
]
DATE = r"(?:\d{1,4}[-/. ]+\w{1,9}[-/., ]+\d{1,4}|[A-Za-z]{3,9}\.? \d{1,2},? \d{4})(?:[T ,].*)?"
# Unix time from 1980 to 2100 in seconds, milli-, micro- and nanoseconds; years; and 20240131.
_TIME_RANGES = [(3e8 * 1000**power, 4.2e9 * 1000**power) for power in range(4)]
_TIME_RANGES += [(1800, 2100), (18000101, 21001231)]
_ATOM = r"(?:Cl|Br|[BCNOPSFIbcnops*]|\[[^\]\s]+\])"
SMILES = re.compile(rf"{_ATOM}(?:{_ATOM}|[-=#:/\\().%\d])*")
_BRANCH_OR_RING = r"[(=]|1.+1.*[A-Za-z]|[A-Za-z]1[A-Za-z]+1"  # which a code such as C12 lacks
_NEARLY_ALL, _MANY = 0.9, 0.3  # of a column's cells


class CellError(ValueError):
    """A cell that keeps its column from being read as asked.

    Attributes:
        position: The cell's place in the column.
        ambiguous: Whether it could be read in two ways, as opposed to none.
    """

    def __init__(
        self, values: pd.Series, bad: pd.Series, problem: str, ambiguous: bool = False
    ) -> None:
        self.position, self.ambiguous = int(bad.to_numpy().argmax()), ambiguous
        super().__init__(f"'{values.iloc[self.position][:60]}' {problem}")


def is_gap(text: pd.Series) -> pd.Series:
    """Whether each cell of `text` is one of the ways to write that a value is missing."""
    return text.str.lower().isin(GAPS)


def are_codes(values: pd.Series) -> bool:
    """Whether `values` are digits that a float would change: `01000`, or a 16-digit account."""
    if pd.api.types.is_float_dtype(values):
        return False
    return bool(as_text(values).str.fullmatch(r"0\d+|\d{16,}").any())


def are_times(numbers: np.ndarray) -> bool:
    """Whether `numbers` all lie in one of the ranges in which programs write a time as a number."""
    numbers = numbers[~np.isnan(numbers)]
    if not len(numbers):
        return False
    return any(low <= numbers.min() and numbers.max() <= high for low, high in _TIME_RANGES)


def are_smiles(texts: pd.Series) -> bool:
    """Whether the distinct `texts` are molecules, by their spelling alone."""
    if len(texts) <= 2 or texts.map(SMILES.fullmatch).notna().mean() <= _NEARLY_ALL:
        return False
    return bool(texts.str.contains(_BRANCH_OR_RING).mean() > _MANY)


def plain_numbers(values: pd.Series) -> np.ndarray | None:
    """`values` as floats if all are written as a program writes them, and else None. It is fast."""
    if pd.api.types.is_numeric_dtype(values):
        return values.to_numpy(dtype=np.float64, na_value=np.nan)
    text = pa.array(as_text(values).array)
    try:
        numbers = pc.cast(pc.if_else(pc.equal(text, _EMPTY), _NO_TEXT, text), pa.float64())
    except pa.ArrowInvalid:
        return None
    return numbers.to_numpy(zero_copy_only=False)


def parse_numbers(values: pd.Series) -> np.ndarray:
    """`values` as floats, with NaN for gaps. One spelling must fit them all, or `CellError`."""
    numbers = plain_numbers(values)
    if numbers is not None:
        return numbers
    text = as_text(values)
    gaps = is_gap(text)
    bare = text.str.normalize("NFKC").str.replace(_DECORATION, "", regex=True).str.replace("−", "-")
    bare = bare.str.replace(r"^\((.*)\)$", r"-\1", regex=True)  # the accountant's minus
    fits, readings = [], []
    for pattern, thousands, decimal in _SPELLINGS:
        fits.append(gaps | bare.str.fullmatch(pattern))
        if fits[-1].all():
            digits = bare.mask(gaps).str.replace(thousands, "").str.replace(decimal, ".")
            readings.append(digits.astype(float).to_numpy())
    if not readings:
        best_fit = max(fits, key=lambda fit: fit.sum())
        raise CellError(text, ~best_fit, "is not a number")
    has_comma = bare.str.contains(",")
    if len(readings) > 1 and has_comma.any():
        problem = "has a comma that could mark thousands or decimals"
        raise CellError(text, has_comma, problem, ambiguous=True)
    return readings[0]


def parse_dates(values: pd.Series) -> np.ndarray:
    """`values` as days since 1970, with NaN for gaps. One format must fit all, or `CellError`."""
    text = as_text(values)
    gaps = is_gap(text)
    if gaps.all():
        return np.full(len(text), np.nan)
    fits = gaps | text.str.fullmatch(DATE)
    if not fits.all():
        raise CellError(text, ~fits, "is not a date")
    attempts = [
        pd.to_datetime(text.mask(gaps), format=each, errors="coerce", utc=True)
        for each in _date_formats(text[~gaps].iloc[0])
    ]
    readings = [dates for dates in attempts if (dates.notna() | gaps).all()]
    if not readings:
        best_attempt = max(attempts, key=lambda dates: dates.count())
        raise CellError(text, best_attempt.isna() & ~gaps, "is not a date")
    for other in readings[1:]:
        differs = (other != readings[0]) & ~gaps
        if differs.any():
            problem = "could be day first or month first (use 2024-01-31)"
            raise CellError(text, differs, problem, ambiguous=True)
    since_1970 = readings[0] - pd.Timestamp(0, tz="UTC")
    return (since_1970 / pd.Timedelta(days=1)).to_numpy(np.float64)


def _date_formats(date: str) -> list[str]:
    """The formats in which a column that starts with `date` may be."""
    is_year_first = date[:4].isdigit()
    if is_year_first and date[4] == "-":
        return ["ISO8601"]
    with warnings.catch_warnings(action="ignore"):  # it warns where `dayfirst` cannot hold
        guessed = [
            guess_datetime_format(date, day_first) for day_first in (False, not is_year_first)
        ]
    short_years = [
        order.replace("/", mark) for order in ("%m/%d/%y", "%d/%m/%y", "%d/%b/%y") for mark in "/.-"
    ]
    return [*filter(None, guessed), *short_years]


def parse_column(values: pd.Series, role: str) -> np.ndarray:
    """`values` as floats: days for the `role` "date", and otherwise numbers."""
    return parse_dates(values) if role == "date" else parse_numbers(values)


def shield(text: pd.Series) -> pd.Series:
    """`text` with an apostrophe before whatever a spreadsheet would run as a formula."""
    is_negative_number = text.str.fullmatch(r"-\d+(?:\.\d+)?(?:[eE][+-]?\d+)?")
    is_risky = text.str.match(r"'*[=+\-@\t\r]") & ~is_negative_number
    return text.mask(is_risky, "'" + text)


def unshield(text: pd.Series) -> pd.Series:
    """`text` without the apostrophes that `shield` put there."""
    if not text.str.startswith("'").any():
        return text
    return text.str.replace(r"^'('*[=+\-@\t\r])", r"\1", regex=True)
