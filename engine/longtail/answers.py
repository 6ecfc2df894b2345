"""What a model says of a collection: classes, probabilities, novelty, and the parts behind them."""

from dataclasses import dataclass, replace
from typing import Literal, Self, get_args

import numpy as np
import pandas as pd
from scipy.special import softmax
from torch import Tensor

from engine.core.errors import InputError, listing
from engine.data.classes import class_name
from engine.data.collection import Graphs
from engine.data.export import with_columns
from engine.data.molecules import unreadable_rows
from engine.longtail.ensemble import VOTE, Ensemble, Evidence
from engine.longtail.novelty import FAMILIAR_UP_TO, trust
from engine.longtail.retrieval.corpus import Corpus, Matches

Rates = Literal["equal", "training"]
NO_CORPUS = "This model was trained without retrieval. Train one with 'retrieved' above 0."
UNFAMILIAR = "unlike every training graph"
UNREADABLE = "not a readable molecule"


@dataclass
class Retrieved:
    """Each graph's matches, nearest first. All are [graphs, count].

    Attributes:
        rows: Their rows among the training graphs.
        ids: Their ids.
        y: Their class numbers.
        distances: The retriever's distances, whose scale differs from model to model.
        likeness: From 0 to 100: the percent of the training graphs' own matches that are no nearer.
        votes: Their shares of the vote, or NaN where the model has none.
    """

    rows: np.ndarray
    ids: np.ndarray
    y: np.ndarray
    distances: np.ndarray
    likeness: np.ndarray
    votes: np.ndarray

    @classmethod
    def of(cls, matches: Matches, likeness: Tensor, corpus: Corpus) -> Self:
        """The `matches` in `corpus`, with their `likeness`, on the host."""
        rows = matches.rows.cpu().numpy()
        votes = _host(matches.votes) if corpus.settings.vote else np.full(rows.shape, np.nan)
        ids = np.array(corpus.ids, object)[rows]
        y = corpus.y.cpu().numpy()[rows]
        return cls(rows, ids, y, _host(matches.distances), _host(likeness), votes)

    def table(self, graphs: Graphs, classes: list[str]) -> pd.DataFrame:
        """A row for each match of each of `graphs`, whose class numbers stand for `classes`."""
        count = self.rows.shape[1]
        columns = {
            "id": np.repeat(graphs.ids, count),
            "rank": np.tile(np.arange(1, count + 1), len(graphs)),
            "match_id": self.ids.ravel(),
            "match_label": np.array(classes, object)[self.y.ravel()],
            "distance": self.distances.ravel(),
            "likeness": self.likeness.ravel(),
            "vote": self.votes.ravel(),
        }
        readable = np.repeat(~unreadable_rows(graphs), count)
        return pd.DataFrame(columns)[readable].reset_index(drop=True)


