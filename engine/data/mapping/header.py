"""Whether a row of cells is a header or the first row of data."""

import re
from itertools import pairwise

import pandas as pd

from engine.data import headers
from engine.data.cells import DATE, GAPS, NUMBER, SMILES, are_smiles
from engine.data.mapping.names import are_paired

_ROWS, _COLUMNS = 200, 50  # of the corner that is looked at
_KEY_COLUMNS = 3  # the first few, among which an id comes up again
_VALUE = re.compile(f"[$€£]?(?:{NUMBER})%?|{DATE}")


class Row:
    """The first of `cells`, with the evidence that the rows below give about it."""

    def __init__(self, cells: pd.DataFrame) -> None:
        self._cells = cells
        corner = cells.iloc[:_ROWS, :_COLUMNS].to_numpy().tolist()
        self.values: list[str] = corner[0]
        self.filled = [value for value in self.values if value]
        # Files that were joined end to end repeat their header.
        below = [row for row in corner[1:] if row != self.values]
        self._columns = [[row[at] for row in below if row[at]] for at in range(len(self.values))]

    @property
    def num_known(self) -> int:
        """How many of its cells are usual names for a column."""
        return len({headers.plain(value) for value in self.filled} & headers.KNOWN)

    @property
    def words_above_numbers(self) -> list[str]:
        """Its words that stand above a column of nothing but numbers or dates."""
        words = []
        for value, column in zip(self.values, self._columns):
            column = [cell for cell in column if cell.lower() not in GAPS]
            is_word = value.lower() not in GAPS and not _VALUE.fullmatch(value)
            if is_word and column and all(_VALUE.fullmatch(cell) for cell in column):
                words.append(value)
        return words

    @property
    def has_value(self) -> bool:
        """Whether it holds a number or a date."""
        return any(_VALUE.fullmatch(value) for value in self.filled)

    @property
    def is_units(self) -> bool:
        """Whether it gives the units of the columns, as a row below a header may."""
        if all(re.fullmatch("[-–—:]+", value) for value in self.filled):  # none, or a rule
            return True
        if self.has_value or not self.words_above_numbers or self.recurs:
            return False
        is_bracketed = self.words_above_numbers[0][0] in "(["
        return is_bracketed or not self.values[0] or len(self.words_above_numbers) > 1

    @property
    def is_numbers(self) -> bool:
        """Whether it starts with two numbers."""
        return all(re.fullmatch(NUMBER, value) for value in self.filled[:2])

    @property
    def recurs(self) -> bool:
        """Whether one of its cells comes up again below, as ids and categories do."""
        if any(value in column for value, column in zip(self.values, self._columns)):
            return True
        below = self._cells.iloc[1:, :_KEY_COLUMNS]
        keys = [value for value in self.values[:_KEY_COLUMNS] if value]
        hits = below[below.isin(keys).any(axis=1)]
        return not (hits == self.values[:_KEY_COLUMNS]).all(axis=None)

    def is_header(self, ids: pd.Series | None) -> bool | None:
        """Whether it names the columns, or None if it may be either.

        Args:
            ids: Ids that are known from other tables, which a header would not start with.
        """
        if headers.find_pair(self.values, headers.ENDPOINTS) or self._has_blank_corner():
            return True
        if self._counts_columns():
            return True
        if self.num_known >= 2 and not self.recurs:
            return True
        if ids is not None and (ids == self.values[0]).any() and not self.num_known:
            return False
        if self._has_molecule():
            return False
        if self.words_above_numbers:
            return True
        if self.recurs:
            return False
        if self._is_named():
            return True
        return False if self.has_value or self._is_spelled_like_the_rest() else None

    def _has_molecule(self) -> bool:
        return any(
            SMILES.fullmatch(value) and are_smiles(pd.Series([value, *column]).drop_duplicates())
            for value, column in zip(self.values, self._columns)
        )

    def _has_blank_corner(self) -> bool:
        """R and pandas leave the header of their row names blank."""
        names = self._columns[0]
        is_full = len(self.filled) == len(self.values) - 1
        return not self.values[0] and is_full and len(set(names)) == len(names) > 0

    def _counts_columns(self) -> bool:
        """pandas calls unnamed columns 0, 1, 2, which could also be an edge from 0 to 1."""
        width = len(self.values)
        if width < 2 or self.values != [str(number) for number in range(width)]:
            return False
        if width > _KEY_COLUMNS:
            is_edge_index = len(self._cells) == 2
            return not is_edge_index
        ends = [cell for column in self._columns[:2] for cell in column]
        if width == _KEY_COLUMNS and ends and all("." in cell for cell in self._columns[2]):
            return True
        # Below an edge from 0 to 1, other small numbers would follow.
        return bool(ends) and not any(re.fullmatch(r"\d{1,2}", cell) for cell in ends)

    def _is_named(self) -> bool:
        if self.num_known or any(headers.names_an_id(value) for value in self.filled):
            return True
        if self.is_numbers or self._is_spelled_like_the_rest():
            return False
        vocabulary = {*headers.RELATIONS, *headers.ACTORS, *headers.THINGS, "text"}
        if vocabulary & {word for value in self.filled for word in headers.words(value)}:
            return True
        first = self.filled[:_KEY_COLUMNS]
        is_pair = any(are_paired(a, b) for a, b in pairwise(first))
        return is_pair and max(map(len, first)) > 1

    def _is_spelled_like_the_rest(self) -> bool:
        """Ids such as n12 or P04637 differ only in their digits."""

        def pattern(cell: str) -> str:
            return re.sub(r"\d+", "0", cell)

        below = {pattern(cell) for column in self._columns[:2] for cell in column}
        return all(pattern(value) in below for value in self.filled[:2])

    @property
    def ids_recur_below(self) -> bool:
        """Whether the first two columns repeat their values, so that a row of new ones is odd."""
        ends = [cell for column in self._columns[:2] for cell in column]
        return len(set(ends)) < len(ends)
