"""Finding the ends and weights in an edge table."""

from collections.abc import Mapping

import numpy as np

from engine.core import limits
from engine.core.errors import InputError, listing
from engine.data import headers
from engine.data.attributes import as_text
from engine.data.cells import CellError, parse_numbers
from engine.data.edges import EDGE_ROLES, link_strengths
from engine.data.readers.tables import Table
from engine.data.report import Report

WEIGHT_FIX = "Correct it, or go on without weights."


def edge_columns(
    edges: Table, roles: Mapping[str, str], weights: bool, report: Report
) -> tuple[list[str], str | None]:
    """The source and target columns, and the weight column if `weights` are wanted. `roles` overrule guesses."""
    columns = list(edges.frame.columns)
    limits.check_size("edges", len(edges.frame), edges.name)
    if bad := [role for role in roles.values() if role not in EDGE_ROLES]:
        raise InputError(
            f"'{bad[0]}' is not a role for an edge column. Use one of {listing(EDGE_ROLES)}."
        )
    told = {headers.named(columns, column, edges.name): role for column, role in roles.items()}
    chosen = {role: column for column, role in told.items()}
    free = [column for column in columns if column not in told]
    pairs = ([headers.find(free, [end]) for end in pair] for pair in headers.ENDPOINTS)
    guessed = next(([str(end) for end in pair] for pair in pairs if all(pair)), None)
    if guessed is None:
        guessed = [
            c for c in free if headers.plain(c) not in (*headers.EDGE_ID, "interaction", "weight")
        ]
        guessed = (
            guessed if len(guessed) >= 2 else [c for c in free if headers.plain(c) != "weight"]
        )
        if edges.has_header and not {"source", "target"} <= set(chosen) and len(guessed) >= 2:
            report.notes.append(
                f"The first row of {edges.name} ({listing(columns, 4)}) was read as its header."
            )
    ends = [
        chosen.get(role) or (guessed.pop(0) if guessed else "") for role in ("source", "target")
    ]
    if "" in ends:
        raise InputError(
            f"{edges.name} needs two columns, for the source and target of each edge, but has {listing(columns)}. "
            "Separate them with commas, semicolons, tabs or spaces."
        )
    rest = [column for column in free if column not in ends]
    weight = chosen.get("weight") or headers.find(rest, headers.WEIGHT)
    if not edges.has_header:
        report.notes.append(f"{edges.name} has no header, so its first row was read as an edge.")
        weight = weight or next(iter(rest), None)
    if weight and "weight" not in chosen and not headers.plain(weight).endswith("weight"):
        weight = (
            weight
            if as_text(edges.frame[weight].head(100)).str.fullmatch(r"[-+\d.,eE]*").all()
            else None
        )
    weight = weight if weights else None
    used = {ends[0]: "source", ends[1]: "target", weight: "weight"}
    report.edge_roles = {column: used.get(column, "ignore") for column in columns}
    return ends, weight


def read_weights(edges: Table, column: str, report: Report) -> np.ndarray | None:
    try:
        weights = parse_numbers(edges.frame[column])
    except CellError as error:
        raise InputError(
            f"{edges.place(error.position)}: the weight {error}. {WEIGHT_FIX}"
        ) from None
    if len(bad := np.flatnonzero(weights >= 1e30)):
        problem = "negative" if weights[bad[0]] < 0 else "too large"
        raise InputError(
            f"{edges.place(bad[0])}: the weight {weights[bad[0]]:g} is {problem}. {WEIGHT_FIX}"
        )
    return link_strengths(weights, column, report)
