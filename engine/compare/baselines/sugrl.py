"""SUGRL (Mo et al. 2022): triplet losses around an MLP's embedding, without labels."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engine.compare.baselines.node_data import NodeData
from engine.numerics.sparse import Sparse, gather
from engine.training.progress import Steps
from engine.training.trainer import Trainer

_WIDTH = 128
_DROPOUT = 0.2
_NEIGHBOURS = 5
_MARGIN = 0.8
_UPPER_MARGIN = 1.2
_TRIPLET_WEIGHT = 10
_LEARNING_RATE = 5e-3
_WEIGHT_DECAY = 1e-4
_STEPS = 100


def sugrl(data: NodeData) -> Steps[np.ndarray]:
    """Train the embedding, and classify it at unit length by logistic regression.

    The anchor h = X W has two positives: a GCN step Â h, and the mean of sampled neighbours.
    Shuffled anchors are the negatives. With d⁺ and d⁻ the distances to those,

        L = w Σ_positives relu(d⁺ − d⁻ + margin) + relu(d⁻ − d⁺_GCN − upper margin)
    """
    size = len(data.edges)
    empty = torch.empty(data.x.shape[1], _WIDTH, device=data.device)
    weight = nn.Parameter(nn.init.xavier_uniform_(empty))
    shuffled = torch.zeros(size, dtype=torch.long, device=data.device)

    def losses() -> dict[str, Tensor]:
        kept_columns = F.dropout(torch.ones_like(weight[:, :1]), _DROPOUT)
        anchors = data.x @ (weight * kept_columns)
        sampled = gather(anchors, _sample_neighbours(data.edges.matrix)).mean(dim=1)
        to_gcn = F.pairwise_distance(anchors, data.edges.step(anchors))
        to_sampled = F.pairwise_distance(anchors, sampled)
        to_negative = F.pairwise_distance(anchors, gather(anchors, shuffled))
        triplets = sum((near - to_negative + _MARGIN).relu() for near in (to_gcn, to_sampled))
        upper_bound = (to_negative - to_gcn.detach() - _UPPER_MARGIN).relu()
        return {"loss": (_TRIPLET_WEIGHT * triplets + upper_bound).mean()}

    trainer = Trainer([weight], losses, _LEARNING_RATE, _WEIGHT_DECAY)
    yield from trainer.run(
        "Training SUGRL", _STEPS, before=lambda _: torch.randperm(size, out=shuffled)
    )
    with torch.no_grad():
        embedding = F.normalize(data.edges.step(data.edges.step(data.x @ weight)), dim=1)
    return data.solve_by_logistic(embedding)


def _sample_neighbours(edges: Sparse) -> Tensor:
    """[nodes, count], drawn with replacement. A node is its own neighbour, so each has one."""
    starts, degrees = edges.pointers[:-1, None], edges.pointers.diff()[:, None]
    draws = torch.rand(len(starts), _NEIGHBOURS, device=edges.device)
    places = (draws * degrees).long().minimum(degrees - 1)
    return edges.columns[starts + places].long()
