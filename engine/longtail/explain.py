"""The evidence for one graph's answer, ready to draw."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd
import torch

from engine.core.errors import InputError
from engine.data.collection import Graphs
from engine.data.molecules import smiles_of
from engine.longtail import inputs
from engine.longtail.answers import NO_CORPUS
from engine.longtail.drawing import UNALIGNED, Drawing, draw
from engine.longtail.molecule_drawing import draw_molecule
from engine.longtail.novelty import FAMILIAR_UP_TO
from engine.longtail.rahnet import RAHNet
from engine.longtail.retrieval.corpus import Corpus
from engine.longtail.retrieval.sets import Sets

__all__ = ["Drawing", "Explanation", "Match", "draw_graph", "explain", "explain_answer"]


@dataclass
class Match:
    """A retrieved training graph.

    Attributes:
        id: Its id in the training data.
        label: Its class.
        distance: The retriever's distance from the query.
        likeness: That as a percentile: the percent of training graphs' matches that are no nearer.
        vote: Its share of the vote, where matches vote.
        smiles: Where it is a molecule.
        drawing: With each edge's partner in the query, or the substructure that the two share.
    """

    id: str
    label: str
    distance: float
    likeness: float
    vote: float | None
    smiles: str | None
    drawing: Drawing


@dataclass
class Explanation:
    """Why a graph got its answer.

    Attributes:
        drawing: The graph.
        breakdown: Each part's points for each class, and their sum, as in `Answers.breakdown`.
        vote: Each class's share of the vote, largest first. Empty where matches do not vote.
        novelty: As `RAHNet.novelty` gives it, or NaN for a model without retrieval.
        is_unfamiliar: Whether that is high enough for the answer to be doubted.
        matches: Every retrieved graph, nearest first.
    """

    drawing: Drawing
    breakdown: pd.DataFrame
    vote: pd.Series
    novelty: float
    is_unfamiliar: bool
    matches: list[Match]


def draw_graph(model: RAHNet | None, graphs: Graphs, row: int) -> Drawing:
    """The graph in `row` of `graphs`, as `model` sees it or by itself, without any retrieval."""
    one = graphs.take([row])
    features = model.features if model else inputs.fit_features(one)[0]
    drawing = draw(features["nodes"], inputs.encode(features, one), 0)
    drawing.partners = np.arange(len(drawing.edges))
    smiles = smiles_of(one)
    if smiles is not None:
        drawing.svg = draw_molecule(smiles.iloc[0])
    return drawing


def explain(model: RAHNet, graphs: Graphs, row: int) -> tuple[Drawing, list[Match]]:
    """The drawing and the matches of `explain_answer`, for a `model` with retrieval."""
    if not model.settings.retrieved:
        raise InputError(NO_CORPUS)
    explanation = explain_answer(model, graphs, row)
    return explanation.drawing, explanation.matches


def explain_answer(model: RAHNet, graphs: Graphs, row: int) -> Explanation:
    """All the evidence behind the answer of `model` for the graph in `row` of `graphs`."""
    one = graphs.take([row])
    answers = model.answer(one)
    query = draw_graph(model, graphs, row)
    voters = answers.voters() if answers.retrieved else pd.DataFrame()
    matches, vote = [], pd.Series(dtype=float)
    if answers.retrieved and len(voters):
        rows = answers.retrieved.rows[0]
        drawings = _aligned_drawings(model, one, query, rows)
        own_smiles = smiles_of(one)
        for match_row, voter, drawing in zip(rows, voters.itertuples(), drawings):
            smiles = model.training_smiles[match_row] if model.training_smiles else None
            if smiles and own_smiles is not None:
                drawing.svg = draw_molecule(smiles, shared_with=own_smiles.iloc[0])
            share = voter.vote if model.settings.vote else None
            facts = voter.match_id, voter.match_label, voter.distance, voter.likeness
            matches.append(Match(*facts, share, smiles, drawing))
        if model.settings.vote:
            vote = voters.groupby("match_label")["vote"].sum().sort_values(ascending=False)
    novelty = float(answers.novelties[0])
    return Explanation(
        query, answers.breakdown(0), vote, novelty, novelty > FAMILIAR_UP_TO, matches
    )


@torch.no_grad()
def _aligned_drawings(
    model: RAHNet, one: Graphs, query: Drawing, rows: np.ndarray
) -> list[Drawing]:
    """The training graphs in `rows`, each edge with its partner in `one`, drawn as `query`."""
    with model.working(one) as (ensemble, encoded):
        corpus = cast(Corpus, ensemble.corpus)
        own = corpus.retriever.index(encoded, corpus.y.device).edges
        theirs = corpus.index().edges[torch.from_numpy(rows).to(corpus.y.device)]
        _, plans = corpus.retriever.align(own, theirs)
        plans = plans[:, : own.mask.shape[1], : theirs.mask.shape[1]]
        partner_slots = (plans * own.mask[..., None]).argmax(dim=1).cpu().numpy()

    query_edges = _edges_in_slots(query, own, 0)
    drawings = [draw(model.features["nodes"], corpus.graphs, row) for row in rows]
    for rank, drawing in enumerate(drawings):
        edges = _edges_in_slots(drawing, theirs, rank)
        aligned = edges != UNALIGNED
        drawing.partners[edges[aligned]] = query_edges[partner_slots[rank]][aligned]
    return drawings


def _edges_in_slots(drawing: Drawing, sets: Sets, row: int) -> np.ndarray:
    """The drawing's edge in each slot of the set in `row`. Padding and lone nodes are unaligned."""
    numbers = {(u, v): number for number, (u, v) in enumerate(drawing.edges.tolist())}
    edges = np.array([numbers.get((u, v), UNALIGNED) for u, v in sets.ends[row].tolist()])
    return np.where(sets.mask[row].cpu().numpy() > 0, edges, UNALIGNED)
