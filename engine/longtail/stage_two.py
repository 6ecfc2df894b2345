"""Stage two: the classifier alone learns again, with class-balanced sampling."""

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

    A rare class has too few graphs to show how it varies. So a drawn graph i borrows the deviation
    of one of its matches j from the mean μ of that match's own class:

        h = h_i + borrowed_spread · (h_j − μ_{y_j})

    After each step, each class's weights w are put back in a ball: w ← w · min(1, δ / ‖w‖).
    """
    h = network.embed(data.graphs)
    classifier, y, sizes = network.classifier, data.y, data.class_sizes
    cumulative_chance = (1 / sizes)[y].cumsum(0)  # every class has the same
    class_means = h.new_zeros(len(sizes), h.shape[1]).index_add(0, y, h) / sizes[:, None]
    deviations = h - class_means[y]
    log_prior = settings.classifier_adjustment * sizes.log()

    def losses() -> dict[str, Tensor]:
        draws = torch.rand(settings.classifier_batch, device=h.device) * cumulative_chance[-1]
        rows = torch.searchsorted(cumulative_chance, draws).clamp(max=len(h) - 1)
        drawn = h[rows]
        if data.matches is not None and settings.borrowed_spread:
            lenders = data.matches[rows, torch.randint_like(rows, data.matches.shape[1])]
            drawn = drawn + settings.borrowed_spread * deviations[lenders]
        logits = classifier(F.dropout(drawn, settings.dropout)) + log_prior
        return {"loss": F.cross_entropy(logits, y[rows])}

    def cap_norms() -> None:
        shrinkage = (settings.max_norm / network.weight_norms()).clamp(max=1)
        classifier.weight.mul_(shrinkage[:, None])

    trainer = Trainer(
        classifier.parameters(),
        losses,
        settings.classifier_rate,
        settings.classifier_decay,
        after=cap_norms if settings.max_norm else None,
    )
    yield from trainer.run(PHASE, settings.classifier_steps)
    network.zero_grad()
