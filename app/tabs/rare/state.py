"""What one browser tab holds of the Rare classes tab."""

from typing import Literal

from pydantic import NonNegativeInt

from app.tabs.events import Event, TabState

View = Literal["class", "ranked", "unfamiliar"]


class RareState(TabState):
    """The imbalance to train at, and the graph that is inspected.

    Attributes:
        imbalance: The choice in the list. Without one, it is that of the model in use.
        inspection: The key of the dataset and model that were last drawn.
        gallery: "labelled", "unlabelled" or "yours".
        view: Whether it lists one class, all graphs by rank, or the unfamiliar ones.
        name: The class whose graphs are listed.
        row: The graph in hand, by its row in the gallery.
        smiles: A typed molecule, which is in hand in its place.
    """

    imbalance: str | None = None
    inspection: str = ""
    gallery: str = "labelled"
    view: View = "class"
    name: str | None = None
    page: NonNegativeInt = 0
    row: NonNegativeInt | None = None
    smiles: str = ""


RareEvent = Event[RareState]
