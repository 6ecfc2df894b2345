"""What changed between two runs of a labeler, such as before and after data was added."""

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing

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
    earlier = before.astype({"id": "str", "label": "str"}).drop_duplicates("id").set_index("id")
    previous = after["id"].astype("str").map(earlier["label"])
    is_new = previous.isna()
    differs = is_new | (previous != after["label"].astype("str"))
    changes = after.filter(["id", "label", "confidence"])
    changes.insert(1, "change", np.where(is_new, "new", "changed"))
    changes.insert(2, "previous_label", previous.fillna(""))
    return changes[differs].reset_index(drop=True)
