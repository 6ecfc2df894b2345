"""What one browser tab holds of the Label nodes tab."""

from typing import Literal

from pydantic import BaseModel, Field, NonNegativeInt

from app.tabs.events import TabState

Mode = Literal["label", "check", "rank", "groups"]
MODES: dict[Mode, str] = {
    "label": "Label",
    "check": "Spot-check",
    "rank": "More like these",
    "groups": "Find new classes",
}


class TableQuery(BaseModel):
    """Which nodes the table of results lists, and in what order.

    Attributes:
        search: Text to find in any column.
        name: Only this class, or all if empty.
        band: A key of `CONFIDENCE_BANDS`.
        sort: The key of a column, or empty for the data's own order.
    """

    search: str = Field(default="", max_length=200)
    name: str = ""
    band: str = "any"
    sort: str = ""
    descending: bool = False
    page: NonNegativeInt = 0


class NodesState(TabState):
    """The selection, the suggestions and the table, by row of the graph.

    Attributes:
        mode: What the panel beside the map is for.
        sought: The class that the ranking finds more of.
        selected: The node that was picked. Without one, the first suggestion is in hand.
        lasso: The nodes that the next label goes to, if any.
        queue: A batch of suggestions, including those that have since been answered.
        scene: The key of the scene that was last drawn, and `revision` that of the labels.
    """

    mode: Mode = "label"
    sought: str = ""
    selected: NonNegativeInt | None = None
    lasso: list[NonNegativeInt] = Field(default_factory=list)
    queue: list[NonNegativeInt] = Field(default_factory=list)
    colouring: str = "class"
    table: TableQuery = Field(default_factory=TableQuery)
    scene: str = ""
    revision: int | Literal["unseen"] = "unseen"
