"""A kernel ridge classifier on each profile of the training graphs."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engine.longtail.batch import Encoded
from engine.longtail.profiles.profile import PROFILES, Profile
from engine.longtail.settings import RahnetSettings
from engine.training.seeding import fixed_generator


def kernel_ridge(kernel: Tensor, y: Tensor, penalty: float, rarity: float) -> tuple[Tensor, Tensor]:
    """Ridge regression in which a graph of a class of size n has the weight w = mean size / n:

        A = (K + 1 + λ · diag(1 / w))⁻¹         [graphs, graphs]; the 1 is an intercept
        T = (one-hot(y) − 1 / classes) · w^γ    [graphs, classes]
        α = A · T

    A graph x scores (k(x, ·) + 1) · α. Left out of the fit, graph i would score T_i − α_i / A_ii.

    Args:
        kernel: K [graphs, graphs].
        y: [graphs], class numbers.
        penalty: λ.
        rarity: γ. Above 0, it makes up for the shrinkage of a class with few graphs.

    Returns:
        α, and the left-out scores.
    """
    sizes = torch.bincount(y).float()
    weights = sizes.mean() / sizes[y]
    targets = (F.one_hot(y) - 1 / len(sizes)) * weights[:, None] ** rarity
    inverse = torch.linalg.inv(kernel + 1 + torch.diag(penalty / weights))
    coefficients = inverse @ targets
    return coefficients, targets - coefficients / inverse.diagonal()[:, None]


class ProfileClassifiers(nn.Module):
    """The profiles that a recipe uses and the data has, each with its classifier.

    Args:
        graphs: The training graphs.
        classes: The number of classes.
        settings: The recipe.

    Attributes:
        supports: The rows of the training graphs that the classifiers are fitted on.
        coefficients: α [profiles, supports, classes].
    """

    def __init__(self, graphs: Encoded, classes: int, settings: RahnetSettings) -> None:
        super().__init__()
        self.graphs = graphs
        self.settings = settings
        used = [name for name, weight in settings.profile_weights.items() if weight]
        self.names = [name for name in used if PROFILES[name].suits(graphs)]
        self.profiles = nn.ModuleDict({name: PROFILES[name](graphs) for name in self.names})
        count = min(len(graphs), max(settings.profile_graphs, classes))
        self.supports = nn.Buffer(torch.zeros(count, dtype=torch.long))
        self.coefficients = nn.Buffer(torch.zeros(len(self.names), count, classes))
        self._vectors: list[Tensor] | None = None

    @torch.no_grad()
    def fit(self, y: Tensor) -> Tensor:
        """Learn the training classes `y`. Returns left-out scores [supports, classes, profiles]."""
        self.supports.copy_(_rare_classes_first(y.cpu(), len(self.supports)))
        graphs, y = self._support_graphs(), y[self.supports]
        self._vectors = [profile.fit(graphs, y) for profile in self._each()]
        left_out = []
        for place, (profile, vectors) in enumerate(zip(self._each(), self._vectors)):
            kernel = profile.kernel(vectors, vectors)
            penalty, rarity = self.settings.profile_penalty, self.settings.profile_rarity
            self.coefficients[place], scores = kernel_ridge(kernel, y, penalty, rarity)
            left_out.append(scores)
        return torch.stack(left_out, dim=2)

    def scores(self, graphs: Encoded) -> dict[str, Tensor]:
        """Each profile's scores [graphs, classes] for `graphs`."""
        scores = {}
        for place, (profile, supports) in enumerate(zip(self._each(), self._support_vectors())):
            kernel = profile.kernel(profile(graphs), supports)
            scores[self.names[place]] = (kernel + 1) @ self.coefficients[place]
        return scores

    def distances(self, graphs: Encoded | None = None) -> list[Tensor]:
        """Each profile's distances [graphs, supports] from `graphs`, or else among the supports."""
        return [
            profile.distance(supports if graphs is None else profile(graphs), supports)
            for profile, supports in zip(self._each(), self._support_vectors())
        ]

    def sketches(self, graphs: Encoded) -> list[Tensor]:
        """Each profile's short unit vectors [graphs, d] for `graphs`, for the retriever."""
        return [profile.sketch_all(graphs) for profile in self._each()]

    def rest(self) -> None:
        """Hold nothing on a GPU, once the module is moved."""
        if self.supports.is_cuda:
            self._vectors = None

    def _each(self) -> list[Profile]:
        return [self.profiles[name] for name in self.names]  # type: ignore[misc]

    def _support_graphs(self) -> Encoded:
        return self.graphs.take(self.supports.cpu().numpy())

    def _support_vectors(self) -> list[Tensor]:
        if self._vectors is None or self._vectors[0].device != self.supports.device:
            graphs = self._support_graphs()
            self._vectors = [profile(graphs) for profile in self._each()]
        return self._vectors


def _rare_classes_first(y: Tensor, count: int) -> Tensor:
    """`count` rows, in order. If that is not all, the largest classes are thinned to one size."""
    shuffled = torch.randperm(len(y), generator=fixed_generator())
    by_class = shuffled[y[shuffled].argsort(stable=True)]
    sizes = torch.bincount(y)
    place_in_class = torch.arange(len(y)) - (sizes.cumsum(0) - sizes)[y[by_class]]
    return by_class[place_in_class.argsort(stable=True)[:count]].sort().values
