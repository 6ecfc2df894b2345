"""The view from aligning graphs: a diffusion map over links to the best-aligned ones."""

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor

from engine.labelling.views import View
from engine.longtail.views.basis import Basis
from engine.numerics.rows import centred_unit_rows
from engine.training.seeding import fixed_generator

_FEWEST_GRAPHS = 4
_GRAPHS_A_SEARCH = 2_000
_POWER_ROUNDS, _PRODUCTS_A_ROUND = 6, 4  # of the subspace iteration
_TINY = 1e-6


def alignment(basis: Basis) -> View | None:
    """Graphs are near in it if short walks from them, over such links, end in the same places.

    W_ij ∝ exp(−(d_ij − d_i,nearest) / spread_i)   for i's nearest anchors j; rows sum to 1
    S = D^−½ (W + Wᵀ) D^−½                         among the anchors, with eigenpairs (λ, U)
    z_i = Σ_j W_ij · U_j · ((1 + λ) / 2)^steps
    """
    if len(basis.anchors) < _FEWEST_GRAPHS:
        return None
    neighbours, weights = _links(basis)
    anchors = torch.from_numpy(basis.anchors)
    of_anchors = _diffusion_map(neighbours[anchors], weights[anchors], basis)
    placed = F.embedding_bag(neighbours, of_anchors, per_sample_weights=weights, mode="sum")
    placed[anchors] = of_anchors
    vectors = centred_unit_rows(placed * basis.is_known.cpu())
    return View(vectors, basis.settings.alignment_prior)


def _links(basis: Basis) -> tuple[Tensor, Tensor]:
    """Each graph's nearest anchors [graphs, neighbours] by alignment, and their weights W."""
    settings, retriever, device = basis.settings, basis.retriever, basis.device
    anchors = basis.index(basis.anchors)
    own_place = torch.full((len(basis.graphs),), -1, device=device)
    own_place[basis.anchors] = torch.arange(len(anchors), device=device)
    count = min(max(settings.aligned_candidates, settings.aligned_neighbours), len(anchors) - 1)
    no_handicap = torch.zeros(len(anchors), device=device)

    searches = []
    all_rows = np.arange(len(basis.graphs))
    for rows in np.array_split(all_rows, len(all_rows) // _GRAPHS_A_SEARCH + 1):
        queries = basis.index(rows)
        searches.append(retriever.search(queries, anchors, count, own_place[rows], no_handicap))
    candidates, terms = map(torch.cat, zip(*searches))
    retriever.set_units(terms)

    distances = retriever.distance(terms)
    excess = distances - distances.amin(dim=1, keepdim=True)
    nearest, chosen = excess.topk(min(settings.aligned_neighbours, count), largest=False)
    weights = (-nearest / (nearest.mean(dim=1, keepdim=True) + _TINY)).softmax(dim=1)
    return candidates.gather(1, chosen).cpu(), weights.cpu()


def _diffusion_map(neighbours: Tensor, weights: Tensor, basis: Basis) -> Tensor:
    """[anchors, width], as unit rows, from the anchors' own links."""
    size, count = neighbours.shape
    sources = np.repeat(np.arange(size), count)
    links = sp.csr_array((weights.ravel(), (sources, neighbours.ravel())), shape=(size, size))
    links = links + links.T
    scale = sp.diags_array(links.sum(axis=1) ** -0.5)
    lazy_walk = ((scale @ links @ scale + sp.eye_array(size)) / 2).astype(np.float32).tocsr()

    width = min(size, basis.settings.view_width)
    vectors = torch.randn(size, width, generator=fixed_generator()).numpy()
    for _ in range(_POWER_ROUNDS):
        for _ in range(_PRODUCTS_A_ROUND):
            vectors = lazy_walk @ vectors
        vectors, _ = np.linalg.qr(vectors)
    for _ in range(basis.settings.diffusion_steps):
        vectors = lazy_walk @ vectors
    return F.normalize(torch.from_numpy(vectors), dim=1)
