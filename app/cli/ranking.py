"""More like these: the unlabelled items as a ranked table, with reasons for the first."""

from argparse import Namespace
from pathlib import Path

import numpy as np
import pandas as pd

import engine
from app.cli import labelers, options
from app.cli.outputs import mention_shielded, say
from engine import Graph, Graphs, InputError, Labeler
from engine.core import files
from engine.core.errors import listing
from engine.data.classes import class_order
from engine.data.export import with_columns
from engine.loading.side_tables import is_id_list, read_id_list

_EXPLAINED = 100  # rows that get their reasons
_LISTED = "listed"  # the class of the ids in a bare list


def load(arguments: Namespace) -> Graph | Graphs:
    """DATA with its labels. A bare list of ids labels them all with the class to be found."""
    if not (arguments.labels and is_id_list(arguments.labels)):
        return options.load(arguments)
    data = options.read(arguments, labels=None)
    labels = dict.fromkeys(read_id_list(arguments.labels, data.ids), arguments.target or _LISTED)
    data = engine.load(data, labels=labels, no_class=[])
    say(data.report)
    return data


def write(arguments: Namespace, data: Graph | Graphs) -> None:
    """Rank the unlabelled items of `data`, and write them with the user's own columns."""
    target = _target(arguments.target, data)
    if len(data.labels) == len(data):
        raise InputError(
            f"Everything in {data.name} has a class, so nothing is left to rank. "
            "Give only the known examples with --labels."
        )
    labeler = labelers.build(arguments, data, labelers.saved_model(arguments))
    ranked = labeler.rank(data.labels, target)
    rows = labeler.items.rows(ranked["id"]).numpy()
    ranked.insert(0, "rank", np.arange(1, len(ranked) + 1))
    ranked = ranked.join(_reasons(labeler, target, rows[:_EXPLAINED])).set_axis(rows)

    is_typed = files.suffix(Path(arguments.out)) == ".xlsx"
    table = with_columns(data, ranked.reindex(range(len(data))), is_typed).iloc[rows]
    shielded = engine.write_table(table.astype({"rank": int}), arguments.out)
    say(f"Wrote {len(table):,} to {arguments.out}, the likeliest to be '{target}' first.")
    mention_shielded(shielded)


def _target(wanted: str | None, data: Graph | Graphs) -> str:
    classes = class_order(data.labels.values())
    if not classes:
        raise InputError(f"{data.name} has no labels. Give the known examples with --labels.")
    if wanted is None and len(classes) == 1:
        return classes[0]
    if wanted not in classes:
        raise InputError(f"Say which class to find more of: --class takes {listing(classes, 30)}.")
    return wanted


def _reasons(labeler: Labeler, target: str, rows: np.ndarray) -> pd.DataFrame:
    """For each of `rows`, what it shares with the labels of `target`, and the nearest of those."""
    ranker = labeler.fit_ranker(labeler.graph.labels, target)
    reasons, most_like = [], []
    for row in rows.tolist():
        reasons.append("; ".join(ranker.reasons(row, target)))
        alike = [other for other, name, _ in ranker.nearest_labelled(row) if name == target]
        most_like.append("; ".join(labeler.items.ids[alike]))
    return pd.DataFrame({"reasons": reasons, "most_like": most_like}, dtype="str")
