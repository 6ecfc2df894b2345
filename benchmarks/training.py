"""From a loaded graph to a trained COLA, beside the plain reference.

`python -m benchmarks.training`. Accuracy is at 2-way 5-shot.
"""

import argparse
import statistics
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import torch

import engine
from benchmarks import reference
from benchmarks.tables import Row, print_table
from benchmarks.timing import warm_up
from engine import COLA, Labeler
from engine.compare.memory import measure
from engine.labelling.views import Views
from engine.training.devices import pick_device

T = TypeVar("T")


def timed(work: Callable[[], T], repeats: int) -> tuple[float, T]:
    """The median seconds that `work` takes in so many `repeats`, and its last result."""
    seconds = []
    for _ in range(repeats):
        with measure(pick_device(None)) as cost:
            result = work()
        seconds.append(cost.seconds)
    return statistics.median(seconds), result


def row(work: str, seconds: float, labeler: Labeler) -> Row:
    """`work` with its `seconds`, and the accuracy of the `labeler` that it gave."""
    return {"work": work, "seconds": seconds, "accuracy": engine.evaluate_nodes(labeler).mean}


def main(repeats: int, epochs: int) -> None:
    """Time the default recipe `repeats` times, and `epochs` of the paper's model both ways."""
    device = pick_device(None)
    warm_up()
    rows = []
    for name in ("Cora", "CS"):
        graph = engine.load_graph(name)
        seconds, model = timed(partial(COLA().fit, graph), repeats)
        rows.append(row(f"The default recipe, {name}", seconds, Labeler(graph, model)))

    cora, paper = engine.load_graph("Cora"), COLA("paper", epochs=epochs)
    seconds, model = timed(partial(paper.fit, cora), 1)
    rows.append(row(f"The paper recipe, Cora, {epochs} epochs", seconds, Labeler(cora, model)))
    seconds, embedding = timed(partial(reference.train, cora, paper.settings, epochs, device), 1)
    plain = Labeler.from_views(cora, Views.of_embedding(embedding))
    rows.append(row(f"Its plain reference, Cora, {epochs} epochs", seconds, plain))

    on_cuda = device.type == "cuda"
    hardware = torch.cuda.get_device_name() if on_cuda else f"{torch.get_num_threads()} CPU threads"
    print_table(hardware, rows, digits=2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--epochs", type=int, default=10)
    main(**vars(parser.parse_args()))
