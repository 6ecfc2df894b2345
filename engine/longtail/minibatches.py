"""Stage one's minibatches, which are dealt a few times, kept on the device, and replayed."""

import math

import numpy as np
import torch
from torch import Tensor

from engine.longtail.batch import Encoded
from engine.longtail.settings import RahnetSettings

_MOST_DEALT = 4_000  # graphs in all deals together, past which one deal has variety enough
_MOST_PADDING = 4  # times the real size; up to here a replayed step beats launching each kernel


class Minibatches:
    """Batches that take turns in `current`.

    On a CPU each has its own size, so that time follows the data. On a GPU they are padded to one
    shape where that is not wasteful, and copied into place, so that a CUDA graph can replay a step.

    Args:
        graphs: The training set.
        rows: The rows of one epoch. A row may be listed more than once.
        settings: Those of the batch size and the deals.
        device: Where the batches are kept.

    Attributes:
        current: The batch of the present step.
        per_epoch: The number of batches that one deal makes.
        have_one_shape: Whether `current` keeps its tensors from step to step.
    """

    def __init__(
        self, graphs: Encoded, rows: Tensor, settings: RahnetSettings, device: torch.device
    ) -> None:
        self.per_epoch = math.ceil(len(rows) / settings.batch_size)
        deals = 1
        if self.per_epoch > 1:
            deals = max(1, min(settings.deals, _MOST_DEALT // len(rows)))
        hands = np.vstack([self._deal(rows) for _ in range(deals)])  # [batches, graphs]

        nodes = np.diff(graphs.node_ptr)[hands].sum(axis=1)
        edges = np.diff(graphs.edge_ptr)[hands].sum(axis=1)
        is_wasteful = nodes.max() + edges.max() > _MOST_PADDING * (nodes + edges).mean()
        self.have_one_shape = replays_steps(device) and not is_wasteful
        node_room, edge_room = (nodes.max(), edges.max()) if self.have_one_shape else (0, 0)
        self._batches = [
            graphs.batch(hand, max(int(node_room), 1), int(edge_room)).to(device) for hand in hands
        ]
        self.current = self._batches[0].to(device)

    def advance(self, step: int) -> None:
        """Make the batch of `step` the `current` one."""
        batch = self._batches[step % len(self._batches)]
        if not self.have_one_shape:
            self.current = batch
        elif len(self._batches) > 1:
            self.current.copy_(batch)

    def _deal(self, rows: Tensor) -> np.ndarray:
        """`rows` shuffled into batches of one length. A few repeat, to fill the last."""
        shuffled = rows[torch.randperm(len(rows))].numpy()
        return np.resize(shuffled, (self.per_epoch, math.ceil(len(rows) / self.per_epoch)))


def replays_steps(device: torch.device) -> bool:
    """Whether `device` gains from batches of one shape."""
    return device.type == "cuda"
