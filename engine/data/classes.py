"""Class values. Every source's are decoded here, alike for nodes and for graphs."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from engine.core import limits
from engine.core.errors import InputError
from engine.data.attributes import as_text
from engine.data.mapping.report import Report

_NO_CLASS = {
    *("n/a", "#n/a", "nan", "null", "?", "\\n", "<na>"),
    *("unknown", "unlabelled", "unlabeled", "(unknown)", "(blank)"),
}
_WHOLE = re.compile(r"-?\d+(?:\.0+)?")
_SHORT_CODE = re.compile("[A-Z]{2,5}")
_NOT_A_LETTER = re.compile(r"[\s._,;:!'\"-]+")


def class_order(names: Iterable[str]) -> list[str]:
    """The distinct `names` in natural order, so that "2" comes before "10"."""

    def key(name: str) -> tuple[list[str], str]:
        parts = re.split(r"(\d+)", name)
        return [part.zfill(20) if part.isdigit() else part.lower() for part in parts], name

    return sorted(set(names), key=key)


def class_numbers(ids: list[str], labels: Mapping[str, str]) -> tuple[np.ndarray, list[str]]:
    """The class number that `labels` gives each of `ids`, or -1, and the classes in order."""
    classes = class_order(labels.values())
    numbers = {name: number for number, name in enumerate(classes)}
    y = [numbers[labels[item]] if item in labels else -1 for item in ids]
    return np.array(y, dtype=np.int64), classes


def class_name(value: Any) -> str | None:
    """The class that a Python `value` names, or None for None, NaN and empty text.

    It is literal, as a label that a person gives must be: "unknown" and -1 are classes here.
    A whole float is its integer, because pandas turns integers into floats beside a gap.
    """
    if hasattr(value, "item"):
        value = value.item()
    if value is None or (pd.api.types.is_scalar(value) and pd.isna(value)):
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip() or None


def class_spellings(
    values: pd.Series, numbered: bool = False, no_class: Collection[str] | None = None
) -> dict[str, str]:
    """Those of a file's class values that are not to be taken as typed, and what each one means.

    Args:
        values: The class of each node or graph.
        numbered: Whether the format counts classes from 0, as PyG's `y` does.
        no_class: The values that stand for "not known", in place of the usual ones.

    Returns:
        Such as `{"unknown": "", "2.0": "2"}`, where nothing stands for no class.
    """
    names = set(as_text(values).unique())
    unknown = _unknown_marks(names, numbered) if no_class is None else names & set(no_class)
    spellings = dict.fromkeys(sorted(unknown - {""}), "")
    known = sorted(names - unknown - {""})
    if all(_WHOLE.fullmatch(name) for name in known):  # pandas saves 1 as 1.0 beside a gap
        spellings |= {name: name.partition(".")[0] for name in known if "." in name}
    return spellings


def _unknown_marks(names: set[str], numbered: bool) -> set[str]:
    unknown = {name for name in names if name.lower() in _NO_CLASS}
    others = names - unknown - {"NA"}
    # R writes NA for a gap. Beside real gaps, or codes such as EU, it is a class (North America).
    if "NA" in names and not any(not name or _SHORT_CODE.fullmatch(name) for name in others):
        unknown.add("NA")
    if "-" in names and "+" not in names:
        unknown.add("-")
    return unknown | _negative_marks(names - unknown - {""}, numbered)


def _negative_marks(names: set[str], numbered: bool) -> set[str]:
    """-1 beside classes that count from 0. The two classes -1 and 1 are both real."""
    if not all(_WHOLE.fullmatch(name) for name in names):
        return set()
    numbers = {float(name) for name in names}
    negative = {name for name in names if float(name) < 0}
    if numbered:
        return set() if numbers == {-1, 1} else negative
    return negative if 0 in numbers and min(numbers) == -1 else set()


def are_measurements(values: pd.Series) -> bool:
    """Whether `values` are quantities to regress on: fractions that seldom repeat."""
    text = as_text(values)
    text = text[~text.str.lower().isin([*_NO_CLASS, "", "na"])]
    distinct = pd.Series(text.unique(), dtype="str")
    numbers = pd.to_numeric(distinct.str.replace(",", "."), errors="coerce")
    if numbers.isna().any() or (numbers % 1 == 0).all():
        return False
    few_grades = 10  # such as ratings in half stars
    return len(numbers) > min(few_grades, len(text) / 2)


def decode_classes(
    values: pd.Series, spellings: dict[str, str], source: str, report: Report
) -> pd.Series:
    """A class column as text, empty where the class is not known.

    Args:
        values: The class of each node or graph.
        spellings: The values that mean another, from `class_spellings`.
        source: The file's name, for messages.
        report: Is told of unknown classes, and of names that are nearly the same.
    """
    text = as_text(values)
    is_unknown = text.isin([typed for typed, meant in spellings.items() if not meant])
    report.count(
        is_unknown.sum(), f"Classes in {source} read as unknown", text[is_unknown].unique()
    )
    text = named_classes(text, spellings)
    names = pd.Series(text[text != ""].unique(), dtype="str")
    limits.check_size("classes", len(names), f"Column '{values.name}' of {source}")
    twins = near_twins(names)
    report.count(
        len(twins), "Classes that differ only in letter case or punctuation, kept apart", twins
    )
    return text


def near_twins(names: pd.Series) -> list[str]:
    """Those of the distinct `names` that may be one class typed in two ways, such as `sales.`."""
    words = names[~names.str.fullmatch(r"[-+\d.,]+")]
    bare = (
        words.str.normalize("NFKC").str.lower().str.replace(_NOT_A_LETTER.pattern, "", regex=True)
    )
    return words[bare.duplicated(keep=False)].tolist()


def class_column(y: np.ndarray, source: str) -> pd.Series:
    """One value for each row of `y`, which is a vector or has one-hot rows.

    Args:
        y: Classes [items], [items, 1] or one-hot [items, classes]. A row of zeros has no class.
        source: What to call `y` in a message.
    """
    if y.ndim == 1 or y.shape[1] == 1:
        return pd.Series(y.reshape(-1), name="y")
    if not is_one_hot(y):
        raise InputError(
            f"{source} has {y.shape[1]} columns of classes, and Graphshot needs at most one class "
            "for each node or graph. Keep one column."
        )
    return pd.Series(np.where(y.any(1), y.argmax(1), np.nan), name="y")


def is_one_hot(y: np.ndarray) -> bool:
    """Whether each row of `y` [items, classes] marks one class at most."""
    return y.dtype.kind in "biuf" and bool(((y != 0).sum(1) <= 1).all())


def named_classes(classes: pd.Series, names: Sequence[str] | dict[str, str]) -> pd.Series:
    """Decoded `classes` with numbers replaced by `names`, which go by position or by key."""
    if not isinstance(names, dict):
        names = {str(number): str(name) for number, name in enumerate(names)}
    if not names:
        return classes
    return classes.map(names).astype("str").fillna(classes)
