"""Printing results as Markdown."""

from typing import Any

import pandas as pd

from engine.compare.results import markdown

Row = dict[str, Any]


def print_table(title: str, table: pd.DataFrame | list[Row], digits: int = 1) -> None:
    print(f"\n### {title}\n\n{markdown(pd.DataFrame(table), digits)}", flush=True)
