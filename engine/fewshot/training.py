"""COLA's training: tasks built from three augmented embeddings of an unlabelled graph."""

import copy
import math

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engine.fewshot.encoders import ENCODERS, Encoder
from engine.fewshot.meta_tasks import find_supports, task_loss, true_label_ratio
from engine.fewshot.propagation import Propagation
from engine.fewshot.settings import ColaSettings
from engine.numerics.sparse import Matrix, gather, to_device
from engine.training.progress import Steps
from engine.training.trainer import Trainer


def new_encoder(features: int, settings: ColaSettings) -> Encoder:
    """An untrained encoder for so many `features`, of the kind and shape that `settings` give."""
    kind = ENCODERS[settings.encoder]
    return kind(features, settings.widths, settings.dropout, settings.components)


class Training:
    """One run. Queries and supports are drawn from a pool of the nodes.

    Args:
        features: [nodes, features].
        adjacency: [nodes, nodes].
        settings: The recipe.
        device: Where to train.
        watched: [nodes], class numbers. They feed only the true-label ratio that is shown.
    """

    def __init__(
        self,
        features: Matrix,
        adjacency: sp.csr_array,
        settings: ColaSettings,
        device: torch.device,
        watched: np.ndarray | None = None,
    ) -> None:
        self.settings = settings
        size = adjacency.shape[0]
        pool = torch.arange(size)
        if size > settings.pool:
            pool = torch.randperm(size)[: settings.pool].sort().values
        self.y = None if watched is None else torch.from_numpy(watched)[pool].to(device)

        self.pool_rows: Tensor | None = None  # among the embedded nodes, unless it is all of them
        if len(pool) == size:
            self.graph = Propagation(adjacency, device)
        elif len(settings.widths) == 1:
            self.graph, sources = Propagation.into(pool.numpy(), adjacency, device)
            features = features[sources]
        else:
            self.graph = Propagation(adjacency, device)
            self.pool_rows = pool.to(device)

        self.encoder = new_encoder(features.shape[1], settings).to(device)
        x = to_device(features, device)
        if self.encoder.reduction:
            self.encoder.reduction.fit(x)
        self.x = self.encoder.inputs(x)
        self.head = nn.Linear(settings.widths[-1], settings.widths[-1]).to(device)
        self.momentum_encoder = copy.deepcopy(self.encoder).requires_grad_(False)

        # A small graph cannot fill the tasks that the recipe asks for.
        ways = min(settings.ways, len(pool))
        tasks = min(settings.tasks, len(pool) // ways)
        self.shots = min(settings.shots, len(pool) // ways)
        self.queries = torch.zeros(tasks, ways, dtype=torch.long, device=device)
        self.epoch_order = torch.zeros(len(pool), dtype=torch.long, device=device)
        self.steps_an_epoch = len(pool) // self.queries.numel()

    def run(self) -> Steps[Encoder]:
        """Train, and return the encoder on the CPU."""
        settings = self.settings
        trainer = Trainer(
            [*self.encoder.parameters(), *self.head.parameters()],
            self.losses,
            settings.learning_rate,
            settings.weight_decay,
            after=self.update_momentum_encoder,
        )
        steps = settings.epochs * self.steps_an_epoch if settings.epochs else settings.steps
        schedule = self.cosine_schedule if settings.schedule_epochs else None
        yield from trainer.run("Training COLA", steps, schedule, before=self.draw_queries)
        self.encoder.zero_grad()
        return self.encoder.cpu().eval()

    def draw_queries(self, step: int) -> None:
        """Choose the nodes that stand as ways in this `step`. An epoch uses each node once."""
        count = self.queries.numel()
        start = (step % self.steps_an_epoch) * count
        if start == 0:
            torch.randperm(len(self.epoch_order), out=self.epoch_order)
        self.queries.copy_(self.epoch_order[start : start + count].view_as(self.queries))

    def losses(self) -> dict[str, Tensor]:
        """The task loss, averaged with the lookup and support embeddings swapped."""
        settings = self.settings
        h = self._embed(self.encoder, settings.query_edge_drop, settings.query_feature_drop)
        query = self._project(gather(h, self.queries))
        first = self._momentum_embedding()
        second = self._momentum_embedding()

        terms = []
        for lookup, support in ((first, second), (second, first)):
            keys = query if settings.lookup_from == "query" else gather(lookup, self.queries)
            if settings.support_from == "query":
                support = self._project(h)
            found = find_supports(keys, support, self.shots)
            negatives = self._extra_negatives(support)
            terms.append(task_loss(query, gather(support, found), settings.temperature, negatives))

        metrics = {"loss": (terms[0] + terms[1]) / 2}
        if self.y is not None:
            metrics["true-label ratio"] = true_label_ratio(self.y, self.queries, found)
        return metrics

    def update_momentum_encoder(self) -> None:
        """θ' ← m θ' + (1 − m) θ, where θ are the encoder's weights."""
        for slow, fast in zip(self.momentum_encoder.parameters(), self.encoder.parameters()):
            slow.lerp_(fast, 1 - self.settings.momentum)

    def cosine_schedule(self, step: int) -> float:
        """(1 + cos(π · epoch / schedule_epochs)) / 2, for the epoch that `step` is in."""
        epoch = step // self.steps_an_epoch
        elapsed = min(1, epoch / self.settings.schedule_epochs)
        return (1 + math.cos(math.pi * elapsed)) / 2

    def _embed(self, encoder: Encoder, edge_drop: float, feature_drop: float) -> Tensor:
        h = encoder(self.x, self.graph, edge_drop, feature_drop)
        return h if self.pool_rows is None else gather(h, self.pool_rows)

    def _momentum_embedding(self) -> Tensor:
        h = self._embed(self.momentum_encoder, self.settings.edge_drop, self.settings.feature_drop)
        return F.normalize(h, dim=-1)

    def _project(self, h: Tensor) -> Tensor:
        return F.normalize(self.head(h), dim=-1)

    def _extra_negatives(self, support: Tensor) -> Tensor | None:
        count = self.settings.extra_negatives
        if not count:
            return None
        return gather(support, torch.randint(len(support), (count,), device=support.device))
