"""Guessing what each column of a node table is for."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from engine.core import limits
from engine.core.errors import InputError, listing
from engine.data import headers
from engine.data.attributes import ROLES, as_text
from engine.data.cells import CellError, is_gap, parse_column
from engine.data.report import Report

_SAMPLE = 2_000  # rows enough to tell names from categories from prose
_ID_LIKE = re.compile(r"(?i:(^|[\W_])(id|uuid|idx|index))$|[a-z]I[dD]$|^Unnamed: \d+$")


def assign_roles(
    table: pd.DataFrame,
    fixed: Mapping[str, str],
    source: str,
    report: Report,
    guess_class: bool = True,
    only_column: bool = True,
) -> dict[str, str]:
    """A role for every column: the one in `fixed`, or a guess. At most one is the class.

    With `only_column`, a table's one category column is its class whatever it is called.
    """
    roles = {}
    for column in table.columns:
        role = fixed.get(column) or _guess(table[column], source, report)
        if role not in ROLES:
            raise InputError(
                f"'{role}' is not a role for column '{column}'. Use one of {listing(ROLES)}."
            )
        if column in fixed and role in ("number", "date"):
            try:
                parse_column(table[column], role)
            except CellError as error:
                place = f"{source}, row {table.index[error.position]}, column '{column}'"
                raise InputError(
                    f"{place}: {error}. Correct it, or give the column another role."
                ) from None
        roles[column] = role
    if {"confidence", "source"} <= set(roles) and table["source"].isin(
        ["given", "predicted"]
    ).all():
        # An export of ours, in which the class column that it was made from is not a feature either.
        own = headers.find(
            roles, ["class"] if "label" not in roles or roles["label"] == "name" else ["label"]
        )
        stale = [
            c
            for c in roles
            if headers.plain(c.removeprefix("original_")) in headers.CLASS[:8]
            and c != own
            and roles[c] != "name"
        ]
        roles |= {
            column: "ignore" for column in ("confidence", "source", *stale) if column not in fixed
        }
        predicted = (table["source"] == "predicted").sum()
        report.count(
            predicted, f"Classes in {source} that were a model's predictions, now read as labels"
        )
    classes = [column for column, role in roles.items() if role == "class"]
    if len(classes) > 1:
        raise InputError(
            f"Only one column can be the class, not {listing(classes)}. Change the others."
        )
    if guess_class and not classes and (column := _guess_class(table, roles, fixed, only_column)):
        roles[column] = "class"
    return roles


def read_classes(values: pd.Series, source: str, report: Report) -> pd.Series:
    """A class column as text, empty where the class is unknown."""
    text = as_text(values)
    marks = text.str.lower().isin(["n/a", "#n/a", "nan", "null", "?", "\\n", "<na>"])
    others = pd.Series(text[~marks & (text != "NA")].unique(), dtype="str")
    # R writes NA for a gap. Beside real gaps, or codes such as EU, it is a class (North America).
    if not ((others == "").any() or others.str.fullmatch("[A-Z]{2,5}").any()):
        marks |= text == "NA"
    report.count(marks.sum(), f"Classes in {source} read as unknown", text[marks].unique())
    text = text.mask(marks, "")
    if (
        others[others != ""].str.fullmatch(r"-?\d+\.0").all()
    ):  # whole numbers, as pandas saves them beside gaps
        text = text.str.removesuffix(".0")
    names = pd.Series(text[text != ""].unique(), dtype="str")
    limits.check_size("classes", len(names), f"Column '{values.name}' of {source}")
    twins = names[names.str.lower().duplicated(keep=False)]
    report.count(len(twins), "Classes that differ only in letter case, kept apart", twins)
    return text


def _guess(values: pd.Series, source: str, report: Report) -> str:
    header = str(values.name)
    name = headers.plain(header)
    text = as_text(values.iloc[:: len(values) // _SAMPLE + 1])
    filled = text[~is_gap(text)]
    if filled.empty:
        text = as_text(values)
        filled = text[~is_gap(text)]
    if filled.empty:
        return "ignore"
    distinct = filled.nunique() / len(filled)
    if name in headers.BOOKKEEPING or filled.str.fullmatch(r"#[0-9a-fA-F]{6}|rgba?\(.*\)").all():
        return "ignore"
    if name == "label" and distinct > 0.9 and len(filled) > 0.9 * len(text) and len(filled) > 2:
        return "name"
    if _ID_LIKE.search(header) and distinct > 0.9:
        return "ignore"
    for role in (
        ("date", "number")
        if filled.str.contains(r"\d[-/. ]\w+[-/. ]\d|, \d{4}").any()
        else ("number",)
    ):
        try:
            parse_column(values, role)
            return role
        except CellError as error:
            if error.ambiguous or (role == "number" and _mostly_numbers(filled) and distinct > 0.2):
                place = f"{source}, row {values.index[error.position]}"
                report.notes.append(
                    f"Column '{header}' is left out of the features. {place}: {error}."
                )
                return "ignore"
    words = filled.str.count(r"\w{2,}").mean()
    if distinct > 0.5 and (
        name.endswith("name") or (name in headers.NAME and name != "label" and words < 3)
    ):
        return "name"
    if (distinct > 0.5 or filled.nunique() > 100) and (words >= 3 or filled.str.len().mean() > 30):
        return "text"
    if distinct > 0.9 and len(filled) > 20:
        return "text" if words >= 2 else "name"
    return "category"


def _mostly_numbers(filled: pd.Series) -> bool:
    return bool(filled.str.fullmatch(r"[+-]?[\d.,]+").mean() > 0.75)


def _guess_class(
    table: pd.DataFrame, roles: dict[str, str], fixed: Mapping[str, str], only_column: bool
) -> str | None:
    """A column named like a class; or else the table's only column, or one that someone began to fill."""

    def could_be(column: str) -> bool:
        text = as_text(table[column])
        names = text[~is_gap(text)].drop_duplicates()
        if headers.plain(column) in ("class", "label"):
            return True
        whole = roles[column] == "category" or (
            roles[column] == "number" and not (_fractions(names)).any()
        )
        coordinate = headers.plain(column) == "y" and headers.find(roles, ["x"])
        return (
            whole
            and not coordinate
            and len(names) <= min(limits.most("classes"), max(3, len(text) / 2))
        )

    free = [
        column
        for column, role in roles.items()
        if column not in fixed and role not in ("name", "date")
    ]
    by_name = {headers.plain(column): column for column in reversed(free)}
    named = [by_name[name] for name in headers.CLASS if name in by_name and could_be(by_name[name])]
    if named:  # Neo4j and Gremlin give every node a label, often the same one
        return next((column for column in named if as_text(table[column]).nunique() > 1), named[0])
    used = [column for column in free if roles[column] != "ignore"]
    categories = [column for column in used if roles[column] == "category" and could_be(column)]
    begun = [column for column in categories if (as_text(table[column]) == "").mean() > 0.7]
    if only_column and len(used) == len(categories) == 1:
        return categories[0]
    return begun[0] if len(begun) == len(categories) == 1 else None


def _fractions(names: pd.Series) -> np.ndarray:
    return ~names.str.fullmatch(r"-?\d+(?:\.0)?").to_numpy()
