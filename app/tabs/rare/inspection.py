"""A RAHNet model's results on a dataset, and the evidence for one graph."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import engine
from app.figures import scores
from app.figures.drawings import drawing
from app.figures.theme import GREY, Figure, colour
from app.state import shared
from app.state.dataset import Dataset
from app.widgets.markup import Markup, button, dot, note, tag, tiles
from engine import Graphs, InputError, RAHNet
from engine.longtail.evaluate import FEW, MANY, GraphScores
from engine.longtail.experiment import held_out
from engine.longtail.explain import explain
from engine.numerics.neighbours import sample_rows

_SCORED, _LISTED = 3_000, 60
_GROUPS = {"many": f"over {MANY}", "medium": f"{FEW + 1} to {MANY}", "few": f"up to {FEW}"}


@dataclass
class Inspection:
    model: RAHNet
    name: str
    graphs: Graphs  # those scored, or if none has a label, those classified
    is_test_set: bool
    scores: GraphScores | None
    predictions: pd.DataFrame

    @property
    def slots(self) -> dict[str, int]:
        return {name: slot for slot, name in enumerate(self.model.classes)}

    @property
    def groups(self) -> pd.Series:
        """The class that each graph is listed under."""
        return (
            self.predictions["id"].map(self.graphs.labels)
            if self.scores
            else self.predictions["label"]
        )

    def shade(self, name: str) -> str:
        return colour(self.slots[name]) if name in self.slots else GREY

    def summary(self) -> Markup:
        if not self.scores:
            return note(
                f"The model {self.name} classified {len(self.graphs):,} graphs, whose true classes are unknown."
            )
        shown = [(f"{self.scores.balanced_accuracy:.1f}%", "RAHNet, balanced accuracy")]
        if self.baseline is not None:
            shown.append((f"{self.baseline.mean():.1f}%", "plain GraphSAGE"))
        shown += [
            (f"{score:.1f}%", f"{group}-shot classes ({_GROUPS[group]} graphs)")
            for group, score in self.scores.by_shots.items()
        ]
        imbalance = self.model.experiment.get("imbalance")
        where = f"held-out graphs, at {f'imbalance {imbalance:g}' if imbalance else 'the imbalance of the data'}"
        where = (
            where
            if self.is_test_set
            else "labelled graphs, some of which it may have been trained on"
        )
        return tag(
            "div.gs-summary",
            tiles(shown),
            note(
                f"The model {self.name}, on {len(self.graphs):,} {where}. Overall accuracy {self.scores.accuracy:.1f}%."
            ),
        )

    @property
    def baseline(self) -> pd.Series | None:
        known = self.model.experiment.get("baseline") if self.is_test_set else None
        return pd.Series(known, dtype=float) if known else None

    def figures(self) -> list[Figure]:
        if not self.scores:
            return []
        series = {"RAHNet": self.scores.per_class} | (
            {} if self.baseline is None else {"GraphSAGE": self.baseline}
        )
        beside = "" if self.baseline is None else ": RAHNet in colour, plain GraphSAGE in grey"
        return [
            scores.class_bars(
                series,
                f"Accuracy by class, head to tail{beside}. Click a bar.",
                "%",
                self.slots,
                range=[0, 100],
            )
        ]

    def choose(self, name: object, row: object) -> int:
        """The graph asked for; else the first of the class asked for, or of the rarest."""
        if str(row).isdecimal() and len(str(row)) < 9 and int(str(row)) < len(self.graphs):
            return int(str(row))
        names = self._names()
        return int((self.groups == (name if name in names else names[-1])).argmax())

    def _names(self) -> list[str]:
        present = set(self.groups)
        return [
            name
            for name in dict.fromkeys([*self.model.classes, *sorted(present)])
            if name in present
        ]

    def chooser(self, dataset: Dataset, row: int) -> Markup:
        groups = self.groups
        name, sizes = groups.iloc[row], self.model.class_sizes
        classes = [
            button(
                [dot(self.shade(each)), each, tag("small", f"× {sizes.get(each, 0):,}")],
                "class",
                ".gs-on" * (each == name),
                name=each,
            )
            for each in self._names()
        ]
        graphs = []
        for other in np.flatnonzero(groups == name)[:_LISTED].tolist():
            graph, guess = self.predictions.loc[other, ["id", "label"]]
            mark = self.scores and tag("small", "✓" if guess == name else f"✗ {guess}")
            graphs.append(
                button(
                    [dot(self.shade(guess)), graph, mark],
                    "graph",
                    ".gs-on" * (other == row),
                    row=other,
                )
            )
        total = int((groups == name).sum())
        return tag(
            "div.gs-box",
            tag("h3", "Why this answer?"),
            tag("h4", "Choose a class (with its number of training graphs)"),
            tag("div.gs-row.gs-list", classes),
            tag(
                "h4",
                "Then a graph"
                + (f" (the first {_LISTED} of {total:,})" if total > _LISTED else ""),
            ),
            tag("div.gs-row.gs-list", graphs),
            note(
                "It is drawn first below, then the training graphs retrieved for it. Edges of one colour are aligned."
            ),
            data_dataset=dataset.key,
        )

    def evidence(self, row: int) -> list[Figure]:
        if not self.model.settings.retrieved:
            return []
        query, matches = explain(self.model, self.graphs, row)
        graph, guess, confidence = self.predictions.loc[row, ["id", "label", "confidence"]]
        truth = [f"true class {self.graphs.labels[graph]}"] if self.scores else []
        figures = [
            drawing(
                query,
                query,
                f"Graph {graph}",
                [f"predicted {guess}, {confidence:.0%}", *truth],
                self.shade(guess),
            )
        ]
        for rank, match in enumerate(matches, 1):
            weights = f"attention {match.attention:.0%}" + (
                "" if match.vote is None else f", vote {match.vote:.0%}"
            )
            notes = [f"graph {match.id}, distance {match.distance:.2f}", weights]
            figures.append(
                drawing(
                    match.drawing,
                    query,
                    f"{rank}. Class {match.label}",
                    notes,
                    self.shade(match.label),
                )
            )
        return figures


def inspect(dataset: Dataset, folder: Path) -> Inspection:
    def make() -> Inspection:
        model, everything = shared.model(folder), engine.load_graphs(shared.data(dataset))
        if not isinstance(model, RAHNet):
            raise InputError("That model labels nodes. Choose a RAHNet model.")
        test = held_out(model, everything)
        graphs = test or everything.labelled() or everything
        graphs = graphs.take(sample_rows(len(graphs), _SCORED).numpy())
        result = engine.evaluate_graphs(model, graphs) if graphs.labels else None
        return Inspection(
            model,
            folder.name,
            graphs,
            bool(test),
            result,
            result.predictions if result else model.predict(graphs),
        )

    return shared.CACHE.get(
        ("inspection", dataset.signature(), shared.model_key(folder)),
        make,
        lambda made: 200 * len(made.graphs.nodes),
    )
