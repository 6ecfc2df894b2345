"""A two-layer GCN for each task, trained on its support set (Kipf and Welling 2017)."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engine.compare.baselines.node_data import NodeData, own_rows
from engine.training.progress import Steps, in_turn
from engine.training.trainer import Trainer

_WIDTH = 16
_DROPOUT = 0.5
_WEIGHT_DECAY = 5e-4
_LEARNING_RATE = 0.02
_STEPS = 60


def supervised_gcn(data: NodeData) -> Steps[np.ndarray]:
    """Z = Â relu(Â X W₁) W₂, with the weights of many tasks side by side."""
    runs = [_solve(data, support, query) for support, query in data.task_blocks(_WIDTH)]
    chosen = yield from in_turn(runs)
    return torch.cat(chosen).cpu().numpy()


def _solve(data: NodeData, support: Tensor, query: Tensor) -> Steps[Tensor]:
    tasks, ways, shots = support.shape
    features = data.x.shape[1]
    first = _glorot((features, tasks * _WIDTH), features + _WIDTH, data.device)
    second = _glorot((tasks, _WIDTH, ways), _WIDTH + ways, data.device)
    y = torch.arange(ways, device=data.device).repeat_interleave(shots).repeat(tasks)

    def logits(training: bool) -> Tensor:
        h = data.edges.step(data.x @ first).relu().unflatten(1, (tasks, _WIDTH))
        if training:  # one dropout mask serves all tasks
            h = h * F.dropout(torch.ones_like(h[:, :1]), _DROPOUT)
        unspread = torch.einsum("ntw,twc->ntc", h, second)
        return data.edges.step(unspread.flatten(1)).unflatten(1, (tasks, ways))

    def losses() -> dict[str, Tensor]:
        labelled = own_rows(logits(training=True), support).flatten(0, 2)
        return {"loss": tasks * F.cross_entropy(labelled, y)}  # the sum of the tasks' means

    trainer = Trainer([first, second], losses, _LEARNING_RATE, _WEIGHT_DECAY)
    yield from trainer.run("Training a GCN for each task", _STEPS)
    with torch.no_grad():
        return own_rows(logits(training=False), query).argmax(dim=3)


def _glorot(shape: tuple[int, ...], fans: int, device: torch.device) -> nn.Parameter:
    return nn.Parameter(torch.randn(shape, device=device) * (2 / fans) ** 0.5)
