"""What changed between two runs of a labeler, such as before and after data was added."""

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.data.attributes import as_text

_NEEDED = ("id", "label")


def compare_predictions(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """The items that are new, and the old ones that changed class.

    Args:
        before: What `Labeler.predict` gave on the earlier data.
        after: What it gives now.

    Returns:
        In the order of `after`: `id`, `change` ("new" or "changed"), `previous_label` (empty for a
        new item), `label` and `confidence`.

    Example:
        engine.compare_predictions(last_month, labeler.predict(labels))
    """
    for table in (before, after):
        if not set(_NEEDED) <= set(table.columns):
            raise InputError(
                f"Predictions have the columns {listing(_NEEDED)}, and this table has "
                f"{listing(table.columns)}."
            )
    earlier = before.astype({"id": "str"}).drop_duplicates("id").set_index("id")["label"]
    ids = after["id"].astype("str")
    is_new = ~ids.isin(earlier.index)
    previous = ids.map(as_text(earlier)).fillna("")
    differs = is_new | (previous != as_text(after["label"]))
    changes = after.filter(["id", "label", "confidence"])
    changes.insert(1, "change", np.where(is_new, "new", "changed"))
    changes.insert(2, "previous_label", previous)
    return changes[differs].reset_index(drop=True)
