"""From a loaded dataset to a trained model, beside the plain baseline: `python -m benchmarks.training`."""

import argparse
import statistics
from collections.abc import Callable
from functools import partial

import torch

import engine
from benchmarks import reference
from benchmarks.planted import planted_graph
from benchmarks.tables import Row, print_table
from engine import COLA, Labeler, RAHNet
from engine.compare.memory import measure
from engine.labelling.views import Views
from engine.training.devices import pick_device


def timed(work: Callable[[], object], repeats: int) -> tuple[float, object]:
    """The median seconds, and the last result."""
    seconds = []
    for _ in range(repeats):
        with measure(pick_device(None)) as cost:
            result = work()
        seconds.append(cost.seconds)
    return statistics.median(seconds), result


def main(repeats: int) -> None:
    device = pick_device(None)
    COLA(steps=3).fit(planted_graph(300, 900))  # start CUDA and load its libraries
    rows: list[Row] = []
    for name in ("Cora", "CS"):
        graph = engine.load_graph(name)
        seconds, model = timed(lambda graph=graph: COLA().fit(graph), repeats)  # type: ignore[misc]
        assert isinstance(model, COLA)
        rows.append(
            {
                "work": f"COLA, {name}",
                "seconds": seconds,
                "accuracy": engine.evaluate_nodes(Labeler(graph, model)).mean,
            }
        )
        if name == "Cora":
            seconds, z = timed(
                partial(reference.train, graph, COLA("paper").settings, 10, device), 1
            )
            assert isinstance(z, torch.Tensor)
            plain = Labeler.from_views(graph, Views.of_embedding(z))
            rows.append(
                {
                    "work": "Plain baseline, Cora, ten epochs",
                    "seconds": seconds,
                    "accuracy": engine.evaluate_nodes(plain).mean,
                }
            )
    for name, imbalance in (("Letter-high", 50), ("COIL-DEL", 20)):
        train, val, test = engine.long_tail_split(engine.load_graphs(name), imbalance)
        for recipe in ("default", "graphsage"):
            seconds, model = timed(lambda r=recipe, t=train, v=val: RAHNet(r).fit(t, v), repeats)  # type: ignore[misc]
            assert isinstance(model, RAHNet)
            title = "RAHNet with retriever" if recipe == "default" else "Plain GraphSAGE"
            rows.append(
                {
                    "work": f"{title}, {name} IF {imbalance}",
                    "seconds": seconds,
                    "accuracy": engine.evaluate_graphs(model, test).balanced_accuracy,
                }
            )
    print_table(
        torch.cuda.get_device_name()
        if device.type == "cuda"
        else f"{torch.get_num_threads()} CPU threads",
        rows,
        2,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    main(parser.parse_args().repeats)
