"""Running a benchmark."""

import copy
import os
import platform
from collections.abc import Sequence
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from engine.compare import plan
from engine.compare.graphs import GraphTrial
from engine.compare.memory import measure
from engine.compare.nodes import NodeTrial
from engine.compare.results import Results, Run
from engine.core import limits
from engine.core.errors import InputError, explain_failure
from engine.data.export import check_format
from engine.data.graph import Graph
from engine.labelling.episodes import check_protocol
from engine.loading.load import load
from engine.longtail.splits import split_for
from engine.numerics import metrics
from engine.training.devices import Device, pick_device
from engine.training.progress import Progress, Steps, finish, map_progress


def benchmark(data: Any, methods: Sequence[str] | str | None = None, **options: Any) -> Results:
    """Compare methods, or the variants of a study, on a labelled graph or collection. See `benchmark_steps`."""
    return finish(benchmark_steps(data, methods, **options))


def benchmark_steps(
    data: Any,
    methods: Sequence[str] | str | None = None,
    *,
    study: str | None = None,
    recipe: str | None = None,
    runs: int = 3,
    n_way: int = 2,
    k_shot: int = 5,
    n_tasks: int = 100,
    protocol: str | None = None,
    imbalance: float | None = None,
    seed: int = 0,
    device: Device = None,
    out: str | os.PathLike[str] | None = None,
) -> Steps[Results]:
    """Run `r` uses the seed `seed + r` for its split, its tasks and every model.

    After each method, the results so far are written to `out` and yielded as a record's `partial`.
    """
    data, chosen = load(data), pick_device(device)
    kind = "nodes" if isinstance(data, Graph) else "graphs"
    limits.check_setting("runs", runs)
    if out:
        check_format(Path(out), (".csv",))
    if study and methods:
        raise InputError("Give methods or a study, not both.")
    planned = plan.read_studies(study, recipe) if study else None
    if planned and planned.kind != kind:
        raise InputError(
            f"The study '{study}' is for {planned.kind}, and {data.name} has {kind} to classify."
        )
    protocol = protocol or (planned and planned.protocol) or "all-classes"
    check_protocol(protocol)
    variants = planned.variants if planned else plan.methods(kind, methods, protocol)

    seeds = list(range(seed, seed + runs))
    trials: list[NodeTrial] | list[GraphTrial]
    setup: dict[str, Any] = {"data": repr(data), "study": study, "seeds": seeds}
    if isinstance(data, Graph):
        if imbalance is not None:
            raise InputError(
                f"An imbalance is simulated on a collection, and {data.name} is one graph. Leave it out."
            )
        trials = [
            NodeTrial.draw(data, each, chosen, n_way, k_shot, n_tasks, protocol) for each in seeds
        ]
        setup |= {"protocol": protocol, "n_way": n_way, "k_shot": k_shot, "tasks a run": n_tasks}
    else:
        # A study's variants share each run's pre-trained retriever. A method pays for its own.
        trials = [
            GraphTrial(*split_for(data, imbalance, s), s, chosen, s == seed, {} if study else None)
            for s in seeds
        ]
        setup |= {"imbalance": imbalance}
    results, rows = Results(setup | _environment(chosen) | {"settings": {}}), []

    finished: dict[str, tuple[dict[str, Any], list[Run]]] = {}  # variants that are alike run once
    for number, variant in enumerate(variants, 1):
        if (key := repr((variant.recipe or variant.name, variant.settings))) not in finished:
            finished[key] = yield from _run_all(
                variant, trials, chosen, f"{variant.name} ({number} of {len(variants)})"
            )
        row, done = finished[key]
        rows.append({"method": variant.name} | row)
        if done:
            _keep(results, variant.name, done)
        table = pd.DataFrame(rows)
        last = [
            column
            for column in ("seconds", "memory_mb", "gpu_memory_mb", "note")
            if column in table
        ]
        table = table[[*table.columns.drop(last), *last]]
        results.table = (
            table if chosen.type == "cuda" else table.drop(columns="gpu_memory_mb", errors="ignore")
        )
        if out:
            results.save(Path(out))
        yield Progress("Methods finished", number, len(variants), partial=copy.deepcopy(results))
    return results


def _run_all(
    variant: plan.Variant,
    trials: Sequence[NodeTrial | GraphTrial],
    device: torch.device,
    title: str,
) -> Steps[tuple[dict[str, Any], list[Run]]]:
    """A variant's row and runs. Its failure is a row too, so that the others go on."""
    done: list[Run] = []

    def titled(record: Progress) -> Progress:
        return replace(
            record, phase=f"{title}, run {len(done) + 1} of {len(trials)}: {record.phase}"
        )

    try:
        with measure(device) as cost:
            for trial in trials:
                yield titled(Progress("starting"))
                done.append((yield from map_progress(trial.run(variant), titled)))
    except Exception as error:
        return {
            "accuracy": np.nan,
            "interval": np.nan,
            "note": f"Not run: {explain_failure(error)}",
        }, []
    scores = [run.accuracy for run in done]
    row = {
        "accuracy": np.mean(scores),
        "interval": metrics.interval(scores) if len(done) > 1 else done[0].interval,
    }
    row |= pd.DataFrame([run.more for run in done]).mean().to_dict()
    return row | vars(cost) | {"seconds": cost.seconds / len(done), "note": ""}, done


def _keep(results: Results, name: str, runs: list[Run]) -> None:
    per_class = pd.concat([run.per_class for run in runs], axis=1).mean(axis=1)
    results.per_class = pd.concat([results.per_class, per_class.rename(name)], axis=1)
    results.setup["settings"][name] = runs[0].settings
    for title, table in runs[0].details.items():
        results.details[title] = pd.concat(
            [results.details.get(title), table.assign(method=name)], ignore_index=True
        )


def _environment(device: torch.device) -> dict[str, Any]:
    versions = {"python": platform.python_version()}
    for package in ("graphshot", "torch", "torch_geometric", "numpy", "scipy", "scikit-learn"):
        found = next(iter(metadata.distributions(name=package)), None)
        versions[package] = found.version if found else "not installed"
    hardware = (
        torch.cuda.get_device_name(device)
        if device.type == "cuda"
        else f"the CPU (threads: {torch.get_num_threads()})"
    )
    return {"hardware": hardware, "versions": versions}
