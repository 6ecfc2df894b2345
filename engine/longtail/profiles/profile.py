"""The three profiles of a graph, behind one interface."""

from abc import ABC, abstractmethod

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engine.longtail.batch import Encoded, flag_columns
from engine.longtail.profiles.composition import composition, composition_width
from engine.longtail.profiles.subtrees import subtree_counts

_LARGEST_SCORE = 4.0  # standard deviations
_LEAST_SPREAD = 1e-3
_TINY = 1e-9

# A column's relevance is √(F + floor), for its F statistic over the classes.
_RELEVANCE_FLOOR = 0.5
_LEAST_WITHIN = 0.05  # the variance within classes, of a column whose whole variance is 1
_MOST_A_CLASS = 30  # F grows with the data, so it is scaled down to this many graphs a class

_SUBTREE_DEPTH = 2
_SUBTREE_BINS = 2_048
_SKETCH_BINS = 256


class Profile(nn.Module, ABC):
    """A vector for each graph, and a kernel between such vectors.

    Args:
        graphs: Graphs with the features that it is to read.
    """

    def __init__(self, graphs: Encoded) -> None:
        super().__init__()

    @staticmethod
    def suits(graphs: Encoded) -> bool:
        """Whether `graphs` have anything for it to read."""
        return True

    @abstractmethod
    def fit(self, graphs: Encoded, y: Tensor | None = None) -> Tensor:
        """Adapt to `graphs`, and to their class numbers `y` if given. Returns their vectors."""

    @abstractmethod
    def forward(self, graphs: Encoded) -> Tensor:
        """[graphs, d], on the profile's device."""

    @abstractmethod
    def kernel(self, a: Tensor, b: Tensor) -> Tensor:
        """[a, b], from 0 to 1, between the vectors `a` and `b`."""

    @abstractmethod
    def distance(self, a: Tensor, b: Tensor) -> Tensor:
        """[a, b], in which the classes play no part."""

    @abstractmethod
    def sketch(self, vectors: Tensor) -> Tensor:
        """Short unit vectors, which are near each other where the kernel of `vectors` is high."""

    def sketch_all(self, graphs: Encoded) -> Tensor:
        """The sketches [graphs, d] of any number of `graphs`, a pass at a time."""
        return torch.cat([self.sketch(self(graphs.take(rows))) for rows in graphs.passes()])


class Subtrees(Profile):
    """The roots of the subtree counts, under Tanimoto's kernel k = a · b / (a² + b² − a · b)."""

    def __init__(self, graphs: Encoded) -> None:
        super().__init__(graphs)
        self.node_flags = nn.Buffer(torch.zeros(graphs.x.shape[1], dtype=torch.bool))
        self.edge_flags = nn.Buffer(torch.zeros(graphs.edge_x.shape[1], dtype=torch.bool))

    def fit(self, graphs: Encoded, y: Tensor | None = None) -> Tensor:
        self.node_flags.copy_(torch.from_numpy(flag_columns(graphs.x)))
        self.edge_flags.copy_(torch.from_numpy(flag_columns(graphs.edge_x)))
        return self(graphs)

    def forward(self, graphs: Encoded) -> Tensor:
        flags = self.node_flags.cpu().numpy(), self.edge_flags.cpu().numpy()
        counts = subtree_counts(graphs, *flags, _SUBTREE_DEPTH, _SUBTREE_BINS)
        return torch.from_numpy(counts.sqrt().toarray()).to(self.node_flags.device)

    def kernel(self, a: Tensor, b: Tensor) -> Tensor:
        inner = a @ b.T
        union = a.square().sum(dim=1, keepdim=True) + b.square().sum(dim=1) - inner
        return inner / union.clamp(min=_TINY)

    def distance(self, a: Tensor, b: Tensor) -> Tensor:
        return (1 - self.kernel(a, b)).clamp(min=0)

    def sketch(self, vectors: Tensor) -> Tensor:
        # Folded with alternating signs, so that collisions cancel on average.
        added, subtracted = vectors.view(len(vectors), 2, -1, _SKETCH_BINS).sum(dim=2).unbind(1)
        return F.normalize(added - subtracted, dim=1)


