"""Which column holds the class."""

import pandas as pd

from engine.core import limits
from engine.core.errors import InputError, listing
from engine.data import headers
from engine.data.attributes import as_text, distinct_text, is_filled
from engine.data.cells import is_gap
from engine.data.classes import are_measurements
from engine.data.mapping.options import Reading
from engine.data.mapping.questions import ask
from engine.data.readers.contents import Table

_MOSTLY_EMPTY = 0.7  # of a column that someone has begun to fill
_MOST_SOURCES = 6  # an export's four, and a few that a person typed in


def is_export(table: Table) -> bool:
    """Whether Graphshot wrote `table`, so that most of its classes are a model's predictions."""
    if not {"confidence", "source"} <= set(table.columns):
        return False
    marks = set(distinct_text(table.frame["source"]))
    return bool(marks & {"given", "predicted", "unfamiliar"}) and len(marks) <= _MOST_SOURCES


def model_columns(table: Table) -> list[str]:
    """The columns of an export that the model wrote, apart from the class."""
    columns = table.columns
    source = columns.index("source")
    own = ["confidence", *columns[columns.index("confidence") : source], "source"]
    if columns[source + 1 : source + 2] == ["novelty"]:
        own.append("novelty")
    return list(dict.fromkeys(own))


def exported_class(table: Table) -> str:
    """The column of an export that holds its classes. In a graph file `label` is a node's name."""
    before = table.columns[: table.columns.index("confidence")]
    own = [column for column in before if column in ("label", "class")]
    return own[-1] if own else str(headers.find(table.columns, ["class", "label"]))


def check_not_measurements(table: Table, column: str) -> None:
    """Refuse the `column` of `table` as the class if it holds quantities."""
    if are_measurements(table.frame[column]):
        raise InputError(
            f"Column '{column}' of {table.name} holds numbers such as "
            f"{listing(distinct_text(table.frame[column]), 3)}, which are measurements and not "
            "classes. Put them into a few named ranges first."
        )


def find_class_column(
    table: Table, roles: dict[str, str], free: list[str], by_custom: bool, reading: Reading
) -> str | None:
    """The class column of a node table, if it has one.

    That is one named like a class, the table's only column, or one that someone began to fill.

    Args:
        table: The node table.
        roles: The role that each column has so far.
        free: The columns whose role was only guessed.
        by_custom: Whether the last column counts too, as it does in a table of examples.
        reading: Is told of a column that is named like the class and holds measurements.
    """
    free = [column for column in free if roles[column] not in ("name", "date")]
    by_name = {headers.plain(column): column for column in reversed(free)}
    named = []
    for column in (by_name[name] for name in headers.CLASS if name in by_name):
        if headers.plain(column) in ("class", "label") and are_measurements(table.frame[column]):
            reading.explain(measurement_note(column, table.name))
        elif _could_be_class(table, column, roles):
            named.append(column)
    if named:  # Neo4j and Gremlin give every node a label, often the same one
        varied = [column for column in named if as_text(table.frame[column]).nunique() > 1]
        return (varied or named)[0]
    used = [column for column in free if roles[column] != "ignore"]
    categories = [c for c in used if roles[c] == "category" and _could_be_class(table, c, roles)]
    if len(categories) == 1:
        is_begun = 1 - is_filled(table.frame[categories[0]]).mean() > _MOSTLY_EMPTY
        is_varied = len(distinct_text(table.frame[categories[0]])) > 1
        is_alone = len(used) == 1 and reading.mapping.labels is None
        is_last = by_custom and categories[0] == table.columns[-1]
        if is_begun or (is_varied and (is_alone or is_last)):
            return categories[0]
    if not table.has_header and len(used) > 1 and _ends_word_flags(table, used, roles):
        return used[-1]
    return None


def measurement_note(column: str, source: str) -> str:
    """Why `column` of the file `source` gives no classes."""
    return f"'{column}' in {source} holds numbers that are measurements, so it is not the class."


def _could_be_class(table: Table, column: str, roles: dict[str, str]) -> bool:
    name = headers.plain(column)
    if name in ("class", "label"):
        return True
    if name == "y" and headers.find(roles, ["x"]):
        return False
    values = distinct_text(table.frame[column])
    values = values[~is_gap(values)]
    are_whole = roles[column] == "number" and values.str.fullmatch(r"-?\d+(?:\.0)?").all()
    most = min(limits.most("classes"), max(3, len(table.frame) / 2))
    return (roles[column] == "category" or are_whole) and len(values) <= most


def _ends_word_flags(table: Table, used: list[str], roles: dict[str, str]) -> bool:
    """Cora's `.content` has a 0 or 1 for each word, and then the class."""
    *flags, last = used
    if len(distinct_text(table.frame[last])) < 3 or not _could_be_class(table, last, roles):
        return False
    return all(as_text(table.frame[column]).isin(["0", "1"]).all() for column in flags)


def class_of_each_graph(table: Table, owner: str, column: str) -> pd.Series:
    """The distinct classes that `column` of `table` gives each graph, by the ids in `owner`."""
    pairs = pd.DataFrame({"id": as_text(table.frame[owner]), "y": as_text(table.frame[column])})
    pairs = pairs[pairs["y"] != ""].drop_duplicates()
    return pairs["y"].set_axis(pairs["id"]).rename(column)


def find_graph_class_column(table: Table, keys: list[str], reading: Reading) -> str | None:
    """The column that has one class for each graph of a collection.

    Args:
        table: Its nodes, edges or graphs.
        keys: The columns that hold ids, with the graph's first.
        reading: Has the column that the user named, if any.
    """
    columns = [column for column in table.columns if column not in keys]
    wanted = reading.options.label_column
    told = [name for name, role in reading.options.roles.items() if role == "class"]
    if wanted or told:
        candidates = [headers.match(columns, wanted or told[0])]
    else:
        others = {headers.match(columns, name) for name in reading.options.roles}
        others |= {headers.match(columns, name) for name in reading.options.edge_roles}
        names = [name for name in headers.CLASS if name != "value" or len(keys) < 3]
        candidates = [headers.find(set(columns) - others, [name]) for name in names]
    for column in filter(None, candidates):
        classes = class_of_each_graph(table, keys[0], column)
        mixed = classes.index[classes.index.duplicated()]
        if mixed.empty:
            return column
        is_meant = wanted or told or headers.plain(column) in ("class", "graphlabel")
        if is_meant and reading.mapping.labels is None:
            raise InputError(
                f"{table.name}: graph '{mixed[0]}' has several classes in '{column}'. Give it one."
            )
    return None


def find_label_column(table: Table, key: str, wanted: str | None) -> str:
    """The class column of a table of labels, whose ids are in `key`. `wanted` is the user's."""
    rest = [c for c in table.columns if c != key and not headers.names_row_numbers(c)]
    if not rest:
        raise InputError(
            f"{table.name} needs two columns, an id and a class, but has only '{key}'."
        )
    column = headers.match(rest, wanted) if wanted else None
    if column is None and is_export(table):
        column = exported_class(table)
    column = column or headers.find(rest, headers.CLASS)
    if column is None and len(rest) > 1:
        text = f"Which column of {table.name} is the class: {listing(rest)}?"
        raise ask(text, "label_column", rest, table)
    return column or rest[0]
