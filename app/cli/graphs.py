"""A RAHNet model's answers for a collection, as files."""

from argparse import Namespace

import engine
from app.cli.outputs import mention_shielded, say
from engine import Graphs, InputError, RAHNet
from engine.longtail.answers import UNFAMILIAR
from engine.training.progress import finish_with_bars


def predict(arguments: Namespace, model: RAHNet, graphs: Graphs) -> None:
    """Write the answers of `model` for `graphs`, and if asked their matches, from one search."""
    if arguments.matches and not model.settings.retrieved:
        raise InputError("This model was trained without retrieval. Leave --matches out.")
    answers = finish_with_bars(model.answer_steps(graphs))
    table = answers.table() if arguments.rank is None else answers.ranked(arguments.rank)
    shielded = engine.write_table(table, arguments.out)
    if arguments.matches:
        shielded += engine.write_table(answers.voters(), arguments.matches)
    say(f"Wrote {len(graphs):,} graphs to {arguments.out}.")
    unfamiliar = (table["warning"] == UNFAMILIAR).sum()
    if unfamiliar:
        say(f"Graphs flagged as {UNFAMILIAR}, whose classes are guesses: {unfamiliar:,}.")
    mention_shielded(shielded)
