"""What the downloads of tables share."""

from app.tabs.events import Event
from app.templates import counted
from engine import InputError

TABLE_FORMATS = {".csv": "CSV", ".xlsx": "Excel (xlsx)", ".parquet": "Parquet"}


def chosen_format(event: Event, formats: dict[str, str]) -> str:
    """The file ending that stands in the list of `formats`."""
    ending = event.text("format")
    if ending not in formats:
        raise InputError(f"Choose one of these formats for that: {', '.join(formats.values())}.")
    return ending


def report_shielded(event: Event, cells: int | None) -> None:
    """Tell the person if a CSV has `cells` that differ from what they typed."""
    if cells:
        event.said = (
            f"In this CSV, {counted(cells, 'cell')} got an apostrophe in front, so that a "
            "spreadsheet cannot take the text for a formula. Excel and Parquet files keep every "
            "cell as typed."
        )
