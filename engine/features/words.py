"""Text, as a bag of words."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.feature_extraction.text import CountVectorizer

from engine.data.attributes import Attributes, as_text
from engine.features.step import Source, Step
from engine.features.tfidf import as_bag, inverse_frequencies, weighted

_MOST_WORDS = 10_000
_MOST_DENSE_WORDS = 256  # under standard scaling, whose features are dense
_FEW_ROWS = 50  # with more, a word that only one row has is dropped
_UNSPACED_LETTER = "([\u3040-\u30ff\u4e00-\u9fff])"  # Chinese and Japanese


@dataclass
class Words(Step):
    """TF-IDF of the words of all text columns together, without English stop words.

    Attributes:
        columns: The text columns.
        vocabulary: The word of each feature.
        idf: [width], each word's inverse document frequency.
    """

    columns: list[str]
    vocabulary: list[str]
    idf: np.ndarray

    @classmethod
    def fit(cls, source: Source) -> Self | None:
        columns = source.attributes.columns("text")
        if not columns:
            return None
        counter = _counter(
            stop_words="english",
            min_df=2 if len(source) > _FEW_ROWS else 1,
            max_features=_MOST_DENSE_WORDS if source.scaling == "standard" else _MOST_WORDS,
        )
        texts = _spaced(joined_text(source, columns))
        try:
            counts = counter.fit_transform(texts)
        except ValueError:  # no word is left
            return None
        vocabulary = counter.get_feature_names_out().tolist()
        return cls(columns, vocabulary, inverse_frequencies(as_bag(counts)))

    @property
    def width(self) -> int:
        return len(self.vocabulary)

    def transform(self, source: Source) -> sp.csr_array:
        counts = self.count(joined_text(source, self.columns))
        return weighted(counts, self.idf, source.scaling)

    def texts(self, attributes: Attributes) -> list[str]:
        """Each row's whole text in `attributes`."""
        return joined_text(Source(attributes, "adaptive"), self.columns).tolist()

    def count(self, texts: pd.Series) -> sp.csr_array:
        """[texts, width], how often each word of the vocabulary is in each of `texts`."""
        if texts.empty:
            return sp.csr_array((0, self.width), dtype=np.float32)
        return as_bag(_counter(vocabulary=self.vocabulary).transform(_spaced(texts)))


def joined_text(source: Source, columns: list[str]) -> pd.Series:
    """Each row's cells in `columns` of `source`, as one text."""
    first, *others = (as_text(source.column(name)) for name in columns)
    return first.str.cat(others, sep=" ") if others else first


def _counter(**options: Any) -> CountVectorizer:
    return CountVectorizer(strip_accents="unicode", dtype=np.float32, **options)


def _spaced(texts: pd.Series) -> pd.Series:
    """In a script without spaces each letter is a term, doubled so that it passes as a word."""
    return texts.str.replace(_UNSPACED_LETTER, r" \1\1 ", regex=True)
