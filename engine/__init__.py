"""Graphshot's engine: COLA for nodes with few labels, and RAHNet for graphs with rare classes."""

from engine.core import huge_pages  # noqa: F401 (before any tensor is made)

# isort: split
from engine.api.evaluate import draw_task, evaluate_nodes
from engine.api.labeler import Labeler
from engine.api.saved_models import load_model
from engine.compare.run import benchmark
from engine.core.errors import InputError
from engine.data.collection import Graphs
from engine.data.export import export_embeddings, export_predictions, write_table
from engine.data.graph import Graph
from engine.data.mapping import AmbiguousInput
from engine.fewshot.cola import COLA
from engine.labelling.changes import compare_predictions
from engine.loading.load import load, load_graph, load_graphs
from engine.longtail.evaluate import evaluate_graphs
from engine.longtail.rahnet import RAHNet
from engine.longtail.splits import long_tail_split, split
from engine.store.hub import push_model

__all__ = [
    "COLA",
    "AmbiguousInput",
    "Graph",
    "Graphs",
    "InputError",
    "Labeler",
    "RAHNet",
    "benchmark",
    "compare_predictions",
    "draw_task",
    "evaluate_graphs",
    "evaluate_nodes",
    "export_embeddings",
    "export_predictions",
    "load",
    "load_graph",
    "load_graphs",
    "load_model",
    "long_tail_split",
    "push_model",
    "split",
    "write_table",
]
