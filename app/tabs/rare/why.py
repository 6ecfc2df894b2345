"""Why a graph got its answer: the sum of the model's parts, and the graphs that voted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import engine
from app.figures.drawings import drawing
from app.figures.theme import Figure
from app.tabs.rare.inspection import UNREADABLE, Gallery, Inspection
from app.templates import render
from engine import Graphs, InputError
from engine.data import molecules
from engine.longtail.explain import Explanation, Match, explain_answer

_LEADING = 3  # classes, to which the vote's favourite and the true class are added
_TYPED = "typed"  # the id of a typed molecule


@dataclass
class Sum:
    """How one class's answer adds up, rounded so that the figures shown add up too.

    Attributes:
        name: The class.
        points: By part.
        vote: The percent of the vote that its cards have.
        equal: Its probability if classes were equally common.
        at_rates: Its probability at the classes' rates in training.
    """

    name: str
    points: dict[str, float]
    vote: int
    equal: float
    at_rates: float

    @property
    def total(self) -> float:
        """The sum of `points`."""
        return sum(self.points.values())


def chance(probability: float) -> str:
    """`probability` in percent, never rounded to a certainty."""
    if probability > 0.99:
        return ">99%"
    return "<1%" if probability < 0.01 else f"{probability:.0%}"


def typed_molecule(found: Inspection, smiles: str) -> Graphs:
    """A collection of the one molecule `smiles`, if the model of `found` can classify it."""
    column = found.molecule_column
    if column is None:
        raise InputError("A SMILES can be classified only beside a collection of molecules.")
    if molecules.parse(smiles) is None:
        raise InputError("That is not a SMILES that RDKit can read. Ethanol, for one, is CCO.")
    table = pd.DataFrame({"id": [_TYPED], column: [smiles]})
    one = engine.load_graphs(table, roles={"id": "id", column: "molecule"})
    try:
        found.model.check_fits(one)
    except InputError as error:
        raise InputError(
            f"{found.name} needs more than a SMILES. Use “Classify new graphs” with a table that "
            "has the columns it was trained on."
        ) from error
    return one


def of_typed(found: Inspection, smiles: str) -> tuple[str, list[Figure]]:
    """What `of_graph` gives, for the typed molecule `smiles`."""
    answers = found.model.answer(typed_molecule(found, smiles))
    return of_graph(found, Gallery.of(answers, set(), 1), 0, "Your molecule")


def of_graph(
    found: Inspection, gallery: Gallery, row: int, title: str = ""
) -> tuple[str, list[Figure]]:
    """The panel that adds up the answer for `row` of `gallery`, and the cards under it.

    The first card is the graph itself, under `title` or its id. Its matches follow, with the
    largest vote first.
    """
    answer = gallery.answers.iloc[row]
    title = title or f"Graph {answer['id']}"
    explanation = explain_answer(found.model, gallery.graphs, row)
    explanation.matches.sort(key=lambda match: -(match.vote or 0))
    votes = _whole_percents(explanation.matches)
    is_read = answer["label"] != UNREADABLE
    smiles = molecules.smiles_of(gallery.graphs.take([row]))
    panel = render(
        "graphs/why",
        found=found,
        title=title,
        answer=answer,
        smiles=None if smiles is None else smiles.iloc[0],
        sums=_sums(gallery, row, explanation, votes) if is_read else [],
        favourite=next(iter(explanation.vote.index), None),
        chance=chance,
    )
    query, shade = explanation.drawing, found.colour_of(answer["label"])
    cards = [drawing(query, query, title, _facts(answer), shade)]
    for percent, match in zip(votes, explanation.matches):
        vote = "" if match.vote is None else f", vote {percent}%"
        notes = [f"graph {match.id}", f"likeness {match.likeness:.0f} of 100{vote}"]
        heading = f"Class {match.label}"
        cards.append(drawing(match.drawing, query, heading, notes, found.colour_of(match.label)))
    return panel, cards


def _facts(answer: pd.Series) -> list[str]:
    is_read = answer["label"] != UNREADABLE
    facts = [f"predicted {answer['label']}" if is_read else "it could not be read"]
    if answer["truth"] is not None:
        facts.append(f"true class {answer['truth']}")
    if answer["trained_on"]:
        facts.append("the model was trained on it")
    return facts


def _sums(gallery: Gallery, row: int, explanation: Explanation, votes: list[int]) -> list[Sum]:
    """The leading classes of `explanation`, likeliest first. `votes` are those of its cards."""
    points = explanation.breakdown.drop(columns=["total", "probability"])
    if not points["novelty"].any():
        points = points.drop(columns="novelty")
    shown = {*points.index[:_LEADING], *explanation.vote.index[:1], gallery.answers["truth"][row]}
    return [
        Sum(
            name,
            dict(zip(points.columns, _rounded_to_add_up(points.loc[name].to_numpy(), 2))),
            sum(vote for vote, match in zip(votes, explanation.matches) if match.label == name),
            gallery.equal[name].iloc[row],
            gallery.at_rates[name].iloc[row],
        )
        for name in points.index
        if name in shown
    ]


def _whole_percents(matches: list[Match]) -> list[int]:
    """The votes of `matches`, rounded so that they make 100 and no class drifts from its share."""
    by_class = np.argsort([match.label for match in matches], kind="stable")
    shares = np.array([100 * (match.vote or 0) for match in matches])
    return _rounded_to_add_up(shares[by_class], 0)[by_class.argsort()].astype(int).tolist()


def _rounded_to_add_up(values: np.ndarray, decimals: int) -> np.ndarray:
    """`values`, each off by at most one in the last of `decimals`, with their rounded sum."""
    return np.diff(values.cumsum().round(decimals), prepend=0)
