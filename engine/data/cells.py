"""Numbers and dates as people spell them."""

import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from engine.data.attributes import as_text

GAPS = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "?", ".", "\\n"]
GAPS += ["#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"]  # what a failed formula leaves
_DECORATION = "[$€£¥%\\s\u00a0\u202f'’]"
# Each way to write a number: its pattern, its thousands mark and its decimal mark.
_SPELLINGS = [
    (r"[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", ",", "."),
    (r"[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?|,\d+)(?:[eE][+-]?\d+)?", ".", ","),
]
_DATE = r"(?:\d{1,4}[-/. ]+\w{1,9}[-/., ]+\d{1,4}|[A-Za-z]{3,9}\.? \d{1,2},? \d{4})(?:[T ,].*)?"


class CellError(ValueError):
    """The cell at `position` keeps a column from being read as asked."""

    def __init__(
        self, values: pd.Series, bad: pd.Series, problem: str, ambiguous: bool = False
    ) -> None:
        self.position, self.ambiguous = int(bad.to_numpy().argmax()), ambiguous
        super().__init__(f"'{values.iloc[self.position][:60]}' {problem}")


def is_gap(text: pd.Series) -> pd.Series:
    return text.str.lower().isin(GAPS)


def are_codes(values: pd.Series) -> bool:
    """Whether `values` are digits that a float would change: `01000`, or a 16-digit account."""
    if pd.api.types.is_float_dtype(values):
        return False
    return bool(as_text(values).str.fullmatch(r"0\d+|\d{16,}").any())


def parse_numbers(values: pd.Series) -> np.ndarray:
    """A column as floats, with NaN for gaps. One spelling must fit the whole column."""
    if pd.api.types.is_numeric_dtype(values):
        return values.to_numpy(dtype=np.float64, na_value=np.nan)
    text = as_text(values)
    try:
        return (
            text.where(text != "").astype("float64[pyarrow]").to_numpy(np.float64, na_value=np.nan)
        )
    except ValueError:
        gaps = is_gap(text)
    bare = text.str.normalize("NFKC").str.replace(_DECORATION, "", regex=True).str.replace("−", "-")
    bare = bare.str.replace(r"^\((.*)\)$", r"-\1", regex=True)  # the accountant's minus
    fits = [gaps | bare.str.fullmatch(pattern) for pattern, _, _ in _SPELLINGS]
    readings = [
        bare.mask(gaps)
        .str.replace(thousands, "")
        .str.replace(decimal, ".")
        .astype(float)
        .to_numpy()
        for fit, (_, thousands, decimal) in zip(fits, _SPELLINGS)
        if fit.all()
    ]
    if not readings:
        raise CellError(text, ~max(fits, key=lambda fit: fit.sum()), "is not a number")
    if len(readings) == 2 and (commas := bare.str.contains(",")).any():
        raise CellError(
            text, commas, "has a comma that could mark thousands or decimals", ambiguous=True
        )
    return readings[0]


def parse_dates(values: pd.Series) -> np.ndarray:
    """A column as days since 1970, with NaN for gaps. One format must fit the whole column."""
    text = as_text(values)
    gaps = is_gap(text)
    if gaps.all():
        return np.full(len(text), np.nan)
    if not (fits := gaps | text.str.fullmatch(_DATE)).all():
        raise CellError(text, ~fits, "is not a date")
    first = text[~gaps].iloc[0]
    if first[:4].isdigit() and first[4] == "-":
        formats = ["ISO8601"]
    else:
        with warnings.catch_warnings(action="ignore"):  # it warns where `dayfirst` cannot hold
            formats = [
                guess_datetime_format(first, day_first)
                for day_first in (False, not first[:4].isdigit())
            ]
        formats += [
            order.replace("/", mark)
            for order in ("%m/%d/%y", "%d/%m/%y", "%d/%b/%y")
            for mark in "/.-"
        ]
    parsed = [
        pd.to_datetime(text.mask(gaps), format=each, errors="coerce", utc=True)
        for each in formats
        if each
    ]
    readings = [dates for dates in parsed if (dates.notna() | gaps).all()]
    if not readings:
        raise CellError(
            text, max(parsed, key=lambda dates: dates.count()).isna() & ~gaps, "is not a date"
        )
    for other in readings[1:]:
        if (differs := (other != readings[0]) & ~gaps).any():
            raise CellError(
                text, differs, "could be day first or month first (use 2024-01-31)", ambiguous=True
            )
    return ((readings[0] - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)).to_numpy(np.float64)


def parse_column(values: pd.Series, role: str) -> np.ndarray:
    return parse_dates(values) if role == "date" else parse_numbers(values)


def shield(text: pd.Series) -> pd.Series:
    """Put an apostrophe before whatever a spreadsheet would run as a formula. `unshield` undoes it."""
    risky = text.str.match(r"'*[=+\-@\t\r]") & ~text.str.fullmatch(
        r"-\d+(?:\.\d+)?(?:[eE][+-]?\d+)?"
    )
    return text.mask(risky, "'" + text)


def unshield(text: pd.Series) -> pd.Series:
    if not text.str.startswith("'").any():
        return text
    return text.str.replace(r"^'('*[=+\-@\t\r])", r"\1", regex=True)
