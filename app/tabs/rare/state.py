"""What one browser tab holds of the Rare classes tab."""

from pydantic import NonNegativeInt

from app.tabs.events import Event, TabState


class RareState(TabState):
    """The imbalance to train at, and the graph that is inspected.

    Attributes:
        imbalance: The choice in the list. Without one, it is that of the model in use.
        inspection: The key of the dataset and model that were last drawn.
        gallery: "labelled" or "unlabelled".
        name: The class whose graphs are listed.
        row: The graph in hand, by its row in the gallery.
    """

    imbalance: str | None = None
    inspection: str = ""
    gallery: str = "labelled"
    name: str | None = None
    page: NonNegativeInt = 0
    row: NonNegativeInt | None = None


RareEvent = Event[RareState]
