"""Stage two: the classifier alone learns again, with class-balanced sampling and small weights."""

import torch
import torch.nn.functional as F
from torch import Tensor

from engine.longtail.network import Network
from engine.longtail.settings import RahnetSettings
from engine.longtail.stage_one import TrainingSet
from engine.training.progress import Steps
from engine.training.trainer import Trainer

PHASE = "Stage two: the classifier"


def train_classifier(network: Network, data: TrainingSet, settings: RahnetSettings) -> Steps[None]:
    """Retrain the last layer of `network` on `data`, with the encoder frozen.

    After each step, each class's weights w are put back in a ball: w ← w · min(1, δ / ‖w‖).
    """
    h = network.embed(data.graphs)
    classifier = network.classifier
    cumulative_chance = (1 / data.class_sizes)[data.y].cumsum(0)  # every class has the same

    def losses() -> dict[str, Tensor]:
        draws = torch.rand(settings.classifier_batch, device=h.device) * cumulative_chance[-1]
        rows = torch.searchsorted(cumulative_chance, draws).clamp(max=len(h) - 1)
        return {"loss": F.cross_entropy(classifier(h[rows]), data.y[rows])}

    def cap_norms() -> None:
        shrinkage = (settings.max_norm / network.weight_norms()).clamp(max=1)
        classifier.weight.mul_(shrinkage[:, None])

    trainer = Trainer(
        classifier.parameters(),
        losses,
        settings.learning_rate,
        settings.classifier_decay,
        after=cap_norms if settings.max_norm else None,
    )
    yield from trainer.run(PHASE, settings.classifier_steps)
    network.zero_grad()
