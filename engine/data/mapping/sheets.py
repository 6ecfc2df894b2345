"""Which sheets of a workbook hold the edges and the nodes."""

from engine.data import headers
from engine.data.mapping.options import Reading
from engine.data.readers.contents import Grid

_NAMES = {
    "source": ("edges", "links", "relationships", "connections", "edgelist", "ties", "arcs"),
    "nodes": ("nodes", "vertices", "elements", "nodelist"),
    "labels": ("labels", "classes"),
}
_TOP_ROWS = 20


def choose_sheets(grids: list[Grid], part: str, reading: Reading) -> tuple[Grid, Grid | None]:
    """The sheet that a file is given for, and with a sheet of edges the one of its nodes.

    Args:
        grids: The sheets.
        part: What the file was given as: "source", "nodes" or "labels".
        reading: Is told of the sheets that are left unread.
    """
    filled = {str(grid.sheet): grid for grid in grids if grid.cells.size}
    if len(filled) < 2:
        return next(iter(filled.values()), grids[0]), None
    name = headers.find(filled, _NAMES[part])
    if name is None and part == "source":
        name = next((name for name, grid in filled.items() if _has_endpoints(grid)), None)
    nodes = headers.find(filled, _NAMES["nodes"]) if name and part == "source" else None
    if name is None:  # the others are covers and notes
        name = max(filled, key=lambda name: (filled[name].cells != "").sum(axis=None))
    unread = [other for other in filled if other not in (name, nodes)]
    reading.explain_count(unread, f"Sheets of {grids[0].name} left unread, beside '{name}'")
    return filled[name], filled[nodes] if nodes and nodes != name else None


def _has_endpoints(grid: Grid) -> bool:
    rows = grid.cells.head(_TOP_ROWS).to_numpy().tolist()
    return any(headers.find_pair(row, headers.ENDPOINTS + headers.LOOSE_ENDPOINTS) for row in rows)
