"""A table of ids and classes, matched to the data's nodes or graphs."""

from collections.abc import Mapping as PythonMapping
from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.data import headers
from engine.data.assembly.files import keyed_table
from engine.data.assembly.own_classes import column_classes, decide_column
from engine.data.assembly.parts import complete_rows, distinct_rows
from engine.data.attributes import as_text, distinct_text, is_among
from engine.data.classes import class_name
from engine.data.mapping.class_column import check_not_measurements, find_label_column
from engine.data.mapping.ids import id_candidates, sample_of, whole_numbers
from engine.data.mapping.kinds import find_table_kind
from engine.data.mapping.options import Reading
from engine.data.mapping.record import LabelMapping
from engine.data.readers.contents import Table

_ALIAS_COLUMNS = 30
_GIVE_BOTH = (
    "If the labels are for earlier data, give the old and the new tables together: as lists in "
    "Python, or as several DATA and --nodes on the command line."
)


class LabelTable:
    """A table of ids and classes, which replaces the data's own.

    Args:
        source: A path, a DataFrame, a Series by id, or a dict from id to class.
        ids: The ids of the data's nodes or graphs.
        columns: The node columns, by one of which the table may name the nodes.
        kinds: The kind of each node, where ids start with it.
        reading: The state of this reading.
    """

    def __init__(
        self,
        source: Any,
        ids: pd.Index,
        columns: pd.DataFrame,
        kinds: pd.Series | None,
        reading: Reading,
    ) -> None:
        assert reading.mapping.labels is not None
        self._mapping: LabelMapping = reading.mapping.labels
        self._ids, self._columns, self._reading = pd.Series(ids, dtype="str"), columns, reading
        if isinstance(source, PythonMapping | pd.Series):
            pairs = [(class_name(node), class_name(value)) for node, value in source.items()]
            source = pd.DataFrame(pairs, columns=["id", "label"], dtype="str")
        aliases = self._aliases() if reading.decides else {}
        known = pd.concat([self._ids, *aliases.values()])
        self._part = keyed_table(source, "labels", self._mapping.file, known, reading)
        self.table = self._part.table
        if reading.decides:
            self._decide(aliases, kinds)
        self.rows = np.zeros(0, np.int64)  # that `classes` found, in the table's order
        self.column = str(self._mapping.classes.column)

    def _aliases(self) -> dict[str, pd.Series]:
        """The node columns that tell nodes apart as ids do, such as igraph's `name`."""
        names = id_candidates(Table("", self._columns), headers.NODE_ID + headers.NAME)
        texts = {name: distinct_text(self._columns[name]) for name in names[:_ALIAS_COLUMNS]}
        return {
            name: text
            for name, text in texts.items()
            if len(text) > 0.9 * len(self._columns) and not text.equals(self._ids[: len(text)])
        }

    def _decide(self, aliases: dict[str, pd.Series], kinds: pd.Series | None) -> None:
        table, mapping = self.table, self._mapping
        bare = self._ids
        if kinds is not None:
            bare = self._ids.str.replace(r"^[^:]*:", "", regex=True)
        key, mapping.keyed_by = self._find_key(pd.concat([self._ids, bare]), aliases)
        self._part.mapping.keys = {"id": key}
        keys = distinct_text(table.frame[key])
        if kinds is not None and mapping.keyed_by is None:
            by_kind = {str(kind): ids for kind, ids in bare.groupby(kinds.to_numpy())}
            self._part.mapping.kinds = find_table_kind(table, key, keys, by_kind)
        targets = aliases[mapping.keyed_by] if mapping.keyed_by else bare
        num_as_typed = is_among(keys, targets).sum()
        mapping.whole_ids = bool(
            is_among(whole_numbers(keys), whole_numbers(targets)).sum() > num_as_typed
        )
        if mapping.keyed_by:
            self._reading.explain(f"{table.name} names the nodes by '{mapping.keyed_by}'.")
        column = find_label_column(table, key, self._reading.options.label_column)
        check_not_measurements(table, column)
        mapping.classes = decide_column(table, column, self._reading)

    def _find_key(self, ids: pd.Series, aliases: dict[str, pd.Series]) -> tuple[str, str | None]:
        """The column that names most nodes, and the node column by which it does, if not the id."""
        names = headers.GRAPH_ID + headers.NODE_ID
        targets = {None: whole_numbers(ids.reset_index(drop=True))} | aliases
        scores = {}
        for key in id_candidates(self.table, names)[:_ALIAS_COLUMNS]:
            values = distinct_text(self.table.frame[key])
            is_class = headers.plain(key) in headers.PLAINLY_CLASS
            is_named = headers.plain(key) in names or headers.names_an_id(key)
            for alias, target in targets.items():
                share = is_among(sample_of(values), target).mean() if len(values) else 0
                is_namesake = alias is not None and headers.plain(alias) == headers.plain(key)
                if alias is not None and not is_namesake and values.str.isdigit().all():
                    continue  # numbers match a column of measurements by chance
                is_likely = share > 0.5 and not headers.names_row_numbers(key)
                names_most = round(share * len(values))
                rank = (is_likely and is_named, is_likely and not is_class, names_most, is_namesake)
                scores[key, alias] = rank
        key, alias = max(scores, key=scores.__getitem__)
        is_own_id = alias is not None and is_among(aliases[alias], ids).all()
        return key, None if is_own_id and not scores[key, alias][3] else alias

    def classes(self) -> pd.Series:
        """The class of each node or graph, empty where the table gives none."""
        mapping, report, name = self._mapping, self._reading.report, self.table.name
        keys, targets = as_text(self._part.column("id")), self._ids
        if mapping.keyed_by:
            targets = as_text(self._columns[mapping.keyed_by]).reset_index(drop=True)
        if mapping.whole_ids:
            keys, targets = whole_numbers(keys), whole_numbers(targets)
        for kind in self._part.mapping.kinds:
            keys = keys.mask(keys != "", f"{kind}:" + keys)
        classes = column_classes(self.table, mapping.classes, self._reading)
        key = self._part.mapping.keys["id"]
        rows = Table(name, pd.DataFrame({key: keys, "class of it": classes})[classes != ""])
        rows = distinct_rows(complete_rows(rows, [key], report), [key], report)
        given = rows.frame.set_index(key)["class of it"]
        self._check_found(given.index, targets)
        if self._reading.decides:
            self._check_classes_kept(given, targets)
        places = given.index.get_indexer(targets)
        found = np.flatnonzero(places >= 0)
        self.rows = found[np.argsort(places[found], kind="stable")]
        by_row = pd.Series(given.array.take(places[found]), found, dtype="str")
        return by_row.reindex(range(len(self._ids)), fill_value="").rename(self.column)

    def _check_found(self, given: pd.Index, targets: pd.Series) -> None:
        name = self.table.name
        missing = given[~is_among(given, targets)]
        if len(given) and len(missing) == len(given):
            raise InputError(
                f"No id in {name} ({listing(given, 3)}) is in the data ({listing(targets, 3)}). "
                f"Both must spell their ids alike. {_GIVE_BOTH}"
            )
        counts_from_one = targets.iloc[0] == "1" and targets.iloc[-1] == str(len(targets))
        is_shifted = list(missing) == ["0"] and counts_from_one and targets.iloc[-1] not in given
        if is_shifted and self._reading.decides:
            raise InputError(
                f"{name} counts from 0, and the data goes by its own numbers, from 1. "
                "Add 1 to each id, or every label would land on its neighbour."
            )
        what = f"Labels in {name} left out for ids not in the data"
        self._reading.report.count(len(missing), what, missing)

    def _check_classes_kept(self, given: pd.Series, targets: pd.Series) -> None:
        """Refuse to lose a whole class, whose items would all be put into the others."""
        is_found = is_among(given.index, targets)
        lost = given[~given.isin(given[is_found])]
        if len(lost):
            raise InputError(
                f"{self.table.name} would lose {lost.nunique():,} of its {given.nunique():,} "
                f"classes ({listing(lost.unique(), 5)}), since none of their ids "
                f"({listing(lost.index, 3)}) is in the data. {_GIVE_BOTH} "
                "Otherwise correct those rows, or remove them."
            )
