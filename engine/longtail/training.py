"""RAHNet's two stages: the encoder with its three losses, then the classifier alone."""

import math
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from engine.longtail.augment import augment, distort
from engine.longtail.batch import Encoded
from engine.longtail.losses import contrastive_loss
from engine.longtail.network import Network
from engine.longtail.settings import RahnetSettings
from engine.training.progress import Steps
from engine.training.trainer import Trainer

_BATCH_ROOM = 25_000  # nodes and edges for each 128 graphs of the batch size, so that large graphs get smaller batches
_MIN_EPOCHS = 12  # a large training set gets more steps than the recipe's, to be seen this often
_EFFECTIVE_NUMBER = 0.99  # β of the class-balanced loss (Cui et al. 2019)
_CLASSIFIER_BATCH = 256


@dataclass
class TrainingSet:
    graphs: Encoded
    y: Tensor
    continuous: Tensor  # 1 for each node feature that is a measurement, 0 for a flag
    matches: Tensor | None  # [graphs, retrieved], other training graphs

    @property
    def sizes(self) -> Tensor:
        return torch.bincount(self.y).float()


@torch.no_grad()
def embed(network: Network, graphs: Encoded, device: torch.device) -> Tensor:
    return torch.cat([network.encoder(graphs.batch(rows).to(device)) for rows in graphs.in_order()])


def train_encoder(
    network: Network, data: TrainingSet, s: RahnetSettings, phase: str
) -> Steps[None]:
    """Stage one: L_base + η_ret · L_ret + η_con · L_con."""
    graphs, device, sizes = data.graphs, data.y.device, data.sizes
    rows = torch.arange(len(graphs))
    if (
        s.sampling != "instance"
    ):  # repeat each class up to the size of the largest, or of the average one
        goal = sizes.max() if s.sampling == "oversample" else sizes.mean()
        rows = rows.repeat_interleave((goal / sizes).round().clamp(min=1).long()[data.y].cpu())
    work = (len(graphs.x) + len(graphs.edge_x)) / len(graphs) + 1
    most = min(s.batch_size, max(16, int(_BATCH_ROOM * s.batch_size / 128 / work)))
    # Batches are dealt a few times over, and stay on the device.
    deals = 1 if len(rows) <= most else max(1, min(4, 4_000 // len(rows)))
    orders = [rows[torch.randperm(len(rows))].numpy() for _ in range(deals)]
    batches = [batch.to(device) for batch in graphs.equal_batches(orders, most)]
    batch = batches[0].to(device)

    prior = s.logit_adjustment * sizes.log()
    weights = (1 - _EFFECTIVE_NUMBER) / (1 - _EFFECTIVE_NUMBER**sizes) if s.class_weights else None
    matches = data.matches if s.retrieval_weight else None
    # A retrieved graph outside the batch is represented as it was when last seen.
    bank = torch.zeros(len(graphs), network.encoder.size, device=device)

    def cross_entropy(h: Tensor, y: Tensor) -> Tensor:
        return F.cross_entropy(network.classify(h) + prior, y, weights)

    def losses() -> dict[str, Tensor]:
        y, view = data.y[batch.rows], batch
        if s.sampling == "augment_tail":
            changed = (sizes < sizes.mean())[y] & (torch.rand(len(y), device=device) < 0.5)
            view = augment(
                batch, s.augment_rate, torch.where(changed, torch.randint_like(y, 4), -1)
            )
        if s.contrast != "none":
            view = view.join(augment(batch, s.augment_rate))
        if s.jitter or s.warp:
            view = distort(view, data.continuous, s.jitter, s.warp)
        both = network.encoder(view)
        h = both[: len(y)]
        terms = {
            "base": cross_entropy(both, y.repeat(len(both) // len(y)))
            if s.classify_views
            else cross_entropy(h, y)
        }
        loss = terms["base"]
        if matches is not None:
            current = bank.index_copy(0, batch.rows, h)
            found = current.index_select(0, matches[batch.rows].flatten()).unflatten(
                0, (len(y), -1)
            )
            terms["retrieval"] = cross_entropy(
                (network.attend(h, found.shape[1])[..., None] * found).sum(1), y
            )
            loss = loss + s.retrieval_weight * terms["retrieval"]
            bank.copy_(current.detach())
        if s.contrast != "none":
            centres, alpha = None, 1.0
            if s.contrast == "balanced":
                centres, alpha = h @ network.centres.T + s.temperature * prior, s.alpha
            terms["contrast"] = contrastive_loss(
                network.project(both), y, s.temperature, centres, alpha
            ).mean()
            loss = loss + s.contrast_weight * terms["contrast"]
        return {"loss": loss} | (terms if len(terms) > 1 else {})

    steps = max(s.steps, min(_MIN_EPOCHS * len(batches) // deals, 10 * s.steps))

    def anneal(step: int) -> float:
        return min((step + 1) / 10, (1 + math.cos(math.pi * step / steps)) / 2)

    network.train()
    trainer = Trainer(network.parameters(), losses, s.learning_rate, s.weight_decay, decoupled=True)
    feed = (lambda step: batch.copy_(batches[step % len(batches)])) if len(batches) > 1 else None
    yield from trainer.run(phase, steps, anneal if s.anneal else None, feed)
    network.eval().zero_grad()
    network.first_norms.copy_(network.classifier.weight.detach().norm(dim=1))


def train_classifier(
    network: Network, data: TrainingSet, s: RahnetSettings, phase: str
) -> Steps[None]:
    """Stage two: class-balanced sampling on the frozen encoder, with weight decay and max-norm."""
    h, classifier = embed(network, data.graphs, data.y.device), network.classifier
    chances = (1 / data.sizes)[data.y].cumsum(0)

    def losses() -> dict[str, Tensor]:
        draws = torch.rand(_CLASSIFIER_BATCH, device=h.device) * chances[-1]
        rows = torch.searchsorted(chances, draws).clamp(max=len(h) - 1)
        return {"loss": F.cross_entropy(classifier(h[rows]), data.y[rows])}

    def cap() -> None:
        classifier.weight.mul_(
            (s.max_norm / classifier.weight.norm(dim=1, keepdim=True)).clamp(max=1)
        )

    trainer = Trainer(
        classifier.parameters(),
        losses,
        s.learning_rate,
        s.classifier_decay,
        after=cap if s.max_norm else None,
    )
    yield from trainer.run(phase, s.classifier_steps)
    network.zero_grad()
