import numpy as np
import pandas as pd

import engine
from engine.features import linking


def test_a_table_read_again_is_searched_once_and_a_changed_one_anew(monkeypatch):
    searches = []
    search = linking.nearest_others
    monkeypatch.setattr(
        linking, "nearest_others", lambda *given: searches.append(1) or search(*given)
    )
    table = pd.DataFrame(np.random.default_rng(71).normal(size=(90, 4)), columns=list("abcd"))

    first, again = (engine.load_graph(nodes=table) for _ in range(2))
    assert len(searches) == 1
    assert (first.adjacency != again.adjacency).nnz == 0

    changed = engine.load_graph(nodes=table.assign(a=table["a"].to_numpy()[::-1]))
    assert (first.adjacency != changed.adjacency).nnz > 0
