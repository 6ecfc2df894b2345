"""What RAHNet asks of an encoder."""

from abc import ABC, abstractmethod

from torch import Tensor, nn

from engine.longtail.batch import Batch


class Encoder(nn.Module, ABC):
    """From a batch to one vector a graph.

    Args:
        features: Features of a node, which may be 0.
        edge_features: Features of an edge, which may be 0.
        width: The width of a layer.
        layers: Rounds of message passing.

    Attributes:
        size: The length of a graph's vector, which a subclass sets.
    """

    size: int

    def __init__(self, features: int, edge_features: int, width: int, layers: int) -> None:
        super().__init__()

    @abstractmethod
    def forward(self, batch: Batch) -> Tensor:
        """[graphs, size]. Masked nodes and edges must have no effect.

        So that a GPU can replay a step, shapes may depend on the batch's shapes but not on its
        values, and nothing is read back to the host.
        """
