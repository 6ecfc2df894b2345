"""Running a benchmark: from its arguments to its trials and variants."""

import os
import platform
from collections.abc import Sequence
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import Any

import torch

from engine.compare import graphs, nodes, plan
from engine.compare.results import Results, check_outputs
from engine.compare.table import Trial, fill_table
from engine.core.arguments import check_arguments
from engine.core.errors import InputError, listing
from engine.data.export import check_format
from engine.data.graph import Graph
from engine.loading.load import load
from engine.longtail.splits import split_for
from engine.training.devices import Device, pick_device
from engine.training.progress import Steps, finish

METHODS = {"nodes": nodes.METHODS, "graphs": graphs.METHODS}
_PACKAGES = ("graphshot", "torch", "torch_geometric", "numpy", "scipy", "scikit-learn")


def benchmark(data: Any, methods: Sequence[str] | str | None = None, **options: Any) -> Results:
    """Compare methods, or the variants of a study, on the same splits, tasks and seeds.

    Args:
        data: A labelled graph or collection, or anything that `load` takes.
        methods: Names, as a list or with commas between. `None` is all that fit the data.
        **options: Any of the following.
            study: Built-in studies or YAML files, with commas between, in place of `methods`.
            recipe: The recipe that the study changes, or that `cola` or `rahnet` uses.
            runs: How often each method runs. Run r has the seed `seed + r` throughout.
            n_way, k_shot, n_query, n_tasks, protocol: For one graph, as in `evaluate_nodes`.
                There are 100 tasks a run unless told. A further protocol, "every-class", labels
                `k_shot` nodes of each class, but never over half of it, and scores balanced
                accuracy on up to 300 others a class, in 5 tasks a run.
            imbalance: For a collection, the long tail to simulate. `None` keeps the data's own.
            seed: The first run's.
            device: "cpu" or "cuda". `None` picks CUDA if there is one.
            out: A CSV file, to which the results so far are written after each method.

    Returns:
        `table`, `per_class`, `details` and `setup`, with `markdown()` and `save(path)`.

    Example:
        print(engine.benchmark("Digits", ["cola", "gcn"], runs=2, k_shot=1).markdown())
    """
    return finish(benchmark_steps(data, methods, **options))


def benchmark_steps(
    data: Any,
    methods: Sequence[str] | str | None = None,
    *,
    study: str | None = None,
    recipe: str | None = None,
    runs: int = 3,
    n_way: int | None = None,
    k_shot: int | None = None,
    n_query: int | None = None,
    n_tasks: int | None = None,
    protocol: str | None = None,
    imbalance: float | None = None,
    seed: int = 0,
    device: Device = None,
    out: str | os.PathLike[str] | None = None,
) -> Steps[Results]:
    """`benchmark`, as progress records. After each method, `partial` holds the results so far."""
    check_arguments(runs=runs, seed=seed)
    if out:
        check_format(Path(out), (".csv",))
        check_outputs(Path(out))
    if study and methods:
        raise InputError("Give methods or a study, not both.")
    data, chosen_device = load(data), pick_device(device)
    kind = "nodes" if isinstance(data, Graph) else "graphs"

    planned = plan.read_studies(study, recipe) if study else None
    if planned and planned.kind != kind:
        raise InputError(
            f"The study '{study}' is for {planned.kind}, and {data.name} has {kind} to classify."
        )
    if planned and planned.protocol:
        if protocol not in (None, planned.protocol):
            raise InputError(f"The study '{study}' needs the {planned.protocol} protocol.")
        protocol = planned.protocol
    if planned:
        variants = planned.variants
    else:
        variants = plan.choose_methods(METHODS[kind], methods, recipe, protocol == "class-split")

    seeds = list(range(seed, seed + runs))
    shape = {"n_way": n_way, "k_shot": k_shot, "n_query": n_query, "n_tasks": n_tasks}
    shape = {name: value for name, value in shape.items() if value is not None}
    trials: list[Trial]
    if isinstance(data, Graph):
        if imbalance is not None:
            raise InputError(
                f"An imbalance is simulated on a collection, and {data.name} is one graph. "
                "Leave it out."
            )
        tasks = nodes.Tasks.of(data, protocol, shape)
        trials = [nodes.NodeTrial.draw(data, tasks, each, chosen_device) for each in seeds]
        design = {"measure": tasks.measure} | asdict(tasks)
    else:
        if shape or protocol:
            given = listing([*shape, "protocol"] if protocol else shape)
            raise InputError(f"{data.name} is a collection, which has no tasks. Leave out {given}.")
        # A study's variants share each run's pre-trained retriever. A method pays for its own.
        trials = [
            graphs.GraphTrial(
                *split_for(data, imbalance, each),
                seed=each,
                device=chosen_device,
                inspect=each == seed,
                pretrained={} if study else None,
            )
            for each in seeds
        ]
        design = {"measure": "balanced accuracy", "imbalance": imbalance}

    setup = {
        "data": repr(data),
        "study": study,
        "recipe": variants[0].recipe if planned else recipe,
        "seeds": seeds,
    }
    results = Results(setup | design | _environment(chosen_device) | {"settings": {}})
    return (yield from fill_table(results, variants, trials, chosen_device, out))


def _environment(device: torch.device) -> dict[str, Any]:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        installed = next(iter(metadata.distributions(name=package)), None)
        versions[package] = installed.version if installed else "not installed"
    if device.type == "cuda":
        hardware = torch.cuda.get_device_name(device)
    else:
        hardware = f"the CPU (threads: {torch.get_num_threads()})"
    return {"hardware": hardware, "versions": versions}
