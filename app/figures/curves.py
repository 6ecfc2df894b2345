"""Figures of training."""

from collections.abc import Sequence

from app.figures.theme import SECOND, Figure, colour, figure, line, titled
from engine.training.progress import Progress

_HEIGHT = 170
_RATIO = "true-label ratio"


def curves(records: Sequence[Progress]) -> list[Figure]:
    """From a job's `records`, a figure of each phase's losses, and one of the true-label ratio."""
    figures = []
    for phase in dict.fromkeys(record.phase for record in records):
        own = [record for record in records if record.phase == phase]
        steps = [record.step for record in own]
        series = {name: [round(each.metrics[name], 4) for each in own] for name in own[0].metrics}
        ratio = series.pop(_RATIO, None)
        axis = titled("step", range=[0, own[0].total])
        losses = [line(name, steps, series[name], colour(slot)) for slot, name in enumerate(series)]
        has_legend = len(losses) > 1
        figures.append(figure(losses, f"{phase}: loss", _HEIGHT, xaxis=axis, showlegend=has_legend))
        if ratio:
            title = "True-label ratio: supports of the query's class (shown, never trained on)"
            figures.append(figure([line(_RATIO, steps, ratio, SECOND)], title, _HEIGHT, xaxis=axis))
    return figures
