"""Which two columns of a table are the ends of its edges, if any are.

Each pair of columns that could hold ids earns points for each piece of evidence. The best pair wins
if it has enough and no other has as many. With little evidence the table is one of items, and in
between the person is asked.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from engine.core.errors import listing
from engine.data import headers
from engine.data.attributes import as_text, distinct_text, is_among
from engine.data.cells import DATE, are_times, is_gap
from engine.data.mapping.ids import counts_rows, id_candidates, sample_of, whole_numbers
from engine.data.mapping.names import are_paired, names_a_node, names_a_quantity
from engine.data.mapping.options import told_column
from engine.data.mapping.questions import ask
from engine.data.readers.contents import Table

_STRONG, _FAIR, _WEAK = 3, 2, 1  # points: one strong sign settles it, and a fair one is a question
_HEAD_ROWS = 2_000
_MOST_CANDIDATES = 12
_WORDS_IN_PROSE = 7
_NARROW = 5  # columns: two ends, and little else


@dataclass
class _Column:
    """A column that could hold ids, with its first cells and all its distinct values."""

    name: str
    head: pd.Series
    values: pd.Series
    is_numeric: bool
    is_unique: bool


def find_endpoints(
    table: Table, told: dict[str, str], node_tables: list[Table], must_be_edges: bool
) -> tuple[str, str] | None:
    """The source and target columns of `table`, or None if it is a table of items.

    Args:
        table: The table, without its column of graph ids.
        told: The roles that the user gave to its columns.
        node_tables: The tables whose ids its ends would match.
        must_be_edges: Whether items are ruled out.
    """
    source, target = (told_column(told, role, table.columns) for role in ("source", "target"))
    if source is not None and target is not None:
        return source, target
    taken = {headers.match(table.columns, name) for name in told} - {source, target}
    free = [column for column in table.columns if column not in taken]
    chosen = target if source is None else source
    pair = _named_pair(table, free)
    if pair is None or (chosen is not None and chosen not in pair):
        lacks_an_end = len(free) == 2 and all(
            headers.find(free, names) for names in (["source", "target"], ["weight"])
        )
        must_be_edges = must_be_edges or lacks_an_end or bool(told)
        pair = _by_evidence(table, free, chosen, node_tables, must_be_edges)
    if pair and (pair[0] == target or pair[1] == source):
        return pair[1], pair[0]
    return pair


def _named_pair(table: Table, free: list[str]) -> tuple[str, str] | None:
    if table.declared.get("source") in free and table.declared.get("target") in free:
        return table.declared["source"], table.declared["target"]
    loose = headers.find_pair(free, headers.LOOSE_ENDPOINTS)
    if loose and not all(_could_be_ids(_head(table, end), may_be_times=True) for end in loose):
        loose = None
    return headers.find_pair(free, headers.ENDPOINTS) or loose


def _by_evidence(
    table: Table, free: list[str], chosen: str | None, node_tables: list[Table], must_be_edges: bool
) -> tuple[str, str] | None:
    columns = _without_own_key(_candidates(table, free, chosen), table, chosen)
    evidence = _Evidence(table, columns, node_tables)
    points = {
        (a.name, b.name): evidence.points(a, b)
        for a, b in combinations(columns, 2)
        if chosen in (None, a.name, b.name)
    }
    best = max(points.values(), default=0)
    winners = [pair for pair in points if points[pair] == best]
    close = [pair for pair in points if points[pair] >= max(_STRONG, best - _WEAK)]
    if len(winners) == 1 and (len(close) == 1 or (must_be_edges and len(points) == 1)):
        first, second = winners[0]
        return (second, first) if are_paired(second, first) else (first, second)
    # Many columns that are all alike are the answers of a survey, or the pixels of a picture.
    are_all_alike = len(winners) > 3 and best < _STRONG
    if not must_be_edges and (best < _FAIR or are_all_alike):
        return None
    if len(columns) < 2:
        text = (
            f"{table.name} needs two columns of ids, for the source and target of each edge, but "
            f"has {listing(table.columns)}. Separate them with commas, semicolons, tabs or spaces."
        )
        raise ask(text, "edge_roles", table.columns[:_MOST_CANDIDATES], table)
    likeliest = sorted(points, key=points.__getitem__, reverse=True)
    candidates = list(dict.fromkeys(name for pair in likeliest for name in pair))
    text = (
        f"Which two columns of {table.name} are the ends of an edge, if any are? "
        f"The columns that could be are {listing(candidates)}."
    )
    raise ask(text, "edge_roles", candidates, table)


def _head(table: Table, column: str) -> pd.Series:
    return whole_numbers(as_text(table.frame[column].head(_HEAD_ROWS)))


def _could_be_ids(head: pd.Series, may_be_times: bool = False) -> bool:
    """False for measurements, dates, prose and mostly empty columns."""
    filled = head[~is_gap(head)]
    if 2 * len(filled) < len(head) or filled.empty:
        return head.empty
    if filled.str.fullmatch(r"[$€£]?[-+]?[\d,]*\.?\d+(?:[eE][-+]?\d+)?%?").all():
        if not filled.str.fullmatch(r"-?\d+").all():
            return False
        return may_be_times or not are_times(filled.astype(float).to_numpy())
    is_time = filled.str.fullmatch(rf"{DATE}|\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?")
    is_address = filled.str.fullmatch(r"\d+(?:\.\d+){3}")
    return not (is_time & ~is_address).all() and not _is_prose(filled)


def _is_prose(head: pd.Series) -> bool:
    return bool(head.str.count(" ").mean() + 1 >= _WORDS_IN_PROSE)


def _candidates(table: Table, free: list[str], chosen: str | None) -> list[_Column]:
    is_unnamed = table.is_unnamed
    searched = set(id_candidates(table))
    columns: list[_Column] = []
    for place, name in enumerate(free):
        if name not in searched or (len(columns) >= _MOST_CANDIDATES and not names_a_node(name)):
            continue
        is_set_aside = headers.plain(name) in (*headers.PLAINLY_CLASS, "interaction", "type")
        head = _head(table, name)
        is_numeric = bool(head.str.fullmatch(r"-?\d*").all())
        # Ids as large as a time are common. A time is seldom one of the first two columns.
        may_be_times = names_a_node(name) or place < 2
        is_quantity = is_numeric and not is_unnamed and names_a_quantity(name)
        is_ruled_out = is_set_aside or is_quantity or headers.names_row_numbers(name)
        if name == chosen or (not is_ruled_out and _could_be_ids(head, may_be_times)):
            values = whole_numbers(distinct_text(table.frame[name]))
            columns.append(_Column(name, head, values, is_numeric, len(values) == len(table.frame)))
    return columns[: 2 * _MOST_CANDIDATES]


def _shared(a: _Column, b: _Column) -> float:
    """The Jaccard index of two columns' values: |A ∩ B| / |A ∪ B|."""
    both = int(is_among(a.values, b.values).sum())
    return both / max(1, len(a.values) + len(b.values) - both)