@dataclass(repr=False)
class Answers:
    """A model's answers for `graphs`. `RAHNet.answer` makes them.

        probability = softmax(trust · Σ_part points_part)

    Attributes:
        graphs: What was classified.
        class_sizes: The model's training graphs of each class, from head to tail.
        points: [graphs, classes] for each part: its weighted evidence, with a mean of 0.
        trust: [graphs], 1 for a familiar graph, and falling towards 0 with novelty.
        novelties: [graphs], or NaN for a model without retrieval.
        retrieved: The matches, for a model with retrieval.
    """

    graphs: Graphs
    class_sizes: dict[str, int]
    points: dict[str, np.ndarray]
    trust: np.ndarray
    novelties: np.ndarray
    retrieved: Retrieved | None

    @classmethod
    def of(
        cls,
        graphs: Graphs,
        class_sizes: dict[str, int],
        ensemble: Ensemble,
        evidence: Evidence,
        vote: bool,
    ) -> Self:
        """Weigh the `evidence` that `ensemble` gave for `graphs`, with or without the `vote`."""
        weighted = _host(evidence.scores * ensemble.fusion_weights)
        weighted -= weighted.mean(axis=1, keepdims=True)
        points = dict(zip(ensemble.parts, weighted.transpose(2, 0, 1)))
        if not (vote and ensemble.settings.vote):
            del points[VOTE]
        answers = cls(
            graphs, class_sizes, points, np.ones(len(graphs)), np.full(len(graphs), np.nan), None
        )
        matches, novelty, likeness = evidence.matches, evidence.novelty, evidence.likeness
        if matches and novelty is not None and likeness is not None and ensemble.corpus:
            answers.trust = _host(trust(novelty, ensemble.settings.novelty_damping))
            answers.novelties = _host(novelty)
            answers.retrieved = Retrieved.of(matches, likeness, ensemble.corpus)
        unreadable = unreadable_rows(graphs)
        answers.trust[unreadable] = answers.novelties[unreadable] = np.nan
        return answers

    @staticmethod
    def joined(graphs: Graphs, pieces: list["Answers"]) -> "Answers":
        """The answers for `graphs`, from those for its consecutive `pieces`."""
        first = pieces[0]
        found = [vars(piece.retrieved).values() for piece in pieces if piece.retrieved]
        # A training graph cannot match itself, so in a tiny corpus a piece may have one fewer.
        count = min(
            (piece.retrieved.rows.shape[1] for piece in pieces if piece.retrieved), default=0
        )
        fields = [np.concatenate([each[:, :count] for each in field]) for field in zip(*found)]
        return replace(
            first,
            graphs=graphs,
            points={
                part: np.concatenate([piece.points[part] for piece in pieces])
                for part in first.points
            },
            trust=np.concatenate([piece.trust for piece in pieces]),
            novelties=np.concatenate([piece.novelties for piece in pieces]),
            retrieved=Retrieved(*fields) if found else None,
        )

    @property
    def classes(self) -> list[str]:
        """The class names, from head to tail."""
        return list(self.class_sizes)

    def probabilities(self, rates: Rates = "equal") -> pd.DataFrame:
        """A row a graph, by id, and a column a class. `rates` is as in `RAHNet.predict_proba`."""
        if rates not in get_args(Rates):
            raise InputError(f"rates must be one of {listing(get_args(Rates))}, not '{rates}'.")
        logits = self.trust[:, None] * sum(self.points.values())
        if rates == "training":  # Bayes' rule, from equal priors to these
            logits = logits + np.log(list(self.class_sizes.values()))
        return pd.DataFrame(softmax(logits, axis=1), self._index(), self.classes)

    def predictions(self) -> pd.DataFrame:
        """`id`, `label` and `confidence`, as `RAHNet.predict` gives them."""
        return most_likely(self.probabilities())

    def novelty(self) -> pd.Series:
        """By id, as `RAHNet.novelty` gives it."""
        return pd.Series(self.novelties, self._index(), name="novelty")

    def table(self) -> pd.DataFrame:
        """The export: `own_table`, and then the data's columns for whole graphs, such as SMILES."""
        return with_columns(self.graphs, self.own_table())

    def own_table(self) -> pd.DataFrame:
        """What the model says, with a row a graph, in order.

        After the columns of `predictions` come `probability_at_training_rates`, of the same class;
        `novelty`; and `warning`. With two classes, the rarer one's two probabilities follow.
        """
        table = self.predictions()
        equal, at_rates = self.probabilities().to_numpy(), self.probabilities("training").to_numpy()
        table["probability_at_training_rates"] = at_rates[
            np.arange(len(table)), equal.argmax(axis=1)
        ]
        table["novelty"] = self.novelties
        cases = [unreadable_rows(self.graphs), self.novelties > FAMILIAR_UP_TO]
        table["warning"] = np.select(cases, [UNREADABLE, UNFAMILIAR], "")
        if len(self.classes) == 2:
            rare = self.classes[1]
            table[f"P({rare}) if classes were equally common"] = equal[:, 1]
            table[f"P({rare}) at training rates"] = at_rates[:, 1]
        return table

    def ranked(self, label: object = None) -> pd.DataFrame:
        """`table` with the graphs likeliest to be of the class `label` first, and their `rank`.

        By default the class is the rarest.
        """
        name = self.classes[-1] if label is None else class_name(label)
        if name not in self.class_sizes:
            raise InputError(f"The model has no class '{label}'. It has {listing(self.classes)}.")
        order = np.argsort(-self.probabilities()[name].to_numpy(), kind="stable")
        table = self.own_table()
        table.insert(0, "rank", order.argsort() + 1)
        return with_columns(self.graphs, table).iloc[order].reset_index(drop=True)

    def voters(self) -> pd.DataFrame:
        """Every retrieved graph, nearest first.

        Returns:
            `id`, `rank`, `match_id`, `match_label`, `distance`, `likeness` (a percentile) and
            `vote` (its share; a graph's shares sum to 1).
        """
        if self.retrieved is None:
            raise InputError(NO_CORPUS)
        return self.retrieved.table(self.graphs, self.classes)

    def breakdown(self, row: int) -> pd.DataFrame:
        """How the answer for the graph in `row` adds up, with a row a class, likeliest first.

        Returns:
            A column of points for each part; `novelty`, the points taken back for an unfamiliar
            graph; their sum, `total`; and its softmax, `probability`.
        """
        table = pd.DataFrame({part: each[row] for part, each in self.points.items()}, self.classes)
        table["novelty"] = (self.trust[row] - 1) * table.sum(axis=1)
        table["total"] = table.sum(axis=1, skipna=False)
        table["probability"] = softmax(table["total"].to_numpy())
        return table.sort_values("total", ascending=False, kind="stable")

    def _index(self) -> pd.Index:
        return pd.Index(self.graphs.ids, name="id")


def most_likely(probabilities: pd.DataFrame) -> pd.DataFrame:
    """`id`, `label` and `confidence` from `probabilities` by id. A row of NaN has no label."""
    confidence = probabilities.max(axis=1)
    label = probabilities.fillna(0).idxmax(axis=1).where(confidence.notna())
    return pd.DataFrame({"label": label, "confidence": confidence}).reset_index()


def with_votes_of(voters: pd.DataFrame, matches: pd.DataFrame) -> pd.DataFrame:
    """A longer table of `matches`, in which only those among the `voters` have a share."""
    shares = voters.set_index(["id", "match_id"])["vote"]
    pairs = pd.MultiIndex.from_frame(matches[["id", "match_id"]])
    return matches.assign(vote=shares.reindex(pairs, fill_value=0.0).to_numpy())


def _host(values: Tensor) -> np.ndarray:
    return values.double().cpu().numpy()
