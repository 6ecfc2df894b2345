"""What one browser tab holds of the Models tab."""

from app.tabs.events import Event, TabState


class ModelsState(TabState):
    """`model` is the one that stands in the list."""

    model: str | None = None


ModelsEvent = Event[ModelsState]
