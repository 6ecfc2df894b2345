"""Each feature through the page, in Chromium."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.browsing import Tab, chromium, new_person
from benchmarks.graphs import WIDE
from benchmarks.inputs import SIZES, Files, tail_sizes, write_collection, write_graph, write_tables
from benchmarks.serving import Server
from benchmarks.tables import Row, print_table
from engine.core.files import pack

_WARM_UP = 6  # seconds; a person arrives after the worker has started
_CLICKS = 12
_CLICKED_CLASSES = 4
_BETWEEN_CLICKS = 1_000  # ms
_PATIENCE = 600_000  # ms

# From pressing a class's button until the map has been drawn with one more label.
_RECOLOUR = """(index) => new Promise((done) => {
  const plot = document.querySelector('#map .js-plotly-plot');
  const before = plot.data[3].x.length, start = performance.now();
  const check = () => plot.data[3].x.length > before
    ? requestAnimationFrame(() => done(performance.now() - start))
    : setTimeout(check, 2);
  const classes = document.querySelectorAll('.gs-hand [data-act=label]');
  classes[index % classes.length].click();
  check();
})"""


def networks(scratch: Path) -> None:
    """Time labelling on public graphs and a large planted one, and then Rare classes."""
    write_graph(scratch, 170_000, 1_200_000)
    write_collection(scratch / "tu", tail_sizes(60), seed=0)
    pack(scratch / "tu", scratch / "tu.zip")
    citations, titles = WIDE / "arxiv-2023-edges.csv.gz", WIDE / "arxiv-2023-nodes.csv.gz"
    openings: dict[str, Callable[[Tab], None]] = {
        "Cora": partial(Tab.choose_graph, name="Cora"),
        "Facebook": partial(Tab.choose_graph, name="Facebook"),
        "arXiv 2023": partial(Tab.upload_graph, source=citations, nodes=titles),
        "170,000 nodes": partial(Tab.upload_graph, source=scratch / "graph.npz"),
    }
    with Server(scratch / "home") as server, chromium(_PATIENCE) as browser:
        time.sleep(_WARM_UP)
        rows = []
        for name, opening in openings.items():
            tab = Tab(new_person(browser), server.url, _PATIENCE)
            row = {"data": name, "first map": _timed(opening, tab)}
            row["train, new map"] = _timed(tab.train, "nodes")
            row |= _clicks(tab)
            row["export CSV"] = _timed(tab.download, "Export predictions", scratch)
            rows.append(row)
            tab.page.context.close()
        served = f"The page was served after {server.started_in:.1f} s"
        print_table(f"Label nodes, in seconds. {served}", rows, 2)
        row = _rare_classes(Tab(new_person(browser), server.url), scratch / "tu.zip", scratch)
        print_table("Rare classes, with 60 graphs, in seconds", [row], 2)


def tables(scratch: Path) -> None:
    """Time the workbench on each kind of planted table, at both its sizes."""
    with Server(scratch / "home") as server, chromium(_PATIENCE) as browser:
        time.sleep(_WARM_UP)
        rows = []
        for kind, sizes in SIZES.items():
            for size in sizes:
                folder = scratch / f"{kind}-{size}"
                folder.mkdir()
                files = write_tables(kind, folder, size)
                tab = Tab(new_person(browser), server.url, _PATIENCE)
                rows.append({"input": f"{kind}, {size:,}"} | _workbench(tab, files))
                tab.page.context.close()
        print_table("The workbench on tables, in seconds", rows, 2)


def _workbench(tab: Tab, files: Files) -> Row:
    headline = tab.page.locator("#headline")

    def enter(mode: str) -> None:
        button = tab.page.locator("#modes").get_by_role("button", name=mode, exact=True)
        button.click()
        expect(button).to_have_attribute("aria-pressed", "true")

    def answer_no() -> None:
        tab.page.keyboard.press("n")
        expect(headline).to_contain_text("1 ruled out")

    def add_data() -> None:
        tab.press("Add data")
        tab.attach("adding", **files.later)
        tab.press("Add to this dataset")
        expect(tab.page.locator("#changes")).to_contain_text("Added")

    row = {"first map": _timed(partial(tab.upload_graph, **files.now, labels=files.labels))}
    row["click"] = _clicks(tab)["click, median"]
    row["More like these"] = _timed(enter, "More like these")
    row["a no"] = _timed(answer_no)
    for mode in ("Spot-check", "Find new classes"):
        row[mode] = _timed(enter, mode)
    if files.later:
        row["Add data"] = _timed(add_data)
    return row


def _timed(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def _clicks(tab: Tab) -> Row:
    """The seconds from a click on a class until the map is drawn anew."""
    times = []
    for click in range(_CLICKS):
        tab.page.wait_for_timeout(_BETWEEN_CLICKS)
        times.append(tab.page.evaluate(_RECOLOUR, click % _CLICKED_CLASSES) / 1000)
    return {"click, median": statistics.median(times), "click, slowest": max(times)}


def _rare_classes(tab: Tab, collection: Path, downloads: Path) -> Row:
    def click_until(button: str, target: str, text: str) -> None:
        tab.page.locator(button).first.click()
        expect(tab.page.locator(target).first).to_contain_text(text)

    tab.open("Rare classes")
    tab.press("Upload your own")
    tab.attach("graphs-upload", source=collection)
    head_class = "#rare-gallery [data-act=class]"
    return {
        "read the upload": _timed(click_until, "#graphs-load", "#rare-plan", "Next"),
        "train, with GraphSAGE beside it": _timed(tab.train, "graphs"),
        "show a graph's matches": _timed(
            click_until, head_class, "#rare-evidence small", "true class 0"
        ),
        "classify all and download": _timed(tab.download, "Download classes", downloads),
    }
