"""Columns that are the class under another spelling, and would leak it into the features."""

import math

import numpy as np
import pandas as pd

from engine.data import headers
from engine.data.attributes import as_text
from engine.data.cells import plain_numbers
from engine.data.mapping.options import Reading

_AGREEMENT = 0.99  # of the labelled rows; a feature that is merely strong falls short of it
_AGREEMENT_BY_NAME = 0.8  # where the column holds the very names of the classes
_CHANCE = 0.01  # that any honest column of the table would match so well
_SAMPLE = 5_000  # labelled rows


def find_answers(
    frame: pd.DataFrame, roles: dict[str, str], classes: pd.Series, reading: Reading
) -> list[str]:
    """The columns that give away `classes`.

    One does if its values and the classes pair off one to one, on too many rows for that to be
    chance. So do columns of 0 and 1 that mark one class each, if together they tell all apart.

    Args:
        frame: The columns of the nodes, or of the graphs.
        roles: The guessed role of each column that may be left out.
        classes: The class of each row of `frame`, or nothing, under its column's name.
        reading: Is told of each such column, and of how to keep it.
    """
    labelled = np.flatnonzero((classes != "").to_numpy(bool))
    labelled = labelled[:: len(labelled) // _SAMPLE + 1]
    columns = [c for c, role in roles.items() if role in ("number", "category", "text", "name")]
    if not len(labelled) or not columns:
        return []
    y, names = pd.factorize(classes.iloc[labelled])
    log_bar = math.log(_CHANCE / len(columns))
    are_telling = _are_telling_words(names)
    answers, marked = [], {}
    for column in columns:
        match = _Match(frame[column], labelled, y)
        if match.num_values > 2 * len(names) + 2:
            continue
        is_namesake = _is_namesake(column, str(classes.name)) and match.repeats
        if (are_telling and match.has_names(names)) or (
            match.pairs_off and (is_namesake or match.log_chance < log_bar)
        ):
            answers.append(column)
        elif match.marked_class is not None:
            marked[column] = match
    log_chance = sum(match.log_chance for match in marked.values())
    num_marked = len({match.marked_class for match in marked.values()})
    if len(names) > 2 and num_marked >= len(names) - 1 and log_chance < num_marked * log_bar:
        answers += marked
    for column in answers:
        reading.explain(
            f"Column '{column}' is left out of the features, because it is the class under another "
            f"spelling. To keep it, set it to '{roles[column]}' among the roles."
        )
    return answers


def _are_telling_words(names: pd.Index) -> bool:
    """Whether no honest column would hold the class `names`, as it might hold numbers or "yes"."""
    is_yes_or_no = set(names.str.lower()) <= {"yes", "no", "y", "n", "true", "false"}
    return bool(names.str.contains(r"[^\W\d]").all()) and not is_yes_or_no


def _is_namesake(column: str, class_column: str) -> bool:
    """`class_id` beside `class`, or any column that is called a class or a label."""
    words = set(headers.words(column))
    return bool(words & {"class", "label", *headers.words(class_column)} - {"y", "column"})


class _Match:
    """How the `values` of a column go with the classes `y` of its `labelled` rows."""

    def __init__(self, values: pd.Series, labelled: np.ndarray, y: np.ndarray) -> None:
        self._codes, self._values = pd.factorize(values, use_na_sentinel=False)
        self._seen, self._x = np.unique(self._codes[labelled], return_inverse=True)
        self._y = y
        self.num_values = len(self._seen)
        self.repeats = 2 * len(self._values) <= len(values)

    @property
    def _counts(self) -> np.ndarray:
        """The rows of each value and class [values, classes]."""
        shape = (self.num_values, self._y.max() + 1)
        return np.bincount(self._x * shape[1] + self._y, minlength=math.prod(shape)).reshape(shape)

    @property
    def pairs_off(self) -> bool:
        """Whether each class has one value, and each value one class."""
        counts = self._counts
        num_classes = counts.shape[1]
        # A rare class must have its own value too, or a constant would match 99% of honest rows.
        has_own_values = len(set(counts.argmax(0))) == num_classes > 1
        if not has_own_values:
            return False
        recall = counts.max(0) / counts.sum(0)
        precision = counts.max(0) / counts.sum(1)[counts.argmax(0)]
        return bool(min(recall.mean(), precision.mean()) >= _AGREEMENT)

    @property
    def marked_class(self) -> int | None:
        """The class that has one of the column's two values all to itself, if one does."""
        if self.num_values != 2:
            return None
        has = self._counts > 0
        alone = has.sum(1) == 1
        is_clean = (has.sum(0) == 1).all() and alone.any()
        return int(has[alone.argmax()].argmax()) if is_clean else None

    @property
    def log_chance(self) -> float:
        """log ∏ᵥ p(v)^(nᵥ - 1): that values drawn at the column's own rates p would repeat so.

        The value v is on nᵥ labelled rows. Its first one is free, since any value would do there.
        """
        rates = np.bincount(self._codes)[self._seen] / len(self._codes)
        return float((np.bincount(self._x) - 1) @ np.log(rates))

    def has_names(self, names: pd.Index) -> bool:
        """Whether the column mostly holds the class's own name, among the classes' `names`."""
        if self._values.dtype.kind in "iufb":
            return False
        spelled = as_text(pd.Series(self._values[self._seen])).str.lower()
        if plain_numbers(spelled) is not None:
            return False
        agrees = spelled.to_numpy()[self._x] == names.str.lower().to_numpy()[self._y]
        by_class = np.bincount(self._y, agrees) / np.bincount(self._y)
        return bool(by_class.mean() >= _AGREEMENT_BY_NAME)
