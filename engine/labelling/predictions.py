"""Predictions with their novelty, for an export."""

import pandas as pd

from engine.core.errors import InputError
from engine.labelling.labeler import ViewLabeler
from engine.labelling.names import Classes
from engine.labelling.support import Labels

UNFAMILIAR = "unfamiliar"
_DIGITS = 4


def full_table(
    labeler: ViewLabeler,
    labels: Labels,
    classes: Classes | None = None,
    novelty_above: float | None = None,
) -> pd.DataFrame:
    """What `predict` gives, with a column `novelty` if there is any label to measure it against.

    Args:
        labeler: Makes the predictions.
        labels: As for `predict`.
        classes: As for `predict`.
        novelty_above: From 0 to 1. An item that is more novel than this gets no class and no
            confidence, and the source "unfamiliar".
    """
    if novelty_above is not None and not 0 <= novelty_above <= 1:
        raise InputError(f"The limit of novelty must be from 0 to 1, not {novelty_above}.")
    table = labeler.predict(labels, classes)
    if novelty_above is None and not (table["source"] == "given").any():
        return table
    table["novelty"] = labeler.novelty(labels).round(_DIGITS).to_numpy()
    if novelty_above is not None:
        unfamiliar = (table["novelty"] > novelty_above) & (table["source"] == "predicted")
        table.loc[unfamiliar, ["label", "confidence"]] = None
        table.loc[unfamiliar, "source"] = UNFAMILIAR
    return table
