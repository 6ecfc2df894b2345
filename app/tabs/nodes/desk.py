"""The panel beside the map: the next step, the node in hand, the classes, and search."""

from collections import Counter

import numpy as np

from app.tabs.nodes import card
from app.tabs.nodes.bench import Bench
from app.widgets.markup import Markup, button, field, note, select, tag


def desk(bench: Bench) -> Markup:
    focus, row = bench.focus, bench.node
    target = "lasso" if focus.lasso else row
    if focus.lasso:
        overwritten = len(set(focus.lasso) & set(bench.labelled.tolist()))
        warning = f" {overwritten:,} of them already have your label." if overwritten else ""
        heading = tag("h3", f"{len(focus.lasso):,} nodes in the lasso")
        subject = tag(
            "div.gs-card",
            tag(
                "div",
                heading,
                tag("p", "Choose a class to give to all of them.", warning),
                card.shares(bench, focus.lasso),
            ),
        )
        more = tag("div.gs-reasons", tag("h4", "Among them"), card.links(bench, focus.lasso[:8]))
    elif row is None:
        subject, more = note("Every node is labelled or skipped. Click one to change it."), Markup()
    else:
        subject, more = card.card(bench, row), card.reasons(bench, row)
    adding = tag(
        "div.gs-row",
        field("class", "New class", "add"),
        button("Add and label" if target is not None else "Add", "add", row=target),
    )
    hand = tag(
        "div.gs-box",
        subject,
        _classes(bench, target),
        adding,
        _moves(bench, target),
        focus.editing and _editor(bench),
        more,
    )
    return tag(
        "div.gs-desk",
        tag("div.gs-step", _step(bench), role="status"),
        hand,
        _search(bench),
        data_dataset=bench.dataset.key,
        data_scene=bench.scene.key,
        data_labels=len(bench.record.labels),
    )


def _step(bench: Bench) -> list[object]:
    count, used = len(bench.record.labels), set(bench.record.labels.values())
    if not count:
        how = (
            "Click its class or press that key."
            if bench.record.classes
            else "Type a name for its class."
        )
        return [tag("b", "Start here. "), f"What is the node below? {how}"]
    given = tag("b", f"{count:,} label{'s' * (count != 1)}. ")
    if len(used) < 2:
        return [given, "Label a node of a second class, and the rest will be classified."]
    if bench.confusion is not None:
        total, right = bench.confusion.to_numpy().sum(), np.trace(bench.confusion)
        among = (
            ""
            if bench.scene.truth and len(used) == len(bench.scene.truth[1])
            else f" in these {len(used)} classes"
        )
        return [given, tag("b", f"{right / total:.1%}"), f" right on {total:,} other nodes{among}."]
    estimate = bench.scene.labeler.estimate_accuracy(bench.record.labels)
    if estimate is None:
        return [given, "Give two classes two labels each, for an estimate of accuracy."]
    return [
        given,
        f"About {estimate:.0f}% right: a rough estimate, from holding out your own labels.",
    ]


def _classes(bench: Bench, target: object) -> Markup:
    names, counts = list(bench.record.classes), Counter(bench.record.labels.values())
    digits = all(len(name) == 1 and name in "0123456789" for name in names)
    keys = dict(zip(names, names if digits else "1234567890"))

    def face(name: str) -> list[object]:
        key = name in keys and not digits and tag("kbd", keys[name])
        count = counts[name] > 0 and tag("small", f"× {counts[name]:,}")
        return [key, card.class_dot(bench, name), tag("kbd", name) if digits else name, count]

    buttons = [
        button(
            face(name), "label", disabled=target is None, name=name, row=target, key=keys.get(name)
        )
        for name in names
    ]
    return tag("div.gs-row.gs-list", buttons)


def _moves(bench: Bench, target: int | str | None) -> Markup:
    record, focus = bench.record, bench.focus
    labelled = bool(focus.lasso) or (
        isinstance(target, int) and bench.graph.ids[target] in record.labels
    )
    if focus.lasso or (focus.selected is not None and focus.selected not in bench.queue):
        onward = button(
            [tag("kbd", "N"), "Cancel" if focus.lasso else "Next suggestion"], "next", key="n"
        )
    else:
        onward = button(
            [tag("kbd", "S"), "Skip"], "skip", disabled=target is None, row=target, key="s"
        )
    return tag(
        "div.gs-row",
        onward,
        labelled and button("Remove label", "unlabel", row=target),
        button("Undo", "undo", disabled=not record.undo, title="Ctrl+Z", key="ctrl+z"),
        button("Redo", "redo", disabled=not record.redo, title="Ctrl+Shift+Z", key="ctrl+shift+z"),
        button("Edit classes", "edit", ".gs-on" * focus.editing, disabled=not record.classes),
    )


def _editor(bench: Bench) -> Markup:
    names = list(bench.record.classes)
    return tag(
        "div.gs-box",
        tag(
            "div.gs-row",
            select("old", names, None, "Class to change"),
            button("Remove class", "remove"),
        ),
        tag("div.gs-row", field("new", "Its new name", "rename"), button("Rename", "rename")),
        tag(
            "div.gs-row",
            select("into", names, names[-1] if names else None, "Class to merge into"),
            button("Merge into this", "merge"),
        ),
        tag(
            "div.gs-row", button("Clear all labels", "clear"), note("Undo takes back any of these.")
        ),
    )


def _search(bench: Bench) -> Markup:
    found = bench.focus.found
    results = (
        None
        if found is None
        else tag("div.gs-list", card.links(bench, found))
        if found
        else note("No node matches.")
    )
    return tag(
        "div.gs-search",
        tag(
            "div.gs-row",
            field("search", "Search by id, name or text", "search"),
            button("Search", "search"),
        ),
        results,
    )
