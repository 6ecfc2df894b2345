"""Driving the page in Chromium. The browser tests and the speed benchmark share this."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, expect, sync_playwright

from benchmarks.serving import CHROMIUM, CHROMIUM_FLAGS

PATIENCE = 120_000  # ms
_MAP = "document.querySelector('#map .js-plotly-plot')"


@contextmanager
def chromium() -> Iterator[Browser]:
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()


class Tab:
    """One person's browser tab, with storage of its own."""

    def __init__(self, browser: Browser, url: str, width: int = 1366, dark: bool = False) -> None:
        context = browser.new_context(
            viewport={"width": width, "height": 1000}, color_scheme="dark" if dark else "light"
        )
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE)
        self.faults: list[
            str
        ] = []  # script errors, dialogs that nobody expected, and requests to other hosts
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on(
            "request",
            lambda r: (
                None if r.url.startswith((url, "data:", "blob:")) else self.faults.append(r.url)
            ),
        )
        self.page.on(
            "dialog", lambda d: d.accept() if d.type == "confirm" else self.faults.append(d.message)
        )
        self.desk = self.page.locator(".gs-desk")
        self.page.goto(url)
        self.wait_for_map()

    def wait_for_map(self) -> None:
        self.page.wait_for_function(
            f"{_MAP}?.layout.uirevision === (document.querySelector('.gs-desk')?.dataset.scene ?? 0)"
        )

    def open(self, tab: str) -> None:
        self.page.get_by_role("tab", name=tab).click()

    def press(self, name: str) -> None:
        self.page.get_by_role("button", name=name).locator("visible=true").first.click()

    def choose(self, dropdown: str, option: str) -> None:
        self.page.locator(f"#{dropdown} input").click()
        self.page.get_by_role("option", name=option, exact=True).click()

    def choose_graph(self, name: str) -> None:
        self.choose("nodes-dataset", name)
        expect(self.desk).to_have_attribute("data-dataset", name)
        self.wait_for_map()

    def attach(self, name: str, **files: Path) -> None:
        for part, path in files.items():
            self.page.locator(f"#{name}-{part} input[type=file]").set_input_files(path)
            expect(self.page.locator(f"#{name}-{part} a[download]")).to_be_visible()

    def upload_graph(self, **files: Path) -> None:
        self.press("Your own graph,")
        self.attach("nodes-upload", **files)
        self.page.locator("#nodes-load").click()
        expect(self.desk).to_have_attribute("data-dataset", re.compile("upload"))
        self.wait_for_map()

    def train(self, job: str) -> None:
        self.page.locator(f"#{job}-start").click()
        expect(self.page.locator(f"#{job}-status progress")).to_be_visible()
        expect(self.page.locator(f"#{job}-status")).to_have_text("Finished.")

    def download(self, button: str, folder: Path) -> Path:
        with self.page.expect_download() as event:
            self.press(button)
        event.value.save_as(path := folder / event.value.suggested_filename)
        return path

    def labels(self, count: int) -> None:
        expect(self.desk).to_have_attribute("data-labels", str(count))

    def node(self) -> str:
        return str(self.page.locator(".gs-card").get_attribute("data-node"))

    def type_class(self, name: str) -> None:
        self.page.get_by_label("New class").fill(name)
        self.page.keyboard.press("Enter")

    def map(self, script: str) -> Any:
        """Evaluate `script` with the map's Plotly element as `plot`."""
        return self.page.evaluate(f"(() => {{ const plot = {_MAP}; return {script}; }})()")

    def point(self, x: float, y: float) -> tuple[float, float]:
        """Where a place on the map is on the screen."""
        self.page.locator("#map").scroll_into_view_if_needed()
        left, top = self.map("[plot.getBoundingClientRect().x, plot.getBoundingClientRect().y]")
        across, down = (
            self.map(
                f"plot._fullLayout.{axis}axis._offset + plot._fullLayout.{axis}axis.l2p({value})"
            )
            for axis, value in (("x", x), ("y", y))
        )
        return left + across, top + down

    def click_node(self, place: int) -> None:
        self.page.mouse.move(
            *self.point(*self.map(f"[plot.data[1].x[{place}], plot.data[1].y[{place}]]"))
        )
        self.page.wait_for_timeout(500)  # Plotly picks what it has hovered over
        self.page.mouse.down()
        self.page.mouse.up()
