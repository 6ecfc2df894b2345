"""The views of a graph's nodes, among which a labeler chooses."""

from collections.abc import Callable

import torch
from torch import Tensor

from engine.data.graph import Graph
from engine.features import sentences
from engine.features.counts import Counts
from engine.features.pipeline import Features
from engine.features.words import Words
from engine.fewshot.cola import COLA
from engine.fewshot.views import columns, meaning, own_features, smoothed, structure
from engine.fewshot.views.basis import Basis
from engine.fewshot.views.matchers import MeaningMatcher, WordMatcher
from engine.fewshot.views.settings import NodeLabelerSettings
from engine.labelling.views import Table, Terms, View, Views
from engine.numerics.neighbours import sample_rows
from engine.numerics.sparse import Matrix
from engine.training.progress import Progress, Steps

VIEWS: dict[str, Callable[[Basis], View | None]] = {
    "structure": structure.structure,
    "clusters": smoothed.clusters,
    "smoothed": smoothed.smoothed,
    "wide smoothed": smoothed.wide_smoothed,
    "features": own_features.features,
    "feature clusters": own_features.feature_clusters,
    "whitened features": own_features.whitened_features,
    "wide features": own_features.wide_features,
    "neighbours": smoothed.neighbours,
    "roles": columns.roles,
    "columns": columns.columns,
    "columns in context": columns.columns_in_context,
    meaning.MEANING: meaning.meaning,
    "own meaning": meaning.own_meaning,
    "learned clusters": smoothed.learned_clusters,
    "learned smoothed": smoothed.learned_smoothed,
}

_MATCH_SAMPLE = 10_000  # nodes enough to see whether a name is about their text


def node_views(
    graph: Graph, model: COLA | None, settings: NodeLabelerSettings, device: torch.device
) -> Steps[Views]:
    """Every view that `graph` has, made on `device`. Without a `model`, none needs training."""
    if model:
        steps = model.trained_features()
        features = steps.transform(graph.attributes)
    else:
        steps = Features("adaptive")
        features = steps.fit_transform(graph.attributes)
    words = steps.step(Words)
    sentence_model = model.sentence_model if model else None
    vectors = None
    if words and sentence_model:
        vectors = yield from _sentence_vectors(
            words.texts(graph.attributes), sentence_model, device
        )

    yield Progress("Making the views")
    with torch.no_grad():
        basis = Basis(graph, steps, features, vectors, model, settings, device)
        views = Views.build(VIEWS, basis, settings)
        views.table = basis.ranked.table(has_meaning=vectors is not None)
    views.caution = _caution(basis, views.table)
    views.terms = _terms(basis, features)
    if words and basis.bag is not None:
        views.matcher = by_words = WordMatcher(words, basis.bag)
        if sentence_model and vectors is not None and meaning.MEANING in views.widths:
            sample = vectors[sample_rows(len(vectors), _MATCH_SAMPLE)]
            views.matcher = MeaningMatcher(sentence_model, sample, by_words)
    return views


def _caution(basis: Basis, table: Table | None) -> float:
    if table and table.is_native:
        return basis.settings.table_caution
    return 1.0 if basis.has_features else basis.settings.featureless_caution


def _terms(basis: Basis, features: Matrix) -> Terms | None:
    """The words of the text, or else of count columns that have names."""
    words, counts = basis.steps.step(Words), basis.steps.step(Counts)
    if words and basis.bag is not None:
        return Terms(basis.bag, words.vocabulary)
    attributes = basis.graph.attributes
    if counts and (counts.columns or attributes.matrix_names):
        return Terms(basis.steps.block(features, "counts"), counts.names(attributes))
    return None


def _sentence_vectors(texts: list[str], name: str, device: torch.device) -> Steps[Tensor | None]:
    try:
        vectors = yield from sentences.embed_steps(texts, name, device)
    except sentences.ModelUnavailable as error:
        sentences.fall_back(error)
        return None
    return torch.from_numpy(vectors) if vectors.shape[1] else None
