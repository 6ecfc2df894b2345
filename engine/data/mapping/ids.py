"""Which column of a table holds its ids, and when two spellings are one id."""

from collections.abc import Iterable

import pandas as pd

from engine.core.errors import listing
from engine.data import headers
from engine.data.attributes import as_text, distinct_text, is_among, is_filled
from engine.data.cells import plain_numbers
from engine.data.mapping.questions import ask
from engine.data.readers.contents import Table

_SAMPLE = 2_000  # ids, enough to tell a match
_SEARCHED_COLUMNS = 30  # at each side of a table, besides those named like an id
_AS_GOOD = 0.1  # a column named like an id gives way only to one that matches this much more
_EXPONENT = r"\d(?:\.\d+)?[eE]\+\d\d"  # R writes 100000 as 1e+05, and a spreadsheet as 1E+05


def whole_numbers(ids: pd.Series) -> pd.Series:
    """`ids` with each whole number in its plain spelling: `1` for `1.0`."""
    if not ids.str.contains(r"\.|[eE]\+").any():
        return ids
    ids = ids.str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)
    has_exponent = ids.str.fullmatch(_EXPONENT)
    numbers = ids[has_exponent].astype(float)
    whole = numbers[numbers % 1 == 0].map("{:.0f}".format).astype("str")
    return ids.mask(ids.index.isin(whole.index), whole)


def respelled_ids(ids: pd.Series, listed: Iterable[pd.Series]) -> list[str]:
    """Those of the distinct `ids` that are another's number, written as a float.

    Args:
        ids: The ids of all tables.
        listed: The ids of each node table. One that lists both `1` and `1.0` means two nodes.
    """
    plain = whole_numbers(ids)
    if plain is ids or any(not whole_numbers(each).is_unique for each in listed):
        return []
    is_twin = plain.duplicated(keep=False) | ids.str.fullmatch(_EXPONENT)
    return ids[is_twin & (plain != ids)].tolist()


def counts_rows(values: pd.Series) -> bool:
    """Whether `values` are 0, 1, 2 and so on, or the same from 1."""
    numbers = plain_numbers(values.head(_SAMPLE))
    if numbers is None or len(numbers) < 2:
        return False
    return numbers[0] in (0, 1) and bool((numbers[1:] - numbers[:-1] == 1).all())


def sample_of(ids: pd.Series | pd.Index) -> pd.Series:
    """Some of the distinct `ids`, evenly spread, with whole numbers in their plain spelling."""
    step = len(ids) // _SAMPLE + 1
    return whole_numbers(pd.Series(ids, dtype="str").iloc[::step].reset_index(drop=True))


def id_candidates(table: Table, names: tuple[str, ...] = headers.NODE_ID) -> list[str]:
    """The columns of `table` that may hold ids: those with one of `names`, then by likelihood."""
    columns = table.columns
    by_name = {headers.plain(column): column for column in reversed(columns)}
    named = [by_name[name] for name in names if name in by_name]
    like_ids = [column for column in columns if headers.names_an_id(column)]
    at_the_sides = columns[:_SEARCHED_COLUMNS] + columns[-_SEARCHED_COLUMNS:]
    return list(dict.fromkeys([*named, *like_ids[:_SEARCHED_COLUMNS], *at_the_sides]))


def find_id_column(table: Table, ends: list[pd.Series], repeats: bool = False) -> str | None:
    """The column of a node table that matches the edges best, or None if rows go by their number.

    Args:
        table: The node table.
        ends: The distinct ids at each end of the edges.
        repeats: Whether ids may repeat, as they do from graph to graph in a collection.
    """
    samples = [sample_of(end) for end in ends if len(end)]
    if not samples:
        return own_id_column(table) or table.columns[0]
    shares = {}
    for column in id_candidates(table):
        values = whole_numbers(distinct_text(table.frame[column]))
        is_key = repeats or _is_named_id(column) or 2 * len(values) > len(table.frame)
        if is_key:
            # A table may describe only one kind of node, and so only one end.
            shares[column] = max(float(is_among(sample, values).mean()) for sample in samples)
    best = max(shares.values(), default=0)
    if not best:
        return _unmatched(table, samples)
    if _go_by_row(table, samples, best):
        return None
    close = [column for column, share in shares.items() if share and share >= best - _AS_GOOD]
    # Row numbers match any small ids, so they count only where nothing else does half as well.
    real = [column for column in shares if not headers.names_row_numbers(column)]
    if not set(close) & set(real):
        close = [
            column for column in real if 2 * shares[column] >= best and _is_named_id(column)
        ] or close
    named = [column for column in close if headers.plain(column) in headers.NODE_ID]
    if named:
        return max(named, key=shares.__getitem__)
    close = [column for column in close if column in real] or close
    close = [column for column in close if headers.names_an_id(column)] or close
    return _only_one(table, [c for c in close if shares[c] == max(shares[c] for c in close)])


def _is_named_id(column: str) -> bool:
    return headers.plain(column) in headers.NODE_ID or headers.names_an_id(column)


def _only_one(table: Table, columns: list[str]) -> str:
    first = as_text(table.frame[columns[0]])
    rivals = [column for column in columns if not as_text(table.frame[column]).equals(first)]
    leads_the_table = columns[0] == table.columns[0] and not any(map(_is_named_id, rivals))
    if rivals and not leads_the_table:
        text = (
            f"Which column of {table.name} holds the ids that the edges use: {listing(columns)}? "
            "They match equally well."
        )
        raise ask(text, "roles", columns, table)
    return columns[0]


def _go_by_row(table: Table, samples: list[pd.Series], best_share: float) -> bool:
    """Whether edges name rows of `table` from 0, as beside a bare matrix of features."""
    numbers = plain_numbers(pd.concat(samples))
    if numbers is None or best_share > 0.9 or any(map(_is_named_id, table.columns)):
        return False
    return numbers.min() == 0 and numbers.max() < len(table.frame)


def _unmatched(table: Table, samples: list[pd.Series]) -> str | None:
    if _go_by_row(table, samples, 0):
        return None
    return next(filter(_is_named_id, id_candidates(table)), table.columns[0])


def own_id_column(table: Table) -> str | None:
    """The column by which a table of items names its rows, if it has one."""
    plainly = headers.find(table.columns, ["id"])
    if plainly is not None:
        return plainly
    candidates = [column for column in id_candidates(table) if _is_named_id(column)]
    first = table.columns[0]
    is_text_key = (
        not table.has_header and not as_text(table.frame[first]).str.contains(r"[\s.]").any()
    )
    if headers.names_row_numbers(first) or (is_text_key and table.frame.shape[1] > 1):
        candidates.append(first)
    # An id is better than a name, which may be spelled another way next time.
    candidates.sort(key=lambda column: "name" in headers.plain(column))
    for column in candidates:
        if table.frame[column].is_unique and is_filled(table.frame[column]).all():
            return column
    return None
