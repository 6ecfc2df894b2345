"""Columns that say how a node or edge is drawn, and nothing about it."""

from engine.data import headers
from engine.data.attributes import distinct_text
from engine.data.mapping.options import Reading
from engine.data.mapping.roles import COLOUR
from engine.data.readers.contents import Table

_POSITION, _RGB = {"x", "y"}, {"r", "g", "b"}
_LOOKS = {
    *("z", "size", "color", "colour", "shape", "width", "height", "alpha", "opacity", "style"),
    *("vx", "vy", "fx", "fy", "px", "py", "fixed", "locked", "visibility", "radius", "thickness"),
}


def find_drawing(
    table: Table, is_drawn: bool, settled: dict[str, str], reading: Reading
) -> list[str]:
    """The columns of `table` that a drawing program added.

    In a plain table x and y may be a place, and size a shirt's, so it takes two such signs.

    Args:
        table: The columns of nodes or edges.
        is_drawn: Whether the file is in a format that drawing programs write.
        settled: The roles that are not up for guessing.
        reading: Is told of the columns, and of how to keep them.
    """
    by_name = {headers.plain(column): column for column in table.columns}
    names = set(by_name)
    has_position, has_rgb = _POSITION.issubset(names), _RGB.issubset(names)
    colours = [distinct_text(table.frame[by_name[n]]) for n in names & {"color", "colour"}]
    has_colour = has_rgb or any(values.str.fullmatch(COLOUR).all() for values in colours)
    has_gephi_size = {"size", "label"} <= names
    if is_drawn:
        is_drawing = has_position or has_colour
    else:
        is_drawing = (has_position and (has_colour or has_gephi_size)) or (
            has_rgb and "size" in names
        )
    if not is_drawing:
        return []
    drawn = _LOOKS | (_POSITION if has_position else set()) | (_RGB if has_rgb else set())
    columns = [c for c in table.columns if headers.plain(c) in drawn and c not in settled]
    reading.explain_count(
        columns, f"Columns of {table.name} left out as drawing data, unless given another role"
    )
    return columns
