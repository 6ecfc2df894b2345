"""The features through the command line and the browser."""

import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
from playwright.sync_api import expect

from benchmarks.browsing import Tab, chromium, new_person
from benchmarks.collections import WIDE
from benchmarks.scale import tail_sizes, write_collection, write_graph
from benchmarks.serving import Server
from benchmarks.tables import Row, print_table
from engine.core import files

_WARM_UP = 6  # seconds; a person arrives after the worker has started
_CLICKS = 15
_BETWEEN_CLICKS = 1_000  # ms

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


def prepare(folder: Path, sizes: dict[str, tuple[int, int, int]]) -> list[Path]:
    for name, (nodes, edges, graphs) in sizes.items():
        (folder / name).mkdir()
        write_graph(folder / name, nodes, edges)
        write_collection(folder / name / "tu", tail_sizes(graphs), seed=0)
        files.pack(folder / name / "tu", folder / name / "tu.zip")
    return [folder / name for name in sizes]


def command_line(folders: list[Path]) -> None:
    def run(folder: Path, command: str) -> Row:
        began, peak = time.perf_counter(), 0
        arguments = [
            str(folder / word[1:]) if word.startswith("@") else word for word in command.split()
        ]
        process = psutil.Popen(
            [sys.executable, "-m", "app", *arguments],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        if process.returncode:
            raise RuntimeError(f"graphshot {command} failed.")
        return {
            f"{folder.name}, s": time.perf_counter() - began,
            f"{folder.name}, MB": peak // 2**20,
        }

    commands = [
        "--help",
        "train @graph.npz --out @cola",
        "label @graph.npz --labels @labels.csv --out @out.csv",
        "predict @cola @graph.npz --labels @labels.csv --out @out.csv --embeddings @z.parquet",
        "suggest @graph.npz --model @cola",
        "label @edges.csv --labels @labels.csv --training-free --out @out.csv",
        "benchmark @graph.npz --methods training-free --runs 1 --out @scores.csv",
        "train @tu --all --out @rahnet",
        "predict @rahnet @tu --out @out.csv --matches @matches.csv",
    ]
    rows = [
        {"graphshot": command.replace("@", "")}
        | {k: v for folder in folders for k, v in run(folder, command).items()}
        for command in commands
    ]
    print_table("The command line, start-up included", rows, 2)


def browser(home: Path, folders: list[Path]) -> None:
    """Time the page, with `home` as the app's folder, on public data and on each of `folders`.

    Sentence vectors that this machine has cached are taken along, so training on arXiv 2023 is
    timed as it is from the second time on.
    """
    home.mkdir(parents=True, exist_ok=True)
    for cached in files.home().glob("sentences.sqlite*"):
        shutil.copy(cached, home)
    with Server(home) as server, chromium() as window:
        time.sleep(_WARM_UP)
        openings: dict[str, Callable[[Tab], None]] = {
            name: partial(Tab.choose_graph, name=name) for name in ("Cora", "Facebook")
        }
        openings["arXiv 2023, uploaded"] = partial(
            Tab.upload_graph,
            source=WIDE / "arxiv-2023-edges.csv.gz",
            nodes=WIDE / "arxiv-2023-nodes.csv.gz",
        )
        openings["BBBP, uploaded"] = partial(Tab.upload_graph, source=WIDE / "bbbp.csv")
        for folder in folders:
            upload = partial(Tab.upload_graph, source=folder / "graph.npz")
            openings[f"{folder.name}, uploaded"] = upload
        rows = []
        for name, opening in openings.items():
            tab = Tab(new_person(window), server.url)
            times = _label_nodes(tab, opening, home)
            rows.append({"graph": name, **times, "server peak MB": _memory(server)})
            tab.page.context.close()
        served = f"The page was served after {server.started_in:.1f} s"
        print_table(f"Label nodes, in seconds. {served}", rows, 2)
        row = _rare_classes(Tab(new_person(window), server.url), folders[0] / "tu.zip", home)
        print_table("Rare classes, the small collection, in seconds", [row], 2)


def recolour_seconds(tab: Tab) -> list[float]:
    """For each of some clicks on a class in `tab`, the time until the map is drawn anew."""
    times = []
    for click in range(_CLICKS):
        tab.page.wait_for_timeout(_BETWEEN_CLICKS)
        times.append(tab.page.evaluate(_RECOLOUR, click % 4) / 1000)
    return times


def _timed(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def _label_nodes(tab: Tab, opening: Callable[[Tab], None], downloads: Path) -> Row:
    first_map = _timed(opening, tab)
    clicks = recolour_seconds(tab)
    return {
        "first map": first_map,
        "click, median": statistics.median(clicks),
        "click, slowest": max(clicks),
        "train, new map": _timed(tab.train, "nodes"),
        "export CSV": _timed(tab.download, "Export predictions", downloads),
    }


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


def _memory(server: Server) -> int:
    """The high-water marks of the server and its worker, which Linux keeps."""
    marks = [
        line
        for each in server.processes()
        for line in Path(f"/proc/{each.pid}/status").read_text().splitlines()
        if line.startswith("VmHWM")
    ]
    return sum(int(line.split()[1]) for line in marks) // 1024
