"""A labeler's predictions as files: the classes, and what is asked for beside them."""

from argparse import Namespace

import pandas as pd

import engine
from app.cli import labelers, options
from app.cli.outputs import mention_shielded, say
from engine import COLA, Graph, Graphs, InputError
from engine.labelling.predictions import UNFAMILIAR, full_table
from engine.loading.side_tables import read_predictions

_DIGITS = 4


def write(arguments: Namespace, data: Graph | Graphs, model: COLA | None) -> None:
    """Classify every item of `data`, with the saved `model` if any, and write what is asked for."""
    classes = options.classes(arguments)
    if not classes:
        labelers.require_two_classes(data)
    if not data.labels:
        options.refuse(arguments, ["novelty_above"], "needs labels to measure novelty against")
    previous = _previous(arguments, data)

    labeler = labelers.build(arguments, data, model)
    table = full_table(labeler, data.labels, novelty_above=arguments.novelty_above, **classes)
    shielded = engine.export_predictions(data, table, arguments.out)
    _say_counts(table, arguments.out)
    if arguments.embeddings:
        engine.export_embeddings(data, labeler.embeddings(), arguments.embeddings)
    if arguments.probabilities:
        probabilities = labeler.predict_proba(data.labels, **classes)
        shielded += _write_probabilities(probabilities, arguments.probabilities)
    if previous is not None:
        shielded += _write_changes(previous, table, arguments.changes)
    mention_shielded(shielded)
    say(labeler.assess(data.labels, **classes).verdict)


def _previous(arguments: Namespace, data: Graph | Graphs) -> pd.DataFrame | None:
    if (arguments.previous is None) != (arguments.changes is None):
        raise InputError(
            "--previous and --changes go together: the earlier predictions, and where to write "
            "what differs from them."
        )
    return None if arguments.previous is None else read_predictions(arguments.previous, data.ids)


def _say_counts(table: pd.DataFrame, path: str) -> None:
    counts = table["source"].value_counts()
    given, predicted = counts.get("given", 0), counts.get("predicted", 0)
    say(f"Wrote {given:,} given and {predicted:,} predicted labels to {path}.")
    if UNFAMILIAR in counts:
        say(f"Left without a class, as unlike every label: {counts[UNFAMILIAR]:,}.")


def _write_probabilities(probabilities: pd.DataFrame, path: str) -> int:
    table = probabilities.round(_DIGITS).rename(columns={"id": "id (the class)"})
    return engine.write_table(table.reset_index(), path)


def _write_changes(previous: pd.DataFrame, table: pd.DataFrame, path: str) -> int:
    changes = engine.compare_predictions(previous, table.fillna({"label": ""}))
    shielded = engine.write_table(changes.round({"confidence": _DIGITS}), path)
    new = (changes["change"] == "new").sum()
    say(f"Wrote {new:,} new and {len(changes) - new:,} changed to {path}.")
    return shielded
