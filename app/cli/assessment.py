"""An assessment of a labeler, as text for a terminal."""

import textwrap
from collections.abc import Iterable

import pandas as pd

from engine import Labeler
from engine.labelling.assessment import Assessment
from engine.labelling.names import Classes

_WIDTH = 100
_MOST_CONTRADICTED = 20
_NAME_WIDTH = 60


def in_words(
    labeler: Labeler,
    labels: dict[str, str],
    checked: dict[str, str] | None,
    classes: Classes | None = None,
) -> str:
    """The verdict, and then each list that has something in it.

    Args:
        labeler: What is assessed.
        labels: The person's labels.
        checked: The answers of a spot-check, if there was one.
        classes: Class names that count as evidence.
    """
    report = labeler.assess(labels, checked, classes)
    sections = [
        textwrap.fill(str(report), _WIDTH),
        _section("Recall by class", _recalls(report)),
        _section("Estimated class sizes, with 95% intervals", _class_sizes(report)),
        _section(
            "Labels that the others contradict, worth a second look",
            _contradicted(labeler.contradicted(labels, classes)),
        ),
        _section("The largest groups that are unlike every label", _groups(labeler, labels)),
    ]
    return "\n\n".join(filter(None, sections))


def _section(title: str, lines: Iterable[str]) -> str:
    body = "".join(f"\n  {line}" for line in lines)
    return f"{title}:{body}" if body else ""


def _recalls(report: Assessment) -> Iterable[str]:
    for name, recall in report.per_class.dropna().items():
        yield f"{name}: {recall:.0f}%"


def _class_sizes(report: Assessment) -> Iterable[str]:
    if report.class_sizes is not None:
        for name, size, low, high in report.class_sizes[["size", "low", "high"]].itertuples():
            yield f"{name}: {size:,} ({low:,} to {high:,})"


def _contradicted(table: pd.DataFrame) -> Iterable[str]:
    for row in table.head(_MOST_CONTRADICTED).itertuples():
        yield f"{row.id}: labelled '{row.label}', but looks like '{row.suggested}'"
    if len(table) > _MOST_CONTRADICTED:
        yield f"and {len(table) - _MOST_CONTRADICTED:,} more"


def _groups(labeler: Labeler, labels: dict[str, str]) -> Iterable[str]:
    names = labeler.graph.attributes.names()
    for group in labeler.unfamiliar_groups(labels):
        line = f"{group.size:,} {labeler.items.noun}s such as {group.typical}"
        name = "" if names is None else names.iloc[labeler.items.ids.get_loc(group.typical)]
        if name:
            line += f" ({textwrap.shorten(name, _NAME_WIDTH, placeholder='...')})"
        yield f"{line}: {', '.join(group.telling)}" if group.telling else line
