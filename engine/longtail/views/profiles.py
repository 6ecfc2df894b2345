"""The views from a graph's own contents: its profiles, and the mean of its neighbourhoods."""

import torch
from torch import Tensor

from engine.labelling.views import View
from engine.longtail.views.basis import Basis


def composition(basis: Basis) -> View | None:
    """Pooled features and size."""
    return _view(basis, basis.sketches["composition"], basis.settings.composition_prior)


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
