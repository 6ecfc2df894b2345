"""Take the manual's pictures by following its walkthroughs in the app: `make pictures`.

It needs Chromium, the catalog's Cora and BBBP, and the other data in `GRAPHSHOT_WIDE`.
"""

import gzip
import re
import tempfile
from pathlib import Path

from playwright.sync_api import expect

import engine
from benchmarks.browsing import Tab, chromium, new_person
from benchmarks.graphs import WIDE
from benchmarks.serving import Server

DOCS = Path(__file__).parent
_SIZE = (1280, 760)
_SETTLE = 1_500  # ms, for the last drawing


def answer_suggestions(tab: Tab, dataset: str, count: int) -> None:
    """Give `count` suggestions of the catalog's `dataset` their true class."""
    truth = engine.load_graph(dataset).labels
    for given in range(1, count + 1):
        tab.hand.locator(f'[data-act=label][data-name="{truth[tab.node()]}"]').click()
        tab.labels(given)


def digits(tab: Tab, scratch: Path) -> None:
    """The opening example."""
    answer_suggestions(tab, "Digits", 14)


def network(tab: Tab, scratch: Path) -> None:
    """Five labels a class on Cora."""
    tab.choose_graph("Cora")
    answer_suggestions(tab, "Cora", 35)


def texts(tab: Tab, scratch: Path) -> None:
    """Banking77, by its class names."""
    tab.upload_graph(source=WIDE / "banking77.csv")
    tab.press("Looks right")
    tab.train("nodes")
    tab.wait_for_map()


def frauds(tab: Tab, scratch: Path) -> None:
    """The ranking from the ten accounts that the walkthrough lists."""
    payments, known = scratch / "transactions.csv", scratch / "known.csv"
    payments.write_bytes(gzip.decompress((WIDE / "transfers.csv.gz").read_bytes()))
    listed = re.findall(r"fraud\\n' ([\d ]+) >>", (DOCS / "walkthroughs/frauds.md").read_text())
    known.write_text("id,class\n" + "".join(f"{each},fraud\n" for each in listed[0].split()))
    tab.upload_graph(source=payments, labels=known)
    tab.press("Looks right")
    tab.page.locator("#modes").get_by_text("More like these").click()
    expect(tab.page.locator("#headline")).to_contain_text("10 known")


def molecules(tab: Tab, scratch: Path) -> None:
    """The answer for diazepam."""
    tab.open("Rare classes")
    tab.choose("graphs-dataset", "BBBP")
    expect(tab.page.locator("#graphs-tab")).to_contain_text("blood-brain barrier")
    tab.train("graphs")
    tab.page.get_by_label("Try a molecule").fill("CN1C(=O)CN=C(c2ccccc2)c2cc(Cl)ccc21")
    tab.page.keyboard.press("Enter")
    expect(tab.page.locator("#rare-evidence")).to_contain_text("Your molecule")
    tab.press("Close")


PICTURES = {
    "screenshot.png": digits,
    "walkthroughs/network.png": network,
    "walkthroughs/texts.png": texts,
    "walkthroughs/frauds.png": frauds,
    "walkthroughs/molecules.png": molecules,
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, Server(Path(home)) as server, chromium() as browser:
        for name, follow in PICTURES.items():
            tab = Tab(new_person(browser, _SIZE), server.url)
            follow(tab, Path(home))
            tab.page.mouse.move(0, 0)
            tab.page.wait_for_timeout(_SETTLE)
            tab.page.screenshot(path=DOCS / name)
            tab.page.context.close()
