"""The known classes: from a column of the data, or from the place that its format has for them."""

from typing import Any

import pandas as pd

from engine.data import headers
from engine.data.assembly.tables import Tables
from engine.data.attributes import as_text
from engine.data.classes import (
    are_measurements,
    class_spellings,
    decode_classes,
    named_classes,
)
from engine.data.mapping.class_column import (
    check_not_measurements,
    class_of_each_graph,
    exported_class,
    find_graph_class_column,
    is_export,
    measurement_note,
)
from engine.data.mapping.options import Reading
from engine.data.mapping.record import ClassMapping
from engine.data.readers.contents import Network, Table


def decide_column(table: Table, column: str, reading: Reading) -> ClassMapping:
    """How the classes in `column` of a `table` of nodes or labels are to be read."""
    spellings = class_spellings(table.frame[column], no_class=reading.options.no_class)
    given_only = is_export(table) and column == exported_class(table)
    return ClassMapping(table="nodes", column=column, spellings=spellings, given_only=given_only)


def column_classes(table: Table, mapping: ClassMapping, reading: Reading) -> pd.Series:
    """The class of each row of `table`, empty where it is unknown."""
    values = table.frame[headers.named(table.columns, str(mapping.column), table.name)]
    if mapping.given_only:
        is_given = as_text(table.frame["source"]) == "given"
        what = f"Classes in {table.name} left out because they are a model's predictions"
        reading.report.count((~is_given).sum(), what)
        values = as_text(values).where(is_given, "")
    return decode_classes(values, mapping.spellings, table.name, reading.report)


def format_classes(network: Network, reading: Reading) -> pd.Series:
    """The class of each node or graph of `network`, from the place that its format has for it."""
    values, mapping = network.classes, reading.mapping
    if reading.decides and values is not None:
        if are_measurements(values):
            reading.explain(measurement_note(str(values.name), network.name))
        else:
            mapping.classes = mapping.classes or ClassMapping()
            no_class = reading.options.no_class
            mapping.classes.spellings = class_spellings(values, network.numbered, no_class)
    if values is None or mapping.classes is None:
        return pd.Series("", index=range(len(network.ids)), dtype="str")
    classes = decode_classes(values, mapping.classes.spellings, network.name, reading.report)
    return named_classes(classes, network.class_names).reset_index(drop=True)


def add_graph_classes(network: Network, tables: Tables, reading: Reading) -> None:
    """Give `network` its graphs' classes, from a column of `tables` with one value a graph."""
    places: dict[Any, list[tuple[Table, list[str]]]] = {}
    if tables.graphs:
        places["graphs"] = [(tables.graphs, [tables.graphs.declared["graph"]])]
    else:
        for place, parts in (("nodes", tables.nodes), ("edges", tables.edges)):
            keys = [[p.mapping.keys["graph"], *p.mapping.keys.values()] for p in parts]
            places[place] = [(p.table, list(dict.fromkeys(own))) for p, own in zip(parts, keys)]
    for place, found in places.items():
        if reading.decides and found and reading.mapping.classes is None:
            column = find_graph_class_column(*found[0], reading)
            reading.mapping.classes = ClassMapping(table=place, column=column) if column else None
    chosen = reading.mapping.classes
    if chosen is None or chosen.column is None:
        return
    classes = pd.concat(
        class_of_each_graph(table, keys[0], chosen.column)
        for table, keys in places[chosen.table]
        if chosen.column in table.columns
    )
    network.classes = classes[~classes.index.duplicated(keep="last")].reindex(network.ids)
    network.numbered = chosen.table == "graphs"
    if chosen.table != "graphs":
        attributes = network.nodes if chosen.table == "nodes" else network.edges
        is_target = reading.decides and are_measurements(network.classes)
        attributes.roles[chosen.column] = "answer" if is_target else "class"
    if reading.decides and are_measurements(network.classes):
        if reading.options.label_column:
            check_not_measurements(Table(network.name, classes.to_frame()), chosen.column)
        reading.explain(measurement_note(chosen.column, network.name))
        reading.mapping.classes, network.classes = None, None
