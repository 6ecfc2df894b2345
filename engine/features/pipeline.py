"""Fitted steps from raw columns to a feature matrix. A model stores them and applies them to new data."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.feature_extraction.text import CountVectorizer

from engine.core import limits
from engine.core.errors import InputError, listing
from engine.data import headers
from engine.data.attributes import Attributes, as_text
from engine.data.cells import CellError, is_gap, parse_column
from engine.numerics.components import principal_axes
from engine.numerics.neighbours import sample_rows
from engine.numerics.sparse import Matrix, to_device
from engine.training.devices import CPU

# adaptive: TF-IDF for counts and text, standard scores for the rest, with the kinds weighted alike.
# row_sum: the COLA paper's scaling. standard: dense standard scores, for the nodes of small graphs.
Scaling = Literal["adaptive", "row_sum", "standard"]
_MIN_COUNT_COLUMNS = 50  # fewer mostly-zero columns than this are flags, not a bag of words
_CLIP = 5.0  # standard deviations
_SAMPLE = 20_000


@dataclass
class Features:
    scaling: Scaling
    width: int = 0  # of the source's own matrix
    numbers: dict[str, str] = field(default_factory=dict)  # column: "number" or "date"
    categories: dict[str, list[str]] = field(default_factory=dict)
    texts: list[str] = field(default_factory=list)
    vocabulary: list[str] = field(default_factory=list)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def size(self) -> int:
        """Columns of the result."""
        return (
            self.width
            + len(self.numbers)
            + sum(map(len, self.categories.values()))
            + len(self.vocabulary)
        )

    def config(self) -> dict[str, Any]:
        """Everything but the arrays, for JSON."""
        return {name: value for name, value in vars(self).items() if name != "arrays"}

    def check(self) -> None:
        """Raise if the steps, as read from a checkpoint, do not fit together."""
        limits.check_size("features", self.size, "The model")
        counts = self.arrays["counts"]
        if (
            len(counts) != self.width + len(self.numbers)
            or len(self.arrays["mean"]) != (~counts).sum()
        ):
            raise ValueError("its feature steps do not match")

    def fit_transform(self, source: Attributes) -> Matrix:
        small = self.scaling == "standard"
        self.width = 0 if source.matrix is None else source.matrix.shape[1]
        self.numbers = {column: source.roles[column] for column in source.columns("number", "date")}
        for column in source.columns("category"):
            counts = _categories(source.table[column]).value_counts().drop("", errors="ignore")
            counts = counts.sort_index().sort_values(ascending=False, kind="stable")
            if len(counts) > 1 or 0 < counts.sum() < len(source):
                self.categories[column] = sorted(counts.index[: 256 if small else 2_000])
        self.texts = source.columns("text")
        words = self._fit_words(source, 256 if small else 10_000)
        limits.check_size("features", self.size, "The data")
        numeric = self._numeric(source)
        self._fit_numeric(numeric)
        blocks = self._blocks(source, numeric, words, fit=True)
        self.arrays["weights"] = np.ones(len(blocks), np.float32)
        if self.scaling == "adaptive" and len(blocks) > 1:
            # As in multiple factor analysis: no kind of column may drown the others' main direction.
            spread = np.array([max(_top_spread(block), 1e-6) for block in blocks], np.float32)
            self.arrays["weights"] = spread.min() / spread
        return self._join(blocks, len(source))

    def transform(self, source: Attributes) -> Matrix:
        width = 0 if source.matrix is None else source.matrix.shape[1]
        if width != self.width and (self.width or not self.size) and len(source):
            raise InputError(
                f"The model was trained on {self.width:,} features a row, and this data has {width:,}. "
                "Use data with the same features, or train a model on this data."
            )
        words = (
            self._counter(vocabulary=self.vocabulary).transform(self._text(source))
            if self.vocabulary
            else None
        )
        return self._join(self._blocks(source, self._numeric(source), words), len(source))

    def _column(self, source: Attributes, name: str) -> pd.Series:
        """A column that the model needs. It is never one that this data holds as its id or class."""
        found = (
            name
            if name in source.table
            else headers.find(source.table.columns, [headers.plain(name)])
        )
        if not len(source):
            return pd.Series([], dtype="str")
        if found is None:
            raise InputError(
                f"The model needs the column '{name}', and this data has {listing(source.table.columns) or 'none'}. "
                "Add the column, or train a model on this data."
            )
        return source.table[found]

    def _numeric(self, source: Attributes) -> Matrix:
        """The source's matrix, with the number columns beside it."""
        columns = np.empty((len(source), len(self.numbers)), np.float64)
        for i, (name, role) in enumerate(self.numbers.items()):
            try:
                columns[:, i] = parse_column(self._column(source, name), role)
            except CellError as error:
                raise InputError(
                    f"Column '{name}': {error}. The model needs a {role} there."
                ) from None
        if not self.width or source.matrix is None:
            return columns if not self.width else np.zeros((0, self.width + len(self.numbers)))
        if not self.numbers:
            return source.matrix
        if isinstance(source.matrix, np.ndarray):
            return np.hstack([source.matrix, columns])
        return sp.hstack([source.matrix, sp.csr_array(columns)], "csr")

    def _fit_numeric(self, numeric: Matrix) -> None:
        size, width = numeric.shape
        if not isinstance(numeric, np.ndarray) and width >= _MIN_COUNT_COLUMNS:
            counts = np.full(
                width, self.scaling != "standard"
            )  # a wide sparse matrix is never made dense
        else:
            sample = _dense(numeric[sample_rows(size, _SAMPLE).numpy()])
            zero = (sample == 0) | np.isnan(sample)
            counts = (zero | (sample > 0)).all(0) & (
                (2 * zero.sum(0) > len(sample)) | (zero | (sample == 1)).all(0)
            )
            if self.scaling == "row_sum" and not self.numbers and not (sample < 0).any():
                counts[:] = True
            elif self.scaling == "standard" or counts.sum() < _MIN_COUNT_COLUMNS:
                counts[:] = False
        rest = _dense(numeric[sample_rows(size, 10 * _SAMPLE).numpy()][:, ~counts])
        known = np.isfinite(rest)
        rest, filled = np.where(known, rest, 0), np.maximum(known.sum(0), 1)
        mean = rest.sum(0, dtype=np.float64) / filled
        spread = np.sqrt(np.square(np.where(known, rest - mean, 0)).sum(0) / filled)
        spread = np.where(
            spread > 1e-9 * np.abs(mean), spread, np.inf
        )  # a constant column says nothing
        if (
            self.scaling == "standard"
        ):  # one-hot columns stay as they are, so that rare types do not dominate
            flags = ((rest == 0) | (rest == 1)).all(0)
            mean, spread = np.where(flags, 0, mean), np.where(flags, 1, spread)
            self.arrays["flags"] = flags
        self.arrays |= {"counts": counts, "mean": mean, "spread": spread}

    def _counter(self, **options: Any) -> CountVectorizer:
        return CountVectorizer(strip_accents="unicode", dtype=np.float32, **options)

    def _text(self, source: Attributes) -> pd.Series:
        first, *rest = (as_text(self._column(source, name)) for name in self.texts)
        text = first.str.cat(rest, sep=" ") if rest else first
        # Chinese and Japanese have no spaces, so each character, doubled to pass as a word, is a term.
        return text.str.replace("([\u3040-\u30ff\u4e00-\u9fff])", r" \1\1 ", regex=True)

    def _fit_words(self, source: Attributes, most: int) -> Matrix | None:
        if not self.texts:
            return None
        counter = self._counter(
            stop_words="english", min_df=2 if len(source) > 50 else 1, max_features=most
        )
        try:
            words = counter.fit_transform(self._text(source))
        except ValueError:  # no word is left
            self.texts = []
            return None
        self.vocabulary = counter.get_feature_names_out().tolist()
        return words

    def _blocks(
        self, source: Attributes, numeric: Matrix, words: Matrix | None, fit: bool = False
    ) -> list[Matrix]:
        counts, blocks = self.arrays["counts"], []
        if not counts.all():
            rest = _dense(numeric[:, ~counts] if counts.any() else numeric)
            scores = (rest - self.arrays["mean"].astype(rest.dtype)).astype(np.float32, copy=False)
            scores /= self.arrays["spread"].astype(np.float32)
            np.clip(np.nan_to_num(scores, copy=False), -_CLIP, _CLIP, out=scores)
            if self.scaling != "standard":
                scores /= np.float32(np.sqrt(scores.shape[1]))
            blocks.append(scores)
        if self.categories:
            blocks.append(
                sp.hstack([self._one_hot(source, name) for name in self.categories], "csr")
            )
        bags = {
            "count_idf": (numeric if counts.all() else numeric[:, counts])
            if counts.any()
            else None,
            "word_idf": words,
        }
        for name, bag in bags.items():
            if bag is not None:
                blocks.append(self._weigh(sp.csr_array(bag, dtype=np.float32), name, fit))
        return blocks

    def _one_hot(self, source: Attributes, name: str) -> sp.csr_array:
        codes = pd.Index(self.categories[name]).get_indexer(_categories(self._column(source, name)))
        rows = np.flatnonzero(codes >= 0)
        shape = (len(source), len(self.categories[name]))
        return sp.csr_array((np.ones(len(rows), np.float32), (rows, codes[rows])), shape=shape)

    def _weigh(self, bag: sp.csr_array, name: str, fit: bool) -> sp.csr_array:
        """Sublinear TF-IDF in rows of unit length, or for the paper, rows that sum to 1."""
        values = (
            bag.data if np.isfinite(bag.data).all() else np.nan_to_num(bag.data, posinf=0, neginf=0)
        )
        if self.scaling == "row_sum":
            values, power = values.copy(), 1
        else:
            if fit:
                found = np.bincount(bag.indices, minlength=bag.shape[1])
                self.arrays[name] = (np.log((1 + bag.shape[0]) / (1 + found)) + 1).astype(
                    np.float32
                )
            values, power = (
                np.copysign(np.log1p(np.abs(values)), values) * self.arrays[name].take(bag.indices),
                2,
            )
        sums = sp.csr_array(
            (np.abs(values) ** power, bag.indices, bag.indptr), bag.shape
        ) @ np.ones(bag.shape[1], np.float32)
        values /= np.repeat(np.maximum(sums, 1e-24) ** (1 / power), np.diff(bag.indptr))
        return sp.csr_array((values, bag.indices, bag.indptr), bag.shape)

    def _join(self, blocks: list[Matrix], size: int) -> Matrix:
        if not blocks:
            return np.zeros((size, 0), np.float32)
        if len(blocks) > 1:
            blocks = [block * weight for block, weight in zip(blocks, self.arrays["weights"])]
        # Past a fifth full, a dense product is the faster one, and takes no more memory in training.
        if self.scaling == "standard" or 5 * sum(block.size for block in blocks) > size * self.size:
            limits.check_size("values in a dense matrix", size * self.size, "The feature matrix")
            return (
                _dense(blocks[0])
                if len(blocks) == 1
                else np.hstack([_dense(block) for block in blocks])
            )
        return (
            blocks[0]
            if len(blocks) == 1
            else sp.hstack([sp.csr_array(block) for block in blocks], "csr")
        )


def _categories(values: pd.Series) -> pd.Series:
    text = as_text(values).str.lower()
    text = text if text.str.isascii().all() else text.str.normalize("NFKC")
    return text.mask(is_gap(text) & ~text.isin(["na", "none"]), "")


def _dense(matrix: Matrix) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def _top_spread(block: Matrix) -> float:
    """The standard deviation along a block's first principal component."""
    x = to_device(block[sample_rows(block.shape[0], _SAMPLE).numpy()], CPU)
    return float((x @ principal_axes(x, 1)).std(correction=0))
