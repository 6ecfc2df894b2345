"""Which columns format 1 took for ends, ids, features and classes."""

import re

import pandas as pd

from app.state.format_one import names
from engine.core import limits
from engine.data import headers
from engine.data.attributes import as_text
from engine.data.cells import CellError, is_gap, parse_column
from engine.data.readers.contents import Table

_ID_LIKE = re.compile(r"(?i:(^|[\W_])(id|uuid|idx|index))$|[a-z]I[dD]$|^Unnamed: \d+$")


def edge_columns(edges: Table, roles: dict[str, str]) -> tuple[list[str], str | None]:
    """The two ends and the weight of `edges`, given the user's `roles`."""
    told = {headers.named(edges.columns, name, edges.name): role for name, role in roles.items()}
    chosen = {role: column for column, role in told.items()}
    free = [column for column in edges.columns if column not in told]
    pairs = ([headers.find(free, [end]) for end in pair] for pair in names.ENDPOINTS)
    guessed = next(([str(end) for end in pair] for pair in pairs if all(pair)), None)
    if guessed is None:
        not_ends = (*names.EDGE_ID, "interaction", "weight")
        guessed = [column for column in free if headers.plain(column) not in not_ends]
        if len(guessed) < 2:
            guessed = [column for column in free if headers.plain(column) != "weight"]
    ends = [chosen.get(role) or guessed.pop(0) for role in ("source", "target")]
    rest = [column for column in free if column not in ends]
    weight = chosen.get("weight") or headers.find(rest, names.WEIGHT)
    if not edges.has_header:
        weight = weight or next(iter(rest), None)
    if weight and "weight" not in chosen and not headers.plain(weight).endswith("weight"):
        is_numeric = as_text(edges.frame[weight].head(100)).str.fullmatch(r"[-+\d.,eE]*").all()
        weight = weight if is_numeric else None
    return ends, weight


def id_column(
    frame: pd.DataFrame, roles: dict[str, str], ids: pd.Series, id_names: tuple[str, ...]
) -> str:
    """The column of `frame` that `roles` names as the id, or else that holds most of `ids`."""
    columns = list(frame.columns)
    for column, role in roles.items():
        if role == "id" and column in columns:
            return column
    sample = ids.iloc[:: len(ids) // 500 + 1]
    likely = list(filter(None, (headers.find(columns, [name]) for name in id_names)))
    others = sorted(columns[:10], key=lambda column: not headers.plain(column))

    def found(column: str) -> float:
        return float(sample.isin(as_text(frame[column])).mean()) if len(sample) else 0.0

    if likely and found(max(likely, key=found)):
        return max(likely, key=found)
    return max([*likely, *others], key=found)


def guess_roles(frame: pd.DataFrame, fixed: dict[str, str]) -> dict[str, str]:
    """A role for every column of `frame`: the one in `fixed`, or a guess other than the class."""
    roles = {column: fixed.get(column) or _guess(frame[column]) for column in frame.columns}
    is_export = {"confidence", "source"} <= set(roles)
    if is_export and frame["source"].isin(["given", "predicted"]).all():
        has_label = roles.get("label", "name") != "name"
        own = headers.find(roles, ["label" if has_label else "class"])
        for column, role in roles.items():
            is_class = headers.plain(column.removeprefix("original_")) in names.PLAINLY_CLASS
            is_stale = is_class and column != own and role != "name"
            if (is_stale or column in ("confidence", "source")) and column not in fixed:
                roles[column] = "ignore"
    return roles


def _guess(values: pd.Series) -> str:
    header = str(values.name)
    name = headers.plain(header)
    text = as_text(values.iloc[:: len(values) // 2_000 + 1])
    if is_gap(text).all():
        text = as_text(values)
    filled = text[~is_gap(text)]
    if filled.empty or name in names.BOOKKEEPING:
        return "ignore"
    distinct = filled.nunique() / len(filled)
    if filled.str.fullmatch(r"#[0-9a-fA-F]{6}|rgba?\(.*\)").all():
        return "ignore"
    if name == "label" and distinct > 0.9 and len(filled) > max(2, 0.9 * len(text)):
        return "name"
    if _ID_LIKE.search(header) and distinct > 0.9:
        return "ignore"
    may_be_date = filled.str.contains(r"\d[-/. ]\w+[-/. ]\d|, \d{4}").any()
    for role in ("date", "number") if may_be_date else ("number",):
        try:
            parse_column(values, role)
            return role
        except CellError as error:
            is_mostly_numbers = filled.str.fullmatch(r"[+-]?[\d.,]+").mean() > 0.75
            if error.ambiguous or (role == "number" and is_mostly_numbers and distinct > 0.2):
                return "ignore"
    words = filled.str.count(r"\w{2,}").mean()
    is_short_title = name in names.NAME and name != "label" and words < 3
    if distinct > 0.5 and (name.endswith("name") or is_short_title):
        return "name"
    if (distinct > 0.5 or filled.nunique() > 100) and (words >= 3 or filled.str.len().mean() > 30):
        return "text"
    if distinct > 0.9 and len(filled) > 20:
        return "text" if words >= 2 else "name"
    return "category"


def guess_class(
    frame: pd.DataFrame, roles: dict[str, str], fixed: dict[str, str], only_column: bool
) -> str | None:
    """The class among the columns of `frame` that have `roles` and are not `fixed`.

    With `only_column`, a table's one column is its class, whatever it is called.
    """

    def could_be(column: str) -> bool:
        if headers.plain(column) in ("class", "label"):
            return True
        text = as_text(frame[column])
        values = text[~is_gap(text)].drop_duplicates()
        are_whole = roles[column] == "number" and values.str.fullmatch(r"-?\d+(?:\.0)?").all()
        is_coordinate = headers.plain(column) == "y" and headers.find(roles, ["x"])
        are_few = len(values) <= min(limits.most("classes"), max(3, len(text) / 2))
        return (roles[column] == "category" or are_whole) and are_few and not is_coordinate

    free = [c for c, role in roles.items() if c not in fixed and role not in ("name", "date")]
    by_name = {headers.plain(column): column for column in reversed(free)}
    named = [by_name[name] for name in names.CLASS if name in by_name and could_be(by_name[name])]
    if named:
        return next((column for column in named if as_text(frame[column]).nunique() > 1), named[0])
    used = [column for column in free if roles[column] != "ignore"]
    categories = [column for column in used if roles[column] == "category" and could_be(column)]
    if len(categories) != 1:
        return None
    is_begun = (as_text(frame[categories[0]]) == "").mean() > 0.7
    return categories[0] if is_begun or (only_column and len(used) == 1) else None


def class_spellings(values: pd.Series) -> dict[str, str]:
    """Those of a table's class `values` that were not taken as typed."""
    found = set(as_text(values).unique())
    marks = ("n/a", "#n/a", "nan", "null", "?", "\\n", "<na>")
    unknown = {name for name in found if name.lower() in marks}
    others = found - unknown - {"NA"}
    if "NA" in found and not any(re.fullmatch("|[A-Z]{2,5}", name) for name in others):
        unknown.add("NA")
    spellings = dict.fromkeys(unknown, "")
    if all(re.fullmatch(r"|-?\d+\.0", name) for name in others):
        spellings |= {name: name.removesuffix(".0") for name in others if name}
    return spellings