def _without_own_key(columns: list[_Column], table: Table, chosen: str | None) -> list[_Column]:
    """Without a first column that numbers, names or times the edges themselves."""
    if len(columns) < 3 or columns[0].name == chosen:
        return columns
    first, rest = columns[0], columns[1:]
    if any(are_paired(first.name, other.name) for other in rest) and not table.is_unnamed:
        return columns
    with_next, among_rest = _shared(first, rest[0]), _shared(rest[0], rest[1])
    if first.is_numeric and are_times(first.values.astype(float).to_numpy()) and not with_next:
        return rest if among_rest else columns
    if not first.is_unique:
        return columns
    is_named_key = headers.names_an_id(first.name) or counts_rows(first.head)
    with_any = max(_shared(first, other) for other in rest)
    is_key = among_rest > with_next or (is_named_key and not with_any)
    return rest if is_key else columns


class _Evidence:
    """What speaks for two of the `columns` of `table` being the ends of its edges."""

    def __init__(self, table: Table, columns: list[_Column], node_tables: list[Table]) -> None:
        self.table, self.columns = table, columns
        self.is_unnamed = table.is_unnamed
        self.width = sum(not headers.names_row_numbers(name) for name in table.columns)
        has_class = headers.find(table.columns, headers.PLAINLY_CLASS) is not None
        self.is_like_items = has_class or any(
            _is_prose(_head(table, c)) for c in table.columns[:20]
        )
        self.listed = {column.name for column in columns if _is_listed(column, node_tables)}

    def points(self, a: _Column, b: _Column) -> int:
        total = self._values(a, b) + self._names(a, b) + self._place(a, b)
        if {a.name, b.name} <= self.listed:
            total += _STRONG
        return total - _FAIR if self.is_like_items else total

    def _values(self, a: _Column, b: _Column) -> int:
        """Ends draw on one set of ids. Any two columns of small numbers overlap a little."""
        if _are_categories(a, b):
            return -_STRONG
        shared = _shared(a, b)
        if not shared:
            return 0
        if not a.is_numeric:
            return _STRONG
        are_counts = max(len(a.values), len(b.values)) < min(10, len(a.head) / 3)
        return _FAIR if shared >= 0.5 and not are_counts else _WEAK

    def _names(self, a: _Column, b: _Column) -> int:
        if self.is_unnamed:
            return 0
        if are_paired(a.name, b.name) or are_paired(b.name, a.name):
            stem = headers.words(a.name)[:-1]
            is_numbered = headers.words(a.name)[-1].isdigit() or len(headers.words(a.name)[-1]) == 1
            series = [name for name in self.table.columns if headers.words(name)[:-1] == stem]
            is_series = is_numbered and stem and len(series) > 2  # f1, f2, f3 are features
            return -_WEAK if is_series else _STRONG
        if names_a_node(a.name) and names_a_node(b.name):
            has_key = (a.is_unique or b.is_unique) and self.width > 2 and len(a.head) > 10
            return 0 if has_key else _STRONG
        return 0

    def _place(self, a: _Column, b: _Column) -> int:
        """By custom the ends come first, in a table that has little else."""
        if a is not self.columns[0] or b is not self.columns[1] or self.width > _NARROW:
            return 0
        texts = [column for column in self.columns if not column.is_numeric]
        if not _shared(a, b) and any(_shared(*pair) for pair in combinations(texts, 2)):
            return 0  # as in `ann knows bob`
        if self.is_unnamed:
            return _STRONG if a.name in self.table.columns[:2] else _WEAK
        if self.width > 3:
            return _WEAK if len(self.columns) == 2 else 0
        if len(self.columns) > 2:  # unless the third is like them, as three measurements are
            third = self.columns[2]
            return 0 if a.is_numeric and max(_shared(a, third), _shared(b, third)) >= 0.5 else _WEAK
        has_key = (a.is_unique or b.is_unique) and self.width > 2
        if has_key:
            return _WEAK
        return _FAIR if a.is_unique or b.is_unique else _STRONG


def _are_categories(a: _Column, b: _Column) -> bool:
    """Two columns of yes and no agree in many rows, whereas few edges are loops."""
    num_values = len(pd.concat([a.values, b.values]).unique()) if len(a.values) < 50 else np.inf
    agreement = (a.head == b.head).mean()
    is_crowded = len(a.head) > 2 * num_values**2
    return bool(agreement > 0.5 or (is_crowded and agreement > 0.5 / num_values))


def _is_listed(column: _Column, node_tables: list[Table]) -> bool:
    """Whether a node table lists most values of `column`, and those are a fair part of it."""
    sample = sample_of(column.values)
    for table in node_tables:
        if column.is_numeric and 10 * len(column.values) < len(table.frame) < 10 * len(column.head):
            continue  # a few small numbers, such as ratings, are among any ids
        for name in id_candidates(table)[:_MOST_CANDIDATES]:
            listed = whole_numbers(distinct_text(table.frame[name]))
            if 2 * len(listed) > len(table.frame) and is_among(sample, listed).mean() > 0.5:
                return True
    return False
