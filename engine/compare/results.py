"""A benchmark's results, and the files that they are written to."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from engine.core import files
from engine.core.errors import InputError
from engine.data.export import write_table

_MARKDOWN_ESCAPES = str.maketrans({mark: f"\\{mark}" for mark in "|<>[]*`\\"} | {"\n": " "})
# Every table that may be written beside the main one: by class, and then those behind the plots.
_TABLES = ("per-class", "training", "weight-norms", "retrieval-shares", "tail-map")


@dataclass
class Run:
    """One method with one seed.

    Attributes:
        accuracy: In percent, by the benchmark's measure.
        per_class: The same for each class.
        settings: Those of its recipe, if it has one.
        more: Further columns of the table.
        details: Tables behind plots, by name.
        interval: Over its tasks, for when there is only one run.
    """

    accuracy: float
    per_class: pd.Series
    settings: dict[str, Any] = field(default_factory=dict)
    more: dict[str, float] = field(default_factory=dict)
    details: dict[str, pd.DataFrame] = field(default_factory=dict)
    interval: float = float("nan")


@dataclass
class Results:
    """What `benchmark` returns.

    Attributes:
        setup: The data, measure, protocol, recipe, seeds, settings, hardware and versions.
        table: A row a method.
        per_class: A column a method.
        details: The tables behind plots, by name.
    """

    setup: dict[str, Any]
    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    per_class: pd.DataFrame = field(default_factory=pd.DataFrame)
    details: dict[str, pd.DataFrame] = field(default_factory=dict)

    def markdown(self) -> str:
        """`table`, as Markdown."""
        return markdown(self.table)

    def save(self, path: str | Path) -> None:
        """Write `table` to the CSV file `path`, and the rest beside it. See `output_paths`."""
        paths = _paths(Path(path))
        write_table(self.table.round(2), paths["table"])
        files.write_text(paths["markdown"], self.markdown())
        files.write_text(paths["setup"], json.dumps(self.setup, indent=1))
        others = {"per-class": self.per_class.reset_index(names="class"), **self.details}
        for name, table in others.items():
            write_table(table.round(4), paths[name])


def output_paths(out: str | Path) -> list[Path]:
    """Every file that saving results to `out` may write."""
    return list(_paths(Path(out)).values())


def check_outputs(out: Path) -> None:
    """Refuse an `out` whose companion files would replace something other than earlier results."""
    paths = _paths(out)
    if _is_setup(paths["setup"]):
        return
    for name, path in paths.items():
        if name != "table" and path.exists():
            raise InputError(
                f"Results in {out.name} would also overwrite {path}, which is not from a "
                "benchmark. Choose another name."
            )


def markdown(table: pd.DataFrame, digits: int = 1) -> str:
    """`table` without its empty columns, rounded to `digits`. A user's text stays text."""

    def cell(value: Any) -> str:
        if pd.isna(value):
            return ""
        text = f"{value:.{digits}f}" if isinstance(value, float) else str(value)
        return text.translate(_MARKDOWN_ESCAPES)

    filled = [column for column, cells in table.items() if any(map(cell, cells))]
    rows = [filled, ["---"] * len(filled), *table[filled].itertuples(index=False)]
    return "".join(f"| {' | '.join(map(cell, row))} |\n" for row in rows)


def _paths(out: Path) -> dict[str, Path]:
    main = {"table": out, "markdown": out.with_suffix(".md"), "setup": out.with_suffix(".json")}
    return main | {name: out.with_suffix(f".{name}.csv") for name in _TABLES}


def _is_setup(path: Path) -> bool:
    try:
        return {"seeds", "hardware", "versions"} <= set(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return False
