"""Stage one: the whole network learns from three losses, with instance-balanced sampling."""

import math
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from engine.longtail.augment import augment, distort
from engine.longtail.batch import Batch, Encoded
from engine.longtail.budget import planned_steps
from engine.longtail.losses import contrastive_loss
from engine.longtail.minibatches import Minibatches
from engine.longtail.network import Network
from engine.longtail.settings import RahnetSettings
from engine.training.progress import Steps
from engine.training.trainer import Trainer

PHASE = "Stage one: the encoder"
_WARM_UP_STEPS = 10


@dataclass
class TrainingSet:
    """What both stages learn from.

    Attributes:
        graphs: The labelled graphs.
        y: [graphs], their class numbers, on the training device.
        measured: The columns of the node features that hold measurements, and not flags.
        matches: [graphs, retrieved], the other training graphs that each one retrieved.
    """

    graphs: Encoded
    y: Tensor
    measured: Tensor
    matches: Tensor | None

    @property
    def class_sizes(self) -> Tensor:
        """[classes], as floats."""
        return torch.bincount(self.y).float()


class StageOne:
    """Minimises L = L_base + η_ret · L_ret + η_con · L_con.

    A baseline overrides `epoch_rows`, `first_view` or `cross_entropy`.

    Args:
        network: What is trained.
        data: What it learns from.
        settings: The recipe.
    """

    def __init__(self, network: Network, data: TrainingSet, settings: RahnetSettings) -> None:
        self.network = network
        self.data = data
        self.settings = settings
        self.class_sizes = data.class_sizes
        # Logit adjustment (Menon et al. 2021): with the log sizes added in training, the logits
        # themselves come to treat all classes as equally likely.
        self.log_prior = settings.logit_adjustment * self.class_sizes.log()
        self._distorts = bool((settings.jitter or settings.warp) and len(data.measured))
        # Each graph's vector when it was last in a batch, to stand for it when it is retrieved.
        self.memory = torch.zeros(len(data.graphs), network.size, device=data.y.device)

    def run(self) -> Steps[None]:
        """Train, and leave the network in evaluation mode."""
        settings, network = self.settings, self.network
        batches = Minibatches(self.data.graphs, self.epoch_rows(), settings, self.data.y.device)
        steps = planned_steps(settings, batches.per_epoch)

        def warm_up_and_cosine(step: int) -> float:
            return min((step + 1) / _WARM_UP_STEPS, (1 + math.cos(math.pi * step / steps)) / 2)

        trainer = Trainer(
            network.train().parameters(),
            lambda: self.losses(batches.current),
            settings.learning_rate,
            settings.weight_decay,
            decoupled=True,
            capture=batches.have_one_shape,
        )
        schedule = warm_up_and_cosine if settings.anneal else None
        yield from trainer.run(PHASE, steps, schedule, batches.advance)
        network.eval().zero_grad()
        network.stage_one_norms.copy_(network.weight_norms())

    def epoch_rows(self) -> Tensor:
        """The training rows of one epoch, on the host: each graph once."""
        return torch.arange(len(self.data.graphs))

    def first_view(self, batch: Batch, y: Tensor) -> Batch:
        """The anchors of a `batch` whose classes are `y`: the graphs as they are."""
        return batch

    def cross_entropy(self, h: Tensor, y: Tensor) -> Tensor:
        """The classifier's mean loss on the vectors `h` [graphs, size] of the classes `y`."""
        return F.cross_entropy(self.network.classify(h) + self.log_prior, y)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """The "loss" of a `batch`, and its terms if it has several."""
        settings = self.settings
        y = self.data.y[batch.rows]
        both_views = self.network(self._views(batch, y))  # [graphs or 2·graphs, size]
        h = both_views[: len(y)]

        if settings.classify_views:
            terms = {"base": self.cross_entropy(both_views, y.repeat(2))}
        else:
            terms = {"base": self.cross_entropy(h, y)}
        loss = terms["base"]
        if self.data.matches is not None and settings.retrieval_weight:
            terms["retrieval"] = self._retrieval_loss(h, y, batch.rows, self.data.matches)
            loss = loss + settings.retrieval_weight * terms["retrieval"]
        if settings.contrast != "none":
            terms["contrast"] = self._contrastive_loss(both_views, y)
            loss = loss + settings.contrast_weight * terms["contrast"]
        return {"loss": loss, **terms} if len(terms) > 1 else {"loss": loss}

    def _views(self, batch: Batch, y: Tensor) -> Batch:
        settings = self.settings
        views = self.first_view(batch, y)
        if settings.has_second_view:
            views = views.join(augment(batch, settings.augment_rate))
        if self._distorts:
            views = distort(views, self.data.measured, settings.jitter, settings.warp)
        return views

    def _retrieval_loss(self, h: Tensor, y: Tensor, rows: Tensor, matches: Tensor) -> Tensor:
        """The cross-entropy of h_ret = Σ_j a_j · ĥ_j, for the vectors ĥ of a graph's matches."""
        latest = self.memory.index_copy(0, rows, h)
        self.memory.copy_(latest.detach())
        retrieved = latest.index_select(0, matches[rows].flatten()).unflatten(0, (len(y), -1))
        attention = self.network.attend(h, retrieved.shape[1])  # [graphs, retrieved]
        return self.cross_entropy((attention[..., None] * retrieved).sum(dim=1), y)

    def _contrastive_loss(self, both_views: Tensor, y: Tensor) -> Tensor:
        temperature = self.settings.temperature
        if self.settings.contrast == "plain":
            return contrastive_loss(self.network.project(both_views), y, temperature).mean()
        # The loss divides by the temperature, which leaves the prior as the classifier has it.
        centre_logits = both_views[: len(y)] @ self.network.centres.T + temperature * self.log_prior
        z = self.network.project(both_views)
        return contrastive_loss(z, y, temperature, centre_logits, self.settings.alpha).mean()
