"""Reading an upload for the server."""

from app.state.dataset import Dataset
from engine import Graph, Graphs


def read_upload(dataset: Dataset) -> Graph | Graphs:
    return dataset.read()
