"""How far a graph is from every training graph, and how far its answer is then trusted."""

import torch
from torch import Tensor, nn

FAMILIAR_UP_TO = 1.0  # novelty; a graph beyond it is flagged
_FAMILIAR_SHARE = 0.95  # of the training graphs, each among the others, are familiar
_LEAST_UNIT = 0.1  # of the typical distance, for training sets that are mostly copies
_TINY = 1e-6
_PERCENTILES = 101


class Familiarity(nn.Module):
    """The scales of novelty and of likeness, which the training graphs set among themselves.

    Under each measure m, a graph's distance to its nearest training graph is d_m. Then

        novelty = mean_m (d_m / unit_m) / threshold

    where unit_m is the 95th percentile of d_m over the training graphs, and the threshold is
    that of the mean. So one training graph in twenty has a novelty above 1.

    Args:
        measures: How many there are. The first is the retriever's distance.

    Attributes:
        match_percentiles: [101], of the distances from training graphs to their matches.
    """

    def __init__(self, measures: int) -> None:
        super().__init__()
        self.units = nn.Buffer(torch.zeros(measures))
        self.match_percentiles = nn.Buffer(torch.zeros(_PERCENTILES))

    @property
    def is_fitted(self) -> bool:
        """False for a model of format 1, until it is first asked."""
        return bool(self.units.all())

    def fit(self, nearest: Tensor, typical: Tensor, match_distances: Tensor) -> None:
        """Set the scales.

        Args:
            nearest: [graphs, measures], from training graphs to their nearest other.
            typical: [measures], the mean distance between training graphs.
            match_distances: [graphs, retrieved], from training graphs to their matches.
        """
        levels = torch.linspace(0, 1, _PERCENTILES, device=nearest.device)
        self.match_percentiles.copy_(match_distances.flatten().quantile(levels))
        least = (_LEAST_UNIT * typical).clamp(min=_TINY)
        units = nearest.quantile(_FAMILIAR_SHARE, dim=0).maximum(least)
        threshold = (nearest / units).mean(dim=1).quantile(_FAMILIAR_SHARE)
        self.units.copy_((units * threshold).maximum(least))

    def novelty(self, nearest: Tensor) -> Tensor:
        """[graphs], for the distances `nearest` [graphs, measures]."""
        return (nearest / self.units).mean(dim=1)

    def likeness(self, distances: Tensor) -> Tensor:
        """For each of `distances`, the percent of training graphs' matches that are no nearer."""
        nearer = torch.searchsorted(self.match_percentiles, distances.contiguous())
        return (_PERCENTILES - nearer).clamp(max=100).float()


def trust(novelty: Tensor, damping: float) -> Tensor:
    """The factor 1 / (1 + damping · (novelty − 1)²) on an unfamiliar graph's logits, and else 1."""
    excess = (novelty - FAMILIAR_UP_TO).clamp(min=0)
    return 1 / (1 + damping * excess.square())
