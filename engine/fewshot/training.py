"""COLA's training loop."""

import copy
import math

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engine.fewshot.encoder import GCN, GraphInput
from engine.fewshot.meta_tasks import find_supports, gather, task_loss, true_label_ratio
from engine.fewshot.settings import ColaSettings
from engine.numerics.sparse import Matrix
from engine.training.progress import Steps
from engine.training.trainer import Trainer


def train_encoder(
    x: Matrix,
    adjacency: sp.csr_array,
    settings: ColaSettings,
    device: torch.device,
    watch: np.ndarray | None = None,
) -> Steps[GCN]:
    """Train an encoder. `watch` holds class numbers, which only feed the true-label ratio that is shown."""
    s, size = settings, x.shape[0]
    pool = torch.randperm(size)[: s.pool].sort().values if size > s.pool else None
    local = pool is not None and len(s.widths) == 1
    graph = GraphInput(x, adjacency, device, pool.numpy() if pool is not None and local else None)
    rows = None if pool is None or local else pool.to(device)
    y = (
        None
        if watch is None
        else torch.from_numpy(watch if pool is None else watch[pool.numpy()]).to(device)
    )
    size = min(size, s.pool)

    # A small graph cannot fill the tasks that the recipe asks for.
    ways = min(s.ways, size)
    tasks = max(1, min(s.tasks, size // ways))
    shots = max(1, min(s.shots, size // ways))
    steps_per_epoch = size // (tasks * ways)

    encoder = GCN(x.shape[1], s.widths, s.dropout, s.components).to(device)
    if encoder.reduction:
        encoder.reduction.fit(graph.x)
        graph.x = encoder.reduction(graph.x)
    head = nn.Linear(s.widths[-1], s.widths[-1]).to(device)
    trailing = copy.deepcopy(encoder).requires_grad_(False)
    queries = torch.zeros(tasks, ways, dtype=torch.long, device=device)
    order = torch.zeros(size, dtype=torch.long, device=device)

    def view(network: GCN, edge_drop: float, feature_drop: float) -> Tensor:
        h = network(graph, edge_drop, feature_drop)
        return h if rows is None else gather(h, rows)

    def losses() -> dict[str, Tensor]:
        h = view(encoder, s.query_edge_drop, s.query_feature_drop)
        query = F.normalize(head(gather(h, queries)), dim=-1)
        first, second = (
            F.normalize(view(trailing, s.edge_drop, s.feature_drop), dim=-1) for _ in range(2)
        )
        terms = []
        for lookup, support in ((first, second), (second, first)):
            keys = gather(lookup, queries) if s.lookup_from == "lookup" else query
            support = support if s.support_from == "support" else F.normalize(head(h), dim=-1)
            found = find_supports(keys, support, shots)
            extra = None
            if s.extra_negatives:
                extra = gather(support, torch.randint(size, (s.extra_negatives,), device=device))
            terms.append(task_loss(query, gather(support, found), s.temperature, extra))
        metrics = {"loss": (terms[0] + terms[1]) / 2}
        if y is not None:
            metrics["true-label ratio"] = true_label_ratio(y, queries, found)
        return metrics

    def follow() -> None:
        for slow, fast in zip(trailing.parameters(), encoder.parameters()):
            slow.lerp_(fast, 1 - s.momentum)

    def next_queries(step: int) -> None:
        start = step % steps_per_epoch * queries.numel()
        if start == 0:  # an epoch uses each node once
            torch.randperm(size, out=order)
        queries.copy_(order[start : start + queries.numel()].view_as(queries))

    def cosine(step: int) -> float:
        return (1 + math.cos(math.pi * min(1, step // steps_per_epoch / s.schedule_epochs))) / 2

    parameters = [*encoder.parameters(), *head.parameters()]
    trainer = Trainer(parameters, losses, s.learning_rate, s.weight_decay, after=follow)
    steps = s.epochs * steps_per_epoch or s.steps
    yield from trainer.run(
        "Training COLA", steps, cosine if s.schedule_epochs else None, next_queries
    )
    encoder.zero_grad()
    return encoder.cpu().eval()
