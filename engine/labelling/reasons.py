"""The words and columns that set some items apart, for a person to read."""

import numpy as np
import torch
from torch import Tensor

from engine.labelling.views import Table, Terms, Views
from engine.numerics.neighbours import sample_rows

_MOST = 5
_SAMPLE = 5_000  # rows enough for a group's means
_STANDS_OUT = 0.5  # standard deviations of a column's ranks


def telling(views: Views, rows: Tensor) -> list[str]:
    """The words that `rows` have more than all items do; or else their high or low columns."""
    rows = rows[sample_rows(len(rows), _SAMPLE)]
    if views.terms:
        return _top_words(views.terms, _word_lift(views.terms, rows))
    if views.table:
        means = views.table.values[rows].mean(dim=0)
        return _top_columns(views.table, means, means.abs() * (means.abs() > _STANDS_OUT))
    return []


def shared(views: Views, row: int, examples: Tensor, importance: Tensor | None) -> list[str]:
    """What one item has in common with some examples of a class, and most items have not.

    A word or column j counts by x_j · (the examples' mean of j − all items' mean of j).

    Args:
        views: The items'.
        row: The item.
        examples: The rows of the class's labels.
        importance: [columns], how much the trees rely on each column, if there are trees.
    """
    reasons = []
    if views.terms:
        own_words = views.terms.weights[[row]].toarray()[0]
        reasons += _top_words(views.terms, own_words * _word_lift(views.terms, examples))
    if views.table and (views.table.is_native or not views.terms):
        own, usual = views.table.values[row], views.table.values[examples].mean(dim=0)
        stands_out = (own.abs() > _STANDS_OUT) & (usual.abs() > _STANDS_OUT)
        weights = own * usual * stands_out * (1 if importance is None else importance)
        reasons += _top_columns(views.table, own, weights)
    return reasons


def _word_lift(terms: Terms, rows: Tensor) -> np.ndarray:
    return terms.weights[rows.numpy()].mean(axis=0) - terms.weights.mean(axis=0)


def _top_words(terms: Terms, weights: np.ndarray) -> list[str]:
    best = np.argsort(-weights, kind="stable")[:_MOST]
    return [terms.words[place] for place in best if weights[place] > 0]


def _top_columns(table: Table, values: Tensor, weights: Tensor) -> list[str]:
    order = torch.argsort(weights, descending=True, stable=True).tolist()
    best = [place for place in order if weights[place] > 0 and table.names[place]][:_MOST]
    return [f"{table.names[place]}: {'high' if values[place] > 0 else 'low'}" for place in best]