class _Scores(Profile):
    """Standard scores z, under k = exp(−‖u − u'‖ / bandwidth) for u = unit(z ∘ relevance)."""

    def __init__(self, graphs: Encoded, width: int) -> None:
        super().__init__(graphs)
        self.mean = nn.Buffer(torch.zeros(width))
        self.spread = nn.Buffer(torch.ones(width))
        self.relevance = nn.Buffer(torch.ones(width))
        self.bandwidth = nn.Buffer(torch.ones(()))

    def _fit_scores(self, values: Tensor, y: Tensor | None) -> Tensor:
        self.mean.copy_(values.mean(dim=0))
        self.spread.copy_(values.std(dim=0, correction=0) + _LEAST_SPREAD)
        z = self._scores(values)
        if y is not None:
            self.relevance.copy_(_relevance(z, y))
        # The root mean square distance between unit vectors is √(2 − 2 ‖their mean‖²).
        centre = self.sketch(z).mean(dim=0)
        self.bandwidth.copy_((2 - 2 * centre.square().sum()).clamp(min=_LEAST_SPREAD).sqrt())
        return z

    def _scores(self, values: Tensor) -> Tensor:
        return ((values - self.mean) / self.spread).clamp(-_LARGEST_SCORE, _LARGEST_SCORE)

    def sketch(self, vectors: Tensor) -> Tensor:
        return F.normalize(vectors * self.relevance, dim=1)

    def kernel(self, a: Tensor, b: Tensor) -> Tensor:
        return (-torch.cdist(self.sketch(a), self.sketch(b)) / self.bandwidth).exp()

    def distance(self, a: Tensor, b: Tensor) -> Tensor:
        return torch.cdist(a, b)


class Composition(_Scores):
    """Pooled features, as the root of their excess over the least seen, so that a trace counts."""

    def __init__(self, graphs: Encoded) -> None:
        super().__init__(graphs, composition_width(graphs))
        self.least = nn.Buffer(torch.zeros_like(self.mean))

    def fit(self, graphs: Encoded, y: Tensor | None = None) -> Tensor:
        values = composition(graphs).to(self.least.device)
        self.least.copy_(values.amin(dim=0))
        return self._fit_scores(self._rooted(values), y)

    def forward(self, graphs: Encoded) -> Tensor:
        return self._scores(self._rooted(composition(graphs).to(self.least.device)))

    def _rooted(self, values: Tensor) -> Tensor:
        excess = values - self.least
        return excess / (excess.abs() + _LEAST_SPREAD).sqrt()  # flat enough at 0 to bear rounding


class Columns(_Scores):
    """Whole-graph features: a molecule's descriptors, or the user's own columns."""

    def __init__(self, graphs: Encoded) -> None:
        super().__init__(graphs, graphs.graph_x.shape[1])

    @staticmethod
    def suits(graphs: Encoded) -> bool:
        return graphs.graph_x.shape[1] > 0

    def fit(self, graphs: Encoded, y: Tensor | None = None) -> Tensor:
        return self._fit_scores(torch.from_numpy(graphs.graph_x).to(self.mean.device), y)

    def forward(self, graphs: Encoded) -> Tensor:
        return self._scores(torch.from_numpy(graphs.graph_x).to(self.mean.device))


PROFILES: dict[str, type[Profile]] = {
    "composition": Composition,
    "subtrees": Subtrees,
    "columns": Columns,
}


def _relevance(z: Tensor, y: Tensor) -> Tensor:
    """[d] for `z` [graphs, d], from F: the variance between classes over that within them."""
    members = F.one_hot(y).float()  # [graphs, classes]
    graphs, classes = members.shape
    sizes = members.sum(dim=0)[:, None]
    class_means = members.T @ z / sizes.clamp(min=1)
    within = (z - class_means[y]).square().sum(dim=0) / max(1, graphs - classes)
    between = (sizes * (class_means - z.mean(dim=0)).square()).sum(dim=0) / max(1, classes - 1)
    f_statistic = between / (within + _LEAST_WITHIN) * min(1, _MOST_A_CLASS * classes / graphs)
    return (f_statistic + _RELEVANCE_FLOOR).sqrt()
