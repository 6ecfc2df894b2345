"""Driving the page in Chromium. The browser tests and the speed benchmark share this."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, BrowserContext, Request, expect, sync_playwright

from benchmarks.serving import CHROMIUM, CHROMIUM_FLAGS

PATIENCE = 120_000  # ms
LAPTOP = (1366, 768)
_MAP = "document.querySelector('#map .js-plotly-plot')"


@contextmanager
def chromium(patience: int = PATIENCE, flags: Sequence[str] = ()) -> Iterator[Browser]:
    """A headless browser with further `flags`, whose expectations wait `patience` ms."""
    expect.set_options(timeout=patience)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=[*CHROMIUM_FLAGS, *flags]
        )
        yield browser
        browser.close()


def new_person(
    browser: Browser, size: tuple[int, int] = LAPTOP, dark: bool = False
) -> BrowserContext:
    """A window of `browser` with storage of its own, of this `size` and `dark` or light."""
    width, height = size
    return browser.new_context(
        viewport={"width": width, "height": height}, color_scheme="dark" if dark else "light"
    )


class Tab:
    """A browser tab of `person`, open on the app at `url`.

    Attributes:
        faults: Script errors, dialogs, and requests to other hosts.
        hand: The panel with the node in hand.
    """

    def __init__(self, person: BrowserContext, url: str, patience: int = PATIENCE) -> None:
        self.url, self.page = url, person.new_page()
        self.page.set_default_timeout(patience)
        self.faults: list[str] = []
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("dialog", lambda dialog: self.faults.append(dialog.message))
        self.page.on("request", self._check_host)
        self.hand = self.page.locator(".gs-hand")
        self.notice = self.page.locator(".gs-notice").locator("visible=true")
        self.page.goto(url)
        self.wait_for_map()

    def _check_host(self, request: Request) -> None:
        if not request.url.startswith((self.url, "data:", "blob:")):
            self.faults.append(request.url)

    def wait_for_map(self) -> None:
        """Wait until the map is that of the labelling panel."""
        scene = "document.querySelector('.gs-hand')?.dataset.scene ?? 0"
        self.page.wait_for_function(f"{_MAP}?.layout.uirevision === ({scene})")

    def open(self, tab: str) -> None:
        """Go to the app's `tab`."""
        self.page.get_by_role("tab", name=tab).click()

    def button(self, name: str) -> Any:
        """The first visible button whose label holds `name`."""
        return self.page.get_by_role("button", name=name).locator("visible=true").first

    def press(self, name: str) -> None:
        """Click `button(name)`."""
        self.button(name).click()

    def choose(self, dropdown: str, option: str) -> None:
        """Choose `option` in the list whose id is `dropdown`."""
        self.page.locator(f"#{dropdown}").select_option(option)

    def choose_graph(self, name: str) -> None:
        """Open the catalog's graph `name`."""
        self.choose("nodes-dataset", name)
        expect(self.hand).to_have_attribute("data-dataset", name)
        self.wait_for_map()

    def attach(self, name: str, **files: Path) -> None:
        """Put `files` into the upload boxes whose ids start with `name`."""
        for part, path in files.items():
            self.page.locator(f"#{name}-{part} input[type=file]").set_input_files(path)
            expect(self.page.locator(f"#{name}-{part} a[download]")).to_be_visible()

    def upload_graph(self, **files: Path) -> None:
        """Upload and open `files`, named "source", "nodes" and "labels"."""
        self.press("Upload your own")
        self.attach("nodes-upload", **files)
        self.page.locator("#nodes-load").click()
        expect(self.hand).to_have_attribute("data-dataset", re.compile("upload"))
        self.wait_for_map()

    def train(self, tab: str, changes: str = "") -> None:
        """Run the job of `tab` ("nodes", "graphs" or "compare"), with `changes` to its recipe."""
        if changes:
            self.press("Settings")
            self.page.locator(f"#{tab}-settings").get_by_label("Changes to the").fill(changes)
        self.page.locator(f"#{tab}-start").click()
        expect(self.page.locator(f"#{tab}-status")).to_contain_text("Finished.")

    def download(self, button: str, folder: Path) -> Path:
        """Press `button`, and save what comes of it in `folder`."""
        with self.page.expect_download() as event:
            self.press(button)
        path = folder / event.value.suggested_filename
        event.value.save_as(path)
        return path

    def labels(self, count: int) -> None:
        """Wait until there are `count` labels."""
        expect(self.hand).to_have_attribute("data-labels", str(count))

    def node(self) -> str:
        """The id of the node in hand."""
        return str(self.page.locator(".gs-card").get_attribute("data-node"))

    def type_class(self, name: str) -> None:
        """Give the node in hand the new class `name`."""
        self.page.get_by_label("New class").fill(name)
        self.page.keyboard.press("Enter")

    def map(self, script: str) -> Any:
        """Evaluate `script` with the map's Plotly element as `plot`."""
        return self.page.evaluate(f"(() => {{ const plot = {_MAP}; return {script}; }})()")

    def point(self, x: float, y: float) -> tuple[float, float]:
        """Where the place `x`, `y` of the map is on the screen."""
        self.page.locator("#map").scroll_into_view_if_needed()
        left, top = self.map("[plot.getBoundingClientRect().x, plot.getBoundingClientRect().y]")
        across, down = (
            self.map(f"plot._fullLayout.{axis}._offset + plot._fullLayout.{axis}.l2p({value})")
            for axis, value in (("xaxis", x), ("yaxis", y))
        )
        return left + across, top + down

    def click_node(self, place: int) -> None:
        """Click the node at this `place` among those drawn."""
        x, y = self.map(f"[plot.data[1].x[{place}], plot.data[1].y[{place}]]")
        self.page.mouse.move(*self.point(x, y))
        expect(self.page.locator("#map .hovertext")).to_be_visible()  # Plotly picks by that
        self.page.mouse.down()
        self.page.mouse.up()
