"""GRACE (Zhu et al. 2020): contrast between two augmentations of a graph, without labels."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engine.compare.baselines.node_data import NodeData
from engine.fewshot.encoders.gcn import GCN
from engine.numerics.sparse import gather
from engine.training.progress import Steps
from engine.training.trainer import Trainer

_WIDTHS = [256, 128]
_NODES_A_STEP = 1_024  # the loss is quadratic in the nodes, so each step takes a sample
_TEMPERATURE = 0.7
_LEARNING_RATE = 5e-4
_WEIGHT_DECAY = 1e-5
_STEPS = 100


def grace_loss(first: Tensor, second: Tensor, temperature: float) -> Tensor:
    """InfoNCE: the mean of −log(exp(z_i · z_i' / τ) / Σ_{k ≠ i} exp(z_i · z_k / τ)).

    Args:
        first: [nodes, d], from one augmentation.
        second: [nodes, d], the same nodes i' from the other. Negatives k come from both.
        temperature: τ.
    """
    z = F.normalize(torch.cat([first, second]), dim=1)
    logits = (z @ z.T / temperature).fill_diagonal_(-torch.inf)
    twins = torch.arange(len(z), device=z.device).roll(len(first))
    return F.cross_entropy(logits, twins)


def grace(data: NodeData) -> Steps[np.ndarray]:
    """Train the encoder, and classify its unit-length embeddings by logistic regression."""
    size, width = len(data.edges), _WIDTHS[-1]
    encoder = GCN(data.x.shape[1], _WIDTHS).to(data.device)
    head = nn.Sequential(nn.Linear(width, width), nn.ELU(), nn.Linear(width, width))
    head = head.to(data.device)
    rows = torch.zeros(min(size, _NODES_A_STEP), dtype=torch.long, device=data.device)

    def projected(edge_drop: float, feature_drop: float) -> Tensor:
        return head(gather(encoder(data.x, data.edges, edge_drop, feature_drop), rows))

    def losses() -> dict[str, Tensor]:
        first = projected(edge_drop=0.3, feature_drop=0.4)
        second = projected(edge_drop=0.4, feature_drop=0.5)
        return {"loss": grace_loss(first, second, _TEMPERATURE)}

    def draw_rows(step: int) -> None:
        rows.copy_(torch.randperm(size)[: len(rows)])

    parameters = [*encoder.parameters(), *head.parameters()]
    trainer = Trainer(parameters, losses, _LEARNING_RATE, _WEIGHT_DECAY)
    yield from trainer.run("Training GRACE", _STEPS, before=draw_rows)
    with torch.no_grad():
        embedding = F.normalize(encoder.eval()(data.x, data.edges), dim=1)
    return data.solve_by_logistic(embedding)
