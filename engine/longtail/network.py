"""One network: a graph encoder, a classifier, and the heads of the two training branches."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engine.longtail.batch import Batch, Encoded
from engine.longtail.encoders import ENCODERS
from engine.longtail.settings import RahnetSettings


class Network(nn.Module):
    """An encoder with its heads.

    A graph's vector h [size] is the encoder's, and after it relu(W · g) for any whole-graph
    features g.

    Args:
        graphs: Graphs with the features that it is to read.
        classes: The number of classes.
        settings: Its shape.

    Attributes:
        centres: [classes, size], the class centres of the balanced contrastive loss.
        stage_one_norms: [classes], the length of each class's weights before stage two.
    """

    def __init__(self, graphs: Encoded, classes: int, settings: RahnetSettings) -> None:
        super().__init__()
        width = settings.width
        features, edge_features = graphs.x.shape[1], graphs.edge_x.shape[1]
        self.encoder = ENCODERS[settings.encoder](features, edge_features, width, settings.layers)
        columns = graphs.graph_x.shape[1]
        self.columns = nn.Linear(columns, width) if columns else None
        self.size = size = self.encoder.size + (width if columns else 0)
        self.classifier = nn.Linear(size, classes)
        self.attention = nn.Linear(size, max(1, settings.retrieved))
        self.projection = nn.Sequential(nn.Linear(size, width), nn.ReLU(), nn.Linear(width, width))
        self.centres = nn.Parameter(torch.randn(classes, size) / size)
        self.dropout = settings.dropout
        self.stage_one_norms = nn.Buffer(torch.zeros(classes))

    def forward(self, batch: Batch) -> Tensor:
        """h [graphs, size]."""
        h = self.encoder(batch)
        if self.columns is None:
            return h
        columns = F.dropout(batch.graph_x, self.dropout, self.training)
        return torch.cat([h, self.columns(columns).relu()], dim=1)

    @torch.no_grad()
    def embed(self, graphs: Encoded) -> Tensor:
        """h for all of `graphs`, on the network's device."""
        device = self.centres.device
        return torch.cat([self(graphs.batch(rows).to(device)) for rows in graphs.passes()])

    def classify(self, h: Tensor) -> Tensor:
        """The logits [graphs, classes]."""
        return self.classifier(F.dropout(h, self.dropout, self.training))

    def attend(self, h: Tensor, count: int) -> Tensor:
        """a = softmax(W_a · h) [graphs, count], a weight for each of `count` retrieved graphs."""
        return self.attention(h)[:, :count].softmax(dim=1)

    def project(self, h: Tensor) -> Tensor:
        """Unit vectors z [graphs, width], between which the contrastive loss is taken."""
        return F.normalize(self.projection(h), dim=1)

    def weight_norms(self) -> Tensor:
        """[classes], the length of each class's weights in the classifier."""
        return self.classifier.weight.detach().norm(dim=1)
