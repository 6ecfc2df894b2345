"""The views from a graph's own contents: its profiles, and the mean of its neighbourhoods."""

import torch
from torch import Tensor

from engine.labelling.views import View
from engine.longtail.views.basis import Basis
from engine.numerics.rows import kernel_features

_LANDMARKS = 1_024
_LEAST_BANDWIDTH = 1e-3


def composition(basis: Basis) -> View | None:
    """Pooled features and size."""
    return _view(basis, basis.sketches["composition"], basis.settings.composition_prior)


def curved_composition(basis: Basis) -> View | None:
    """`composition` under k(a, b) = exp(−‖a − b‖ / bandwidth), which tells many classes apart.

    The bandwidth is the root mean square distance between two graphs.
    """
    vectors, settings = basis.sketches["composition"], basis.settings
    variance = vectors[basis.anchors].var(dim=0, correction=0).sum()
    bandwidth = (2 * variance).sqrt().clamp(min=_LEAST_BANDWIDTH)

    def kernel(a: Tensor, b: Tensor) -> Tensor:
        return (-torch.cdist(a, b) / bandwidth).exp()

    features = kernel_features(vectors, kernel, settings.view_width, _LANDMARKS)
    return _view(basis, features, settings.curved_composition_prior)


def subtrees(basis: Basis) -> View | None:
    """Counts of typed subtrees, which for a molecule are its circular substructures."""
    return _view(basis, basis.sketches["subtrees"], basis.settings.subtree_prior)


def columns(basis: Basis) -> View | None:
    """Whole-graph features, such as a molecule's descriptors."""
    if "columns" not in basis.sketches:
        return None
    return _view(basis, basis.sketches["columns"], basis.settings.column_prior)


def neighbourhoods(basis: Basis) -> View | None:
    """The mean random Fourier features of its edges and nodes, as in the retriever's shortlist."""
    batches = (basis.graphs.batch(rows).to(basis.device) for rows in basis.graphs.passes())
    vectors = torch.cat([basis.retriever.describe(batch).vectors for batch in batches])
    return _view(basis, vectors, basis.settings.neighbourhood_prior)


def _view(basis: Basis, vectors: Tensor, prior: float) -> View:
    return View(basis.condensed(vectors), prior)
