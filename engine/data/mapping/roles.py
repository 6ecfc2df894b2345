"""What each column is for, by its values and its name."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.errors import InputError
from engine.data import headers
from engine.data.attributes import as_text
from engine.data.cells import CellError, is_gap, parse_column, plain_numbers
from engine.data.mapping.options import Reading
from engine.data.readers.contents import Table

COLOUR = r"#[0-9a-fA-F]{6}(?:[0-9a-fA-F]{2})?|rgba?\(.*\)"
_SAMPLE = 2_000  # rows enough to tell names from categories from prose
_MAY_BE_DATE = r"\d[-/. ]\w+[-/. ]\d|, \d{4}"
_NEARLY_ALL = 0.9
_MOST_CATEGORIES, _FEWEST_NAMES = 100, 20
_WORDS_IN_PROSE, _LETTERS_IN_PROSE = 3, 30


def told_roles(table: Table, told: dict[str, str]) -> dict[str, str]:
    """The roles `told` by the user, under the names of `table`, once its cells bear them out."""
    roles = {headers.named(table.columns, name, table.name): role for name, role in told.items()}
    for column, role in roles.items():
        if role not in ("number", "date"):
            continue
        try:
            parse_column(table.frame[column], role)
        except CellError as error:
            raise InputError(
                f"{table.place(error.position)}, column '{column}': {error}. "
                "Correct it, or give the column another role."
            ) from None
    return roles


def guess_roles(table: Table, settled: dict[str, str], reading: Reading) -> dict[str, str]:
    """A role for every column of `table`: the one in `settled`, or a guess. None is the class."""
    return {
        column: settled.get(column) or _guess(values, table, reading)
        for column, values in zip(table.columns, (values for _, values in table.frame.items()))
    }


def _guess(values: pd.Series, table: Table, reading: Reading) -> str:
    header = str(values.name)
    name = headers.plain(header)
    if name in headers.BOOKKEEPING or header.startswith("Unnamed: "):
        return "ignore"
    sample = values.iloc[:: len(values) // _SAMPLE + 1]
    is_plain = name != "label" and not headers.names_an_id(header)
    if is_plain and _are_plain_numbers(values, sample):  # the fast way through a wide table
        return "number"
    if values.dtype == object and any(
        isinstance(cell, list | dict | np.ndarray) for cell in sample
    ):
        reading.explain(f"Column '{header}' is left out of the features: its cells hold lists.")
        return "ignore"
    text = as_text(sample)
    if is_gap(text).all():
        text = as_text(values)
    filled = text[~is_gap(text)]
    if filled.empty or filled.str.fullmatch(COLOUR).all():
        return "ignore"
    distinct = filled.nunique() / len(filled)
    if name == "label" and _are_display_names(filled, len(text)):
        return "name"
    if headers.names_an_id(header) and distinct > _NEARLY_ALL:
        return "ignore"
    if _are_zero_padded(filled):
        return "category"
    return _number_or_date(values, filled, table, reading) or _kind_of_text(name, filled)


def _are_plain_numbers(values: pd.Series, sample: pd.Series) -> bool:
    numbers = plain_numbers(values)
    if numbers is None or np.isnan(numbers).all() or pd.api.types.is_datetime64_any_dtype(values):
        return False
    return pd.api.types.is_numeric_dtype(values) or not _are_zero_padded(as_text(sample))


def _are_zero_padded(text: pd.Series) -> bool:
    """Whether some are like the zip code `01000`, and so codes and not quantities."""
    cells = pa.array(text.array)
    if not pc.any(pc.match_substring_regex(cells, r"^0\d{2,}$")).as_py():
        return False
    return bool(text.str.fullmatch(r"\d*").all())


def _are_display_names(filled: pd.Series, num_rows: int) -> bool:
    """Gephi's `Label` is what to call a node. A few namesakes do not make it a class."""
    num_distinct = filled.nunique()
    distinct = num_distinct / len(filled)
    if len(filled) <= _NEARLY_ALL * num_rows:  # a start on labelling may have one of each class
        return distinct > _NEARLY_ALL and num_distinct > _FEWEST_NAMES
    is_mostly_distinct = distinct > 0.6 and num_distinct > 4
    return is_mostly_distinct or (distinct > _NEARLY_ALL and num_distinct > 2)


def _number_or_date(
    values: pd.Series, filled: pd.Series, table: Table, reading: Reading
) -> str | None:
    """ "number" or "date", or "ignore" for a column that is meant as one and cannot be read so."""
    is_mostly_numbers = filled.str.fullmatch(r"[+-]?[\d.,]+").mean() > 0.75
    is_quantity = is_mostly_numbers and filled.nunique() > 0.2 * len(filled)
    roles = ("date", "number") if filled.str.contains(_MAY_BE_DATE).any() else ("number",)
    for role in roles:
        try:
            if filled.str.contains(r"\d").any():
                parse_column(values, role)
                return role
        except CellError as error:
            if error.ambiguous or (role == "number" and is_quantity):
                reading.explain(
                    f"Column '{values.name}' is left out of the features. "
                    f"{table.place(error.position)}: {error}."
                )
                return "ignore"
    return None


def _kind_of_text(name: str, filled: pd.Series) -> str:
    num_distinct = filled.nunique()
    distinct = num_distinct / len(filled)
    num_words = filled.str.count(r"\w{2,}").mean()
    is_prose = num_words >= _WORDS_IN_PROSE or filled.str.len().mean() > _LETTERS_IN_PROSE
    is_short_title = name in headers.NAME and name != "label" and num_words < _WORDS_IN_PROSE
    if distinct > 0.5 and (name.endswith("name") or is_short_title):
        return "name"
    if is_prose and (distinct > 0.5 or num_distinct > _MOST_CATEGORIES):
        return "text"
    if distinct > _NEARLY_ALL and len(filled) > _FEWEST_NAMES:
        return "text" if num_words >= 2 else "name"
    return "category"
