"""The usual remedies for a long tail, each on plain GraphSAGE and in RAHNet's own training loop."""

from collections.abc import Callable
from typing import Any, ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor

from engine.longtail import augment
from engine.longtail.batch import Batch
from engine.longtail.rahnet import RAHNet
from engine.longtail.stage_one import StageOne
from engine.training.devices import Device

_AUGMENTED_SHARE = 0.5  # of the tail's graphs, at each step
_BETA = 0.99  # of the effective number of samples


class _Oversampling(StageOne):
    """Each class is repeated up to the size of the largest."""

    def epoch_rows(self) -> Tensor:
        return _repeated_up_to(self, self.class_sizes.max())


class _TailAugmentation(StageOne):
    """Classes below the mean size are repeated up to it, and some of their graphs augmented."""

    def epoch_rows(self) -> Tensor:
        return _repeated_up_to(self, self.class_sizes.mean())

    def first_view(self, batch: Batch, y: Tensor) -> Batch:
        in_tail = (self.class_sizes < self.class_sizes.mean())[y]
        drawn = torch.rand(len(y), device=y.device) < _AUGMENTED_SHARE
        kinds = torch.randint_like(y, len(augment.KINDS))
        kinds = torch.where(in_tail & drawn, kinds, augment.UNCHANGED)
        return augment.augment(batch, self.settings.augment_rate, kinds)


class _ClassBalancedLoss(StageOne):
    """A class of n graphs has the weight (1 − β) / (1 − βⁿ) (Cui et al. 2019)."""

    def cross_entropy(self, h: Tensor, y: Tensor) -> Tensor:
        weights = (1 - _BETA) / (1 - _BETA**self.class_sizes)
        return F.cross_entropy(self.network.classify(h) + self.log_prior, y, weights)


def _repeated_up_to(stage: StageOne, size: Tensor) -> Tensor:
    repeats = (size / stage.class_sizes).round().clamp(min=1).long()
    return torch.arange(len(stage.data.y)).repeat_interleave(repeats[stage.data.y].cpu())


class Rebalanced(RAHNet):
    """Plain GraphSAGE with one remedy: other `changes` to its recipe, or another `stage_one`.

    Args:
        seed: As for RAHNet.
        device: As for RAHNet.
        **settings: Further changes to the recipe.
    """

    changes: ClassVar[dict[str, Any]] = {}

    def __init__(self, seed: int = 0, device: Device = None, **settings: Any) -> None:
        super().__init__("graphsage", seed, device, **self.changes, **settings)


class Oversampling(Rebalanced):
    """Repeats the graphs of small classes."""

    stage_one = _Oversampling


class TailAugmentation(Rebalanced):
    """Repeats and augments the graphs of small classes."""

    stage_one = _TailAugmentation


class ClassBalancedLoss(Rebalanced):
    """Weighs each class's loss by its effective number of graphs."""

    stage_one = _ClassBalancedLoss


class LogitAdjustment(Rebalanced):
    """Adds the log class sizes to the logits in training (Menon et al. 2021)."""

    changes: ClassVar[dict[str, Any]] = {"logit_adjustment": 1.0}


class SupervisedContrast(Rebalanced):
    """Adds a contrastive loss without class centres (Khosla et al. 2020)."""

    changes: ClassVar[dict[str, Any]] = {"contrast": "plain"}


BASELINES: dict[str, Callable[..., RAHNet]] = {
    "oversampling": Oversampling,
    "augmentation": TailAugmentation,
    "class-balanced-loss": ClassBalancedLoss,
    "logit-adjustment": LogitAdjustment,
    "supcon": SupervisedContrast,
}
