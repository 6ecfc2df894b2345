"""Linear classifiers on a few labelled nodes, fitted for many tasks at once.

Each takes z [tasks, labelled, d] and the classes y [labelled], which all tasks share.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from engine.labelling.views import Views
from engine.numerics.neighbours import sample_rows

_PENALTY = 1.0
JUDGES = 160  # labels enough to choose among views; the choice costs their cube
_SHARPNESS = torch.logspace(-2.5, 2.5, 21, base=2)  # around the usual one
_TRUST = (
    0.6  # left-out predictions share their labels, so each counts for less than one observation
)


@dataclass
class Linear:
    weight: Tensor  # [tasks, d, classes]
    bias: Tensor  # [tasks, 1, classes]
    views: Tensor  # [tasks, views], how much each counted

    def logits(self, z: Tensor) -> Tensor:
        return z @ self.weight + self.bias


def fit_logistic(z: Tensor, y: Tensor) -> Linear:
    """The paper's classifier: logistic regression with scikit-learn's default penalty."""
    classes = int(y.max()) + 1
    mean = z.mean(1, keepdim=True)
    # The solution lies in the span of the labelled nodes, where the problem is small and well scaled.
    left, lengths, right = torch.linalg.svd((z - mean).double(), full_matrices=False)
    scale = (1 + lengths.square() / 4).rsqrt()[:, None]
    inputs = F.pad(left * lengths[:, None] * scale, (0, 1), value=len(y) ** -0.5)
    penalty = F.pad(scale.square(), (0, 1)).mT * (
        2 if classes == 2 else 1
    )  # two classes share one vector there
    solution = inputs.new_zeros(len(z), inputs.shape[2], classes, requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [solution], max_iter=100, history_size=10, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = F.cross_entropy((inputs @ solution).mT, y.expand(len(z), -1), reduction="sum")
        total = total + (penalty * solution.square()).sum() / 2
        total.backward()
        return total

    with torch.enable_grad():
        optimiser.step(loss)
    weight = (right.mT @ (scale.mT * solution.detach()[:, :-1])).float()
    return Linear(
        weight,
        solution.detach()[:, -1:].float() * len(y) ** -0.5 - mean @ weight,
        torch.ones(len(z), 1),
    )


def fit_blend(z: Tensor, y: Tensor, space: Views) -> Linear:
    """Ridge regression on a blend of the views, weighted by how well each predicts a left-out label."""
    sizes = torch.bincount(y).float()
    targets = F.one_hot(y).float() - 1 / len(sizes)
    # A class with few labels must not be drowned, so each of its labels is trusted more.
    penalties = _PENALTY * (sizes / sizes.mean()).sqrt()[y]
    widths = list(space.widths.values())
    judges = sample_rows(len(y), JUDGES)
    judged = torch.bincount(y[judges])[y[judges]] > 1  # a class's only label cannot be left out
    kernels = torch.stack([view @ view.mT for view in z[:, judges].split(widths, dim=2)], dim=1)

    def left_out(kernel: Tensor) -> Tensor:
        inverse = torch.linalg.inv(kernel + penalties[judges].diag())
        scores = (
            targets[judges]
            - inverse @ targets[judges] / inverse.diagonal(dim1=-2, dim2=-1)[..., None]
        )
        return scores[..., judged, :]

    def likelihood(logits: Tensor) -> Tensor:
        return (logits.log_softmax(-1) * (targets[judges][judged] > 0)).sum((-2, -1))

    blends, belief = _candidates(torch.tensor(list(space.prior.values())))
    belief = belief.expand(len(z), -1)
    if judged.any():
        scores = left_out(torch.einsum("bv,tvij->tbij", blends, kernels))
        scores = scores / (scores.square().mean((-2, -1), keepdim=True).sqrt() + 1e-3)
        belief = belief + _TRUST * likelihood(1.25 * scores)
    views = belief.softmax(1) @ blends

    # Confidence starts from a sharpness that suits most graphs, and follows the left-out labels as they grow.
    sharpness = torch.full(
        (len(z),), 10.5 * float(sizes.mean()) ** -0.25 * (len(sizes) / 6) ** 0.35
    )
    if judged.any():
        scores = left_out(torch.einsum("tv,tvij->tij", views, kernels)) * sharpness[:, None, None]
        fit = (
            likelihood(scores[:, None] * _SHARPNESS[:, None, None]) - 2 * _SHARPNESS.log().square()
        )
        sharpness = sharpness * (fit.softmax(1) @ _SHARPNESS.log()).exp()

    scale = views.sqrt().repeat_interleave(torch.tensor(widths), dim=1)[:, None]
    weight = scale.mT * _ridge(z * scale, targets, penalties) * sharpness[:, None, None]
    return Linear(weight, torch.zeros(len(z), 1, len(sizes)), views)


def _candidates(prior: Tensor) -> tuple[Tensor, Tensor]:
    """Each view alone and each mixed evenly with the most trusted one, with their log prior."""
    alone = torch.eye(len(prior))
    best = int(prior.argmax())
    mixed = (alone[torch.arange(len(prior)) != best] + alone[best]) / 2
    return torch.cat([alone, mixed]), torch.cat([prior.log(), mixed @ prior.log() - 1])


def _ridge(z: Tensor, targets: Tensor, penalties: Tensor) -> Tensor:
    """Solved in the smaller of the labels and the dimensions."""
    if z.shape[1] <= z.shape[2]:
        return z.mT @ torch.linalg.solve(
            z @ z.mT + penalties.diag(), targets.expand(len(z), -1, -1)
        )
    weighted = z.mT / penalties
    return torch.linalg.solve(weighted @ z + torch.eye(z.shape[2]), weighted @ targets)
