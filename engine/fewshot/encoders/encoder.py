"""What COLA asks of an encoder."""

from abc import ABC, abstractmethod

from torch import Tensor, nn

from engine.fewshot.encoders.reduction import Reduction
from engine.fewshot.propagation import Propagation
from engine.numerics.sparse import Sparse


class Encoder(nn.Module, ABC):
    """Embeds nodes, with edges and feature columns dropped on request.

    A subclass takes these same arguments, and builds its layers on `input_width`. Each layer may
    reach one edge further.

    Args:
        features: The width of the feature matrix.
        widths: The width of each layer.
        dropout: Its rate between layers.
        components: The principal components that the layers read; 0 for the features themselves.
    """

    def __init__(
        self, features: int, widths: list[int], dropout: float = 0.0, components: int = 0
    ) -> None:
        super().__init__()
        self.reduction = Reduction(features, components) if components else None
        self.input_width = self.reduction.width if self.reduction else features
        self.widths = widths
        self.dropout = dropout

    def inputs(self, features: Tensor | Sparse) -> Tensor | Sparse:
        """What `forward` reads of `features`. No weight affects it, so it is computed once."""
        return self.reduction(features) if self.reduction else features

    @abstractmethod
    def forward(
        self,
        x: Tensor | Sparse,
        graph: Propagation,
        edge_drop: float = 0.0,
        feature_drop: float = 0.0,
    ) -> Tensor:
        """[nodes, widths[-1]]. Shapes must not depend on what is dropped.

        Args:
            x: The result of `inputs`.
            graph: The edges.
            edge_drop: The share of directed edges to drop.
            feature_drop: The share of the columns of `x` to drop.
        """

    def unsmoothed(self, x: Tensor | Sparse, graph: Propagation) -> Tensor:
        """The embedding that the labeler smooths: with as little of the neighbours as can be."""
        return self(x, graph)
