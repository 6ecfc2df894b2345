"""HTML in which a plain string is always text. Only what these functions build counts as markup."""

from collections.abc import Iterable

import pandas as pd

# Braces and backticks too, since Gradio's HTML component is a template.
_ESCAPES = {ord(mark): f"&#{ord(mark)};" for mark in "&<>\"'`{}$@\\"}


class Markup(str):
    pass


def escape(value: object) -> Markup:
    if isinstance(value, Markup):
        return value
    if isinstance(value, list | tuple):
        return Markup("".join(escape(part) for part in value))
    return Markup("" if value is None or value is False else str(value).translate(_ESCAPES))


def tag(kind: str, /, *children: object, **attributes: object) -> Markup:
    """`tag("p.note", "text", data_row=3)`. Children and attributes that are `None` or `False` are left out."""
    name, *classes = kind.split(".")
    attributes = {"class": " ".join(classes) or None} | attributes
    written = "".join(
        f' {key.replace("_", "-")}="{escape(value)}"'
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    return Markup(
        f"<{name}{written}>" + ("" if name in ("input", "img") else f"{escape(children)}</{name}>")
    )


def button(
    label: object,
    act: str,
    kind: str = "",
    disabled: bool = False,
    title: str | None = None,
    **data: object,
) -> Markup:
    """A button whose click reaches Python as `{"act": act, **data}`, with the panel's fields."""
    values = {f"data_{key}": value for key, value in data.items()}
    return tag(
        f"button.gs-button{kind}",
        label,
        type="button",
        disabled=disabled,
        title=title,
        data_act=act,
        **values,
    )


def field(name: str, placeholder: str, act: str) -> Markup:
    """A text box in which Enter presses the button of `act`."""
    return tag(
        "input.gs-field",
        type="text",
        placeholder=placeholder,
        aria_label=placeholder,
        data_field=name,
        data_enter=act,
        maxlength=200,
    )


def select(name: str, options: Iterable[str], chosen: str | None, label: str) -> Markup:
    items = [tag("option", option, value=option, selected=option == chosen) for option in options]
    return tag("select.gs-field", items, data_field=name, aria_label=label)


def dot(colour: str) -> Markup:
    return tag("span.gs-dot", style=f"background:{colour}")


def note(*children: object) -> Markup:
    return tag("p.gs-note", *children)


def problem(message: object) -> Markup:
    return tag("p.gs-problem", message, role="alert")


def tiles(values: Iterable[tuple[str, str]]) -> Markup:
    return tag(
        "div.gs-tiles",
        [tag("div.gs-tile", tag("b", value), tag("span", label)) for value, label in values],
    )


def table(frame: pd.DataFrame) -> Markup:
    def cell(value: object) -> Markup:
        if isinstance(value, float):
            return tag("td.gs-number", "" if pd.isna(value) else f"{value:,.1f}")
        return tag("td", value)

    numeric = frame.select_dtypes("number")
    head = tag(
        "tr", [tag("th.gs-number" if name in numeric else "th", name) for name in frame.columns]
    )
    rows = [tag("tr", [cell(value) for value in row]) for row in frame.itertuples(index=False)]
    return tag("div.gs-scroll", tag("table.gs-table", head, rows))
