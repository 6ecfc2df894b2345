"""The page's markup. Every value is escaped, so a user's text stays text."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined


def counted(number: int, noun: str, plural: str = "") -> str:
    """`number` and `noun`, as in "1 label" or "1,200 labels". `plural` is for irregular ones."""
    return f"1 {noun}" if number == 1 else f"{number:,} {plural or noun + 's'}"


_environment = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.filters |= {
    "counted": counted,
    "thousands": "{:,}".format,
    "percent": "{:.0%}".format,
    "decimal": "{:,.1f}".format,
}


def render(template: str, /, **values: Any) -> str:
    """The HTML of `template`, such as "nodes/hand", filled with `values`."""
    return _environment.get_template(f"{template}.html").render(values).strip()
