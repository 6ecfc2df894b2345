"""A benchmark's results, and the files that they are written to."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from engine.core import files
from engine.data.export import write_table


@dataclass
class Run:
    """One method with one seed."""

    accuracy: float
    per_class: pd.Series
    settings: dict[str, Any] = field(default_factory=dict)
    more: dict[str, float] = field(default_factory=dict)  # further columns of the table
    details: dict[str, pd.DataFrame] = field(default_factory=dict)
    interval: float = float("nan")  # over its tasks, for when there is only one run


@dataclass
class Results:
    """`table` has a row a method. `per_class` has a column a method. `details` are the tables behind plots."""

    setup: dict[str, Any]
    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    per_class: pd.DataFrame = field(default_factory=pd.DataFrame)
    details: dict[str, pd.DataFrame] = field(default_factory=dict)

    def markdown(self) -> str:
        return markdown(self.table)

    def save(self, path: str | Path) -> None:
        """Write the table to `path`, and beside it Markdown, the setup as JSON, and the other tables."""
        path = Path(path)
        write_table(self.table.round(2), path)
        files.write_text(path.with_suffix(".md"), self.markdown())
        files.write_text(path.with_suffix(".json"), json.dumps(self.setup, indent=1))
        for name, table in {
            "per-class": self.per_class.reset_index(names="class"),
            **self.details,
        }.items():
            write_table(table.round(4), path.with_suffix(f".{name}.csv"))


def markdown(table: pd.DataFrame, digits: int = 1) -> str:
    """A table without its empty columns, in which a user's text stays text."""

    def cell(value: Any) -> str:
        text = (
            ""
            if pd.isna(value)
            else f"{value:.{digits}f}"
            if isinstance(value, float)
            else str(value)
        )
        return "".join(
            f"\\{mark}" if mark in "|<>[]*`\\" else mark for mark in text.replace("\n", " ")
        )

    table = table.loc[:, [column for column, cells in table.items() if any(map(cell, cells))]]
    rows = [list(table.columns), ["---"] * table.shape[1], *table.itertuples(index=False)]
    return "".join(f"| {' | '.join(map(cell, row))} |\n" for row in rows)
