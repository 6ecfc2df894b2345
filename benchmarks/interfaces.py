"""The features through the command line and the browser."""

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

from benchmarks.browsing import Tab, chromium
from benchmarks.scale import tail_sizes, write_collection, write_graph
from benchmarks.serving import Server
from benchmarks.tables import Row, print_table
from engine.core import files

# From pressing a class's button until the map has been drawn with one more label.
_RECOLOUR = """(index) => new Promise((done) => {
  const plot = document.querySelector('#map .js-plotly-plot');
  const before = plot.data[3].x.length, start = performance.now();
  const check = () => plot.data[3].x.length > before
    ? requestAnimationFrame(() => done(performance.now() - start))
    : setTimeout(check, 2);
  document.querySelectorAll('.gs-desk [data-act=label]')[index].click();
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
    def timed(work: Callable[[], object]) -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    def nodes(tab: Tab, name: str, opening: Callable[[], object]) -> Row:
        row: Row = {"graph": name, "first map": timed(opening)}
        tab.page.wait_for_timeout(1000)
        clicks = [
            (tab.page.evaluate(_RECOLOUR, i % 4), tab.page.wait_for_timeout(400))[0]
            for i in range(15)
        ]  # type: ignore[func-returns-value]
        row |= {
            "click, median": statistics.median(clicks) / 1000,
            "click, slowest": max(clicks) / 1000,
        }
        row["train, new map"] = timed(partial(tab.train, "cola"))
        row["export CSV"] = timed(partial(tab.download, "Export predictions", home))
        return row | {"server peak MB": _memory(server)}

    with Server(home) as server, chromium() as window:
        time.sleep(6)  # as a person would, arrive after the worker has warmed up
        rows = []
        for name in ("Cora", "Facebook"):
            tab = Tab(window, server.url)
            rows.append(nodes(tab, name, partial(tab.choose_graph, name)))
            tab.page.close()
        for folder in folders:
            tab = Tab(window, server.url)
            rows.append(
                nodes(
                    tab,
                    f"{folder.name}, uploaded",
                    partial(tab.upload_graph, source=folder / "graph.npz"),
                )
            )
            tab.page.close()
        print_table(
            f"Label nodes, in seconds. The page was served after {server.started_in:.1f} s", rows, 2
        )

        tab = Tab(window, server.url)
        tab.open("Rare classes")
        tab.press("Your own graphs")
        tab.attach("graphs-upload", source=folders[0] / "tu.zip")
        page = tab.page

        def click_until(button: str, target: str, text: str) -> None:
            page.locator(button).first.click()
            expect(page.locator(target).first).to_contain_text(text)

        row = {
            "read the upload": timed(partial(click_until, "#graphs-load", "#rare-summary", "Next"))
        }
        row["train, with GraphSAGE beside it"] = timed(partial(tab.train, "rahnet"))
        head = partial(
            click_until, "#rare-chooser [data-act=class]", "#rare-evidence small", "true class 0"
        )
        row["show a graph's matches"] = timed(head)
        tab.press("Classify new graphs")
        row["classify all and download"] = timed(partial(tab.download, "Download classes", home))
        print_table("Rare classes, the small collection, in seconds", [row], 2)


def _memory(server: Server) -> int:
    """The high-water marks of the server and its worker, which Linux keeps."""
    marks = [
        line
        for each in server.processes()
        for line in Path(f"/proc/{each.pid}/status").read_text().splitlines()
        if line.startswith("VmHWM")
    ]
    return sum(int(line.split()[1]) for line in marks) // 1024
