"""Filling a benchmark's table, a variant at a time."""

import copy
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd
import torch

from engine.compare.memory import measure
from engine.compare.plan import Variant
from engine.compare.results import Results, Run
from engine.core.errors import explain_failure
from engine.numerics import metrics
from engine.training.progress import Progress, Steps, map_progress

_LAST_COLUMNS = ("seconds", "memory_mb", "gpu_memory_mb", "note")


class Trial(Protocol):
    """One seed's split or tasks, which all variants share."""

    def run(self, variant: Variant) -> Steps[Run]:
        """Train `variant`, and score it."""


@dataclass
class _Outcome:
    row: dict[str, Any]
    runs: list[Run]  # none if the variant failed


def fill_table(
    results: Results,
    variants: list[Variant],
    trials: Sequence[Trial],
    device: torch.device,
    out: str | os.PathLike[str] | None,
) -> Steps[Results]:
    """Run every variant on every trial.

    Args:
        results: With its setup. It is filled in and returned.
        variants: The rows.
        trials: One for each seed.
        device: Where the trials work, for measuring its memory.
        out: Where to save after each variant, if anywhere.
    """
    rows = []
    outcomes: dict[str, _Outcome] = {}
    for number, variant in enumerate(variants, 1):
        identity = repr(replace(variant, name=""))  # variants that are alike run once
        if identity not in outcomes:
            title = f"{variant.name} ({number} of {len(variants)})"
            outcomes[identity] = yield from _run_trials(variant, trials, device, title)
        outcome = outcomes[identity]

        rows.append({"method": variant.name} | outcome.row)
        results.table = _table(rows, device)
        if outcome.runs:
            _add_details(results, variant.name, outcome.runs)
        if out:
            results.save(Path(out))
        yield Progress("Methods finished", number, len(variants), partial=copy.deepcopy(results))
    return results


def _run_trials(
    variant: Variant, trials: Sequence[Trial], device: torch.device, title: str
) -> Steps[_Outcome]:
    """A failure is a row too, so that the other variants go on."""
    runs: list[Run] = []

    def titled(record: Progress) -> Progress:
        place = f"{title}, run {len(runs) + 1} of {len(trials)}"
        return replace(record, phase=f"{place}: {record.phase}")

    try:
        with measure(device) as cost:
            for trial in trials:
                yield titled(Progress("starting"))
                run = yield from map_progress(trial.run(variant), titled)
                runs.append(run)
    except Exception as error:
        note = f"Not run: {explain_failure(error)}"
        return _Outcome({"accuracy": np.nan, "interval": np.nan, "note": note}, [])

    scores = [run.accuracy for run in runs]
    interval = metrics.interval(scores) if len(runs) > 1 else runs[0].interval
    row = {"accuracy": np.mean(scores), "interval": interval}
    row |= pd.DataFrame([run.more for run in runs]).mean().to_dict()
    row |= asdict(cost) | {"seconds": cost.seconds / len(runs), "note": ""}
    return _Outcome(row, runs)


def _table(rows: list[dict[str, Any]], device: torch.device) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    if device.type != "cuda":
        table = table.drop(columns="gpu_memory_mb", errors="ignore")
    last = [column for column in _LAST_COLUMNS if column in table]
    return table[[*table.columns.drop(last), *last]]


def _add_details(results: Results, name: str, runs: list[Run]) -> None:
    per_class = pd.concat([run.per_class for run in runs], axis=1).mean(axis=1)
    results.per_class = pd.concat([results.per_class, per_class.rename(name)], axis=1)
    results.setup["settings"][name] = runs[0].settings
    for title, table in runs[0].details.items():
        earlier = results.details.get(title)
        results.details[title] = pd.concat([earlier, table.assign(method=name)], ignore_index=True)
