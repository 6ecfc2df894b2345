"""Stage one's minibatches, which are dealt a few times, kept on the device, and replayed."""

import math

import numpy as np
import torch
from torch import Tensor

from engine.longtail.batch import Encoded
from engine.longtail.settings import RahnetSettings

_SMALLEST_BATCH = 16  # graphs; batch norm and contrast need company, however large the graphs
_MOST_DEALT = 4_000  # graphs in all deals together, past which one deal has variety enough


class Minibatches:
    """Batches of one shape, which take turns in `current` so that a CUDA graph can replay a step.

    Args:
        graphs: The training set.
        rows: The rows of one epoch. A row may be listed more than once.
        settings: Those of the batch size and the deals.
        device: Where the batches are kept.

    Attributes:
        current: The batch of the present step.
        per_epoch: The number of batches that one deal makes.
    """

    def __init__(
        self, graphs: Encoded, rows: Tensor, settings: RahnetSettings, device: torch.device
    ) -> None:
        self.per_epoch = math.ceil(len(rows) / _batch_size(graphs, settings))
        deals = 1
        if self.per_epoch > 1:
            deals = max(1, min(settings.deals, _MOST_DEALT // len(rows)))
        hands = np.vstack([self._deal(rows) for _ in range(deals)])  # [batches, graphs]
        node_room = int(np.diff(graphs.node_ptr)[hands].sum(axis=1).max())
        edge_room = int(np.diff(graphs.edge_ptr)[hands].sum(axis=1).max())
        self._batches = [
            graphs.batch(hand, max(node_room, 1), edge_room).to(device) for hand in hands
        ]
        self.current = self._batches[0].to(device)

    def advance(self, step: int) -> None:
        """Put the batch of `step` in `current`."""
        if len(self._batches) > 1:
            self.current.copy_(self._batches[step % len(self._batches)])

    def _deal(self, rows: Tensor) -> np.ndarray:
        """`rows` shuffled into batches of one length. A few repeat, to fill the last."""
        shuffled = rows[torch.randperm(len(rows))].numpy()
        return np.resize(shuffled, (self.per_epoch, math.ceil(len(rows) / self.per_epoch)))


def _batch_size(graphs: Encoded, settings: RahnetSettings) -> int:
    if not settings.batch_room:
        return settings.batch_size
    mean_work = (len(graphs.x) + len(graphs.edge_x)) / len(graphs) + 1
    fitting = max(_SMALLEST_BATCH, int(settings.batch_room / mean_work))
    return min(settings.batch_size, fitting)
