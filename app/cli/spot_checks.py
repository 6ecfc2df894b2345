"""A spot-check as a table that a person fills in."""

from argparse import Namespace
from pathlib import Path

import pandas as pd

import engine
from app.cli.outputs import mention_shielded, say
from engine import Graph, Graphs, InputError
from engine.data import headers
from engine.data.attributes import is_filled
from engine.loading.side_tables import read_side_table

_ANSWER = "class"


def refuse_if_filled_in(path: Path) -> None:
    """Refuse to replace a table at `path` that holds someone's answers."""
    if not path.is_file() or not path.stat().st_size:
        return
    table = read_side_table(path, [])
    if _ANSWER in table.columns and is_filled(table.frame[_ANSWER]).any():
        raise InputError(f"--out would overwrite the classes in {path}. Choose another name.")


def write_form(data: Graph | Graphs, ids: list[str], path: str) -> None:
    """Write `ids` with their names or text and an empty class. Nothing hints at the answer."""
    attributes = data.attributes
    rows = pd.Index(data.ids).get_indexer(ids)
    form = pd.DataFrame({"id": ids, _ANSWER: ""})
    for column in attributes.columns("name", "text", "molecule"):
        is_taken = headers.plain(column) in ("id", *headers.CLASS)
        form[f"original_{column}" if is_taken else column] = attributes.table[column].array[rows]
    shielded = engine.write_table(form, path)
    say(
        f"Wrote {len(form):,} to check to {path}. Fill in its column '{_ANSWER}' from the top, "
        "and give it to 'graphshot assess' as --checked."
    )
    mention_shielded(shielded)


def read_answers(arguments: Namespace, data: Graph | Graphs) -> dict[str, str]:
    """The classes in the table that `--checked` names, by the ids of `data`."""
    checked = engine.load(data, labels=arguments.checked, no_class=arguments.no_class)
    if not checked.labels:
        raise InputError(f"{arguments.checked} has no class filled in. Give each row its class.")
    for note in checked.report.notes:
        if note not in data.report.notes:
            say(note)
    return checked.labels
