"""All feature steps together. A model stores them, and applies them to new data."""

from dataclasses import fields
from typing import Any, Self, TypeVar

import numpy as np
import scipy.sparse as sp

from engine.core import limits
from engine.core.errors import InputError
from engine.data.attributes import Attributes
from engine.features.categories import Categories
from engine.features.counts import Counts
from engine.features.measurements import Measurements
from engine.features.molecules import Descriptors
from engine.features.step import Scaling, Source, Step
from engine.features.words import Words
from engine.numerics.components import principal_axes
from engine.numerics.neighbours import sample_rows
from engine.numerics.sparse import Matrix, to_dense, to_device
from engine.training.devices import CPU

# Each kind of column, by the name that checkpoints know it by, in the order of their features.
STEPS: dict[str, type[Step]] = {
    "measurements": Measurements,
    "categories": Categories,
    "counts": Counts,
    "words": Words,
    "molecules": Descriptors,
}

T = TypeVar("T", bound=Step)
_SPREAD_SAMPLE = 20_000  # rows
_FIT_SAMPLE = 1_000  # rows enough to see whether steps suit other data
_LEAST_SPREAD = 1e-6
_DENSE_FROM = 0.2  # past this share of filled cells a dense product is faster, and no larger


class Features:
    """From raw columns to a float32 matrix, with a fitted step for each kind of column.

    Args:
        scaling: See `Scaling`.
    """

    def __init__(self, scaling: Scaling) -> None:
        self.scaling = scaling
        self.matrix_width = 0  # of the data's own matrix, whose columns have no names to go by
        self.steps: dict[str, Step] = {}
        self.weights: dict[str, float] = {}

    @property
    def size(self) -> int:
        """The number of features."""
        return sum(step.width for step in self.steps.values())

    def step(self, kind: type[T]) -> T | None:
        """The fitted step of this `kind`, if the data had such columns."""
        return next((step for step in self.steps.values() if isinstance(step, kind)), None)

    def fit_transform(self, attributes: Attributes) -> Matrix:
        """Fit every step to `attributes`, and return their features [rows, size]."""
        source = Source(attributes, self.scaling)
        fitted = {name: kind.fit(source) for name, kind in STEPS.items()}
        self.steps = {name: step for name, step in fitted.items() if step}
        self.matrix_width = _matrix_width(attributes)
        limits.check_size("features", self.size, "The data")

        blocks = {name: step.transform(source) for name, step in self.steps.items()}
        self.weights = dict.fromkeys(blocks, 1.0)
        if self.scaling == "adaptive" and len(blocks) > 1:
            # As in multiple factor analysis: no kind of column may drown another's main direction.
            spreads = {name: _top_spread(block) for name, block in blocks.items()}
            least = min(spreads.values())
            self.weights = {name: least / spread for name, spread in spreads.items()}
        return self._joined(blocks, len(source))

    def transform(self, attributes: Attributes) -> Matrix:
        """The features [rows, size] of `attributes`, encoded as the training data was."""
        width = _matrix_width(attributes)
        reads_only_the_table = self.size > 0 and self.matrix_width == 0
        if len(attributes) and width != self.matrix_width and not reads_only_the_table:
            raise InputError(
                f"The model was trained on {self.matrix_width:,} features a row, and this data has "
                f"{width:,}. Use data with the same features, or train a model on this data."
            )
        source = Source(attributes, self.scaling)
        blocks = {name: step.transform(source) for name, step in self.steps.items()}
        return self._joined(blocks, len(source))

    def block(self, features: Matrix, name: str) -> sp.csr_array:
        """The columns of `features`, as `transform` gave them, that the step `name` made."""
        widths = [step.width for step in self.steps.values()]
        place = list(self.steps).index(name)
        start = sum(widths[:place])
        return sp.csr_array(features[:, start : start + widths[place]])

    def check_fits(self, attributes: Attributes) -> None:
        """Raise an `InputError` with the reason, unless these steps suit `attributes`."""
        sample = attributes.take(sample_rows(len(attributes), _FIT_SAMPLE).numpy())
        self.transform(sample)
        if not self.size and Features(self.scaling).fit_transform(sample).shape[1]:
            raise InputError(
                "The model was trained on data without features, so it would ignore the columns "
                "that this data has. Train a model on this data."
            )

    def state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """What `restore` needs: a JSON value, and arrays named "step.field"."""
        steps: dict[str, dict[str, Any]] = {name: {} for name in self.steps}
        arrays = {}
        for name, step in self.steps.items():
            for field, value in vars(step).items():
                if isinstance(value, np.ndarray):
                    arrays[f"{name}.{field}"] = value
                else:
                    steps[name][field] = value
        config = {
            "scaling": self.scaling,
            "matrix_width": self.matrix_width,
            "weights": self.weights,
            "steps": steps,
        }
        return config, arrays

    @classmethod
    def restore(cls, config: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        """The features whose `state` was `config` and `arrays`."""
        features = cls(config["scaling"])
        features.matrix_width = int(config["matrix_width"])
        for name, values in config["steps"].items():
            missing = [field.name for field in fields(STEPS[name]) if field.name not in values]
            learned = {field: arrays[f"{name}.{field}"] for field in missing}
            features.steps[name] = STEPS[name](**values, **learned)
            features.weights[name] = float(config["weights"][name])
        limits.check_size("features", features.size, "The model")
        return features

    def _joined(self, blocks: dict[str, Matrix], rows: int) -> Matrix:
        if not blocks:
            return np.zeros((rows, 0), np.float32)
        parts = list(blocks.values())
        if len(parts) > 1:
            parts = [block * np.float32(self.weights[name]) for name, block in blocks.items()]
        cells = rows * self.size
        filled_cells = sum(part.size for part in parts)
        if self.scaling == "standard" or filled_cells > _DENSE_FROM * cells:
            limits.check_size("values in a dense matrix", cells, "The feature matrix")
            dense = [to_dense(part) for part in parts]
            return dense[0] if len(dense) == 1 else np.hstack(dense)
        if len(parts) == 1:
            return parts[0]
        return sp.hstack([sp.csr_array(part) for part in parts], "csr")


def _matrix_width(attributes: Attributes) -> int:
    return 0 if attributes.matrix is None else attributes.matrix.shape[1]


def _top_spread(block: Matrix) -> float:
    """The standard deviation along a block's first principal axis."""
    sample = block[sample_rows(block.shape[0], _SPREAD_SAMPLE).numpy()]
    x = to_device(sample, CPU)
    return max(float((x @ principal_axes(x, 1)).std(correction=0)), _LEAST_SPREAD)
