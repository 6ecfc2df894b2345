"""The COLA paper's classifier: logistic regression with scikit-learn's default penalty."""

import torch
import torch.nn.functional as F
from torch import Tensor

from engine.labelling.linear import Linear

_ITERATIONS = 100
_HISTORY = 10
_GREATEST_CURVATURE = 0.25  # of the logistic loss in a logit


def fit_logistic(z: Tensor, y: Tensor) -> Linear:
    """Minimise Σ_i CE(z_i W + b, y_i) + ‖W‖² / 2, for all tasks at once.

    W lies in the span of the labelled items. With the centred z = U S Vᵀ, it is W = V D A, where
    D = (1 + S² / 4)^(-1/2) evens out the curvature, so that the problem in A is small and easy.

    Args:
        z: [tasks, labelled, d].
        y: [labelled], class numbers.
    """
    tasks, classes = len(z), int(y.max()) + 1
    mean = z.mean(dim=1, keepdim=True)
    left, singular_values, right = torch.linalg.svd((z - mean).double(), full_matrices=False)
    evening = (1 + _GREATEST_CURVATURE * singular_values.square()).rsqrt()[:, None]
    bias_input = len(y) ** -0.5  # a column of unit length, like those of U
    inputs = F.pad(left * singular_values[:, None] * evening, (0, 1), value=bias_input)
    penalty = F.pad(evening.square(), (0, 1)).mT  # the bias is free
    if classes == 2:  # scikit-learn then has one weight vector, the difference of these two
        penalty = 2 * penalty

    solution = _minimise(inputs, F.one_hot(y).double(), penalty)
    weight = (right.mT @ (evening.mT * solution[:, :-1])).float()
    bias = solution[:, -1:].float() * bias_input - mean @ weight
    return Linear(weight, bias, torch.ones(tasks, 1))


def _minimise(inputs: Tensor, targets: Tensor, penalty: Tensor) -> Tensor:
    """The A [tasks, d, classes] that minimises CE(X A, T) + Σ penalty · A² / 2.

    Its gradient, Xᵀ (softmax(X A) − T) + penalty · A, is written out. Autograd would look for CUDA
    devices, and a server on ZeroGPU must not.
    """
    solution = inputs.new_zeros(len(inputs), inputs.shape[2], targets.shape[1])
    optimiser = torch.optim.LBFGS(
        [solution], max_iter=_ITERATIONS, history_size=_HISTORY, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        log_probabilities = (inputs @ solution).log_softmax(dim=2)
        solution.grad = inputs.mT @ (log_probabilities.exp() - targets) + penalty * solution
        return (penalty * solution.square()).sum() / 2 - (log_probabilities * targets).sum()

    optimiser.step(loss)
    return solution
