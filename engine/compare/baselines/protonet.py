"""Prototypical networks (Snell et al. 2017) on a GCN, meta-trained on the training classes."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from engine.compare.baselines.node_data import NodeData
from engine.core.errors import InputError
from engine.fewshot.encoders.gcn import GCN
from engine.labelling.episodes import draw_episodes
from engine.numerics.sparse import gather
from engine.training.progress import Steps
from engine.training.trainer import Trainer

_WIDTHS = [256, 256]
_DROPOUT = 0.2
_STEPS = 40  # with so few training classes, longer training only fits them
_TASKS_A_STEP = 8
_QUERIES = 10  # a class in a training task
_SHARPNESS = 5
_LEARNING_RATE = 3e-4
_WEIGHT_DECAY = 5e-4


def protonet(data: NodeData) -> Steps[np.ndarray]:
    """A query's logit for a way is −‖z − c‖², where c is the mean embedding of its supports."""
    classes = data.class_split("protonet").train
    if len(classes) < 2:
        raise InputError(
            f"protonet needs two training classes besides the test classes, and has {len(classes)}."
        )
    _, tested_ways, shots = data.episodes.support.shape
    ways = min(tested_ways, len(classes))
    training = draw_episodes(
        data.graph, ways, shots, _QUERIES, _TASKS_A_STEP * _STEPS, data.seed, classes
    )
    rows = torch.from_numpy(np.concatenate([training.support, training.query], axis=2))
    rows_of_step = rows.to(data.device).unflatten(0, (_STEPS, _TASKS_A_STEP))
    current = rows_of_step[0].clone()
    queries = training.query.shape[2]
    y = torch.arange(ways, device=data.device).repeat_interleave(queries).repeat(_TASKS_A_STEP)
    encoder = GCN(data.x.shape[1], _WIDTHS, _DROPOUT).to(data.device)

    def logits(support: Tensor, query: Tensor) -> Tensor:
        z = F.normalize(encoder(data.x, data.edges), dim=1)
        prototypes = gather(z, support).mean(dim=2)
        inner = gather(z, query.flatten(1)) @ prototypes.mT
        return 2 * inner - prototypes.square().sum(dim=2)[:, None]  # ‖z‖² is the same for all

    def losses() -> dict[str, Tensor]:
        scores = _SHARPNESS * logits(current[..., :shots], current[..., shots:])
        return {"loss": F.cross_entropy(scores.flatten(0, 1), y)}

    trainer = Trainer(encoder.parameters(), losses, _LEARNING_RATE, _WEIGHT_DECAY)
    yield from trainer.run(
        "Meta-training ProtoNet", _STEPS, before=lambda step: current.copy_(rows_of_step[step])
    )
    encoder.eval()
    support = torch.from_numpy(data.episodes.support).to(data.device)
    query = torch.from_numpy(data.episodes.query).to(data.device)
    with torch.no_grad():
        return logits(support, query).argmax(dim=2).view(query.shape).cpu().numpy()
