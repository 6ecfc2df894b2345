"""Label propagation (Zhou et al. 2004)."""

import numpy as np
import torch

from engine.compare.baselines.node_data import NodeData, own_rows
from engine.training.progress import Progress, Steps

_TELEPORT = 0.1
_STEPS = 30


def label_propagation(data: NodeData) -> Steps[np.ndarray]:
    """Spread each way's labels by personalised PageRank, and give a query the way it has most of.

    Each way's total is scaled to 1, so that a hub among the labels does not win.
    """
    blocks = list(data.task_blocks(width=data.episodes.support.shape[1]))
    chosen = []
    for done, (support, query) in enumerate(blocks, 1):
        tasks, ways, _ = support.shape
        labels = torch.zeros(len(data.edges), tasks * ways, device=data.device)
        labels.scatter_(0, support.flatten(0, 1).T, 1)
        spread = data.edges.page_rank(labels, _TELEPORT, _STEPS)
        shares = (spread / spread.sum(dim=0)).unflatten(1, (tasks, ways))
        chosen.append(own_rows(shares, query).argmax(dim=3))
        yield Progress("Propagating labels", done, len(blocks))
    return torch.cat(chosen).cpu().numpy()
