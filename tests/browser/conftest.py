import pytest

from benchmarks.browsing import Tab, chromium, new_person
from benchmarks.serving import CHROMIUM, Server
from tests.support.hub import StandInHub
from tests.support.needs import need


@pytest.fixture(scope="package")
def window():
    need(CHROMIUM, "Chromium is not on the PATH, and GRAPHSHOT_CHROMIUM is not set")
    # The emulated GPU then draws only the map, and not the whole page too, which spares the cores.
    with chromium(flags=["--disable-gpu-compositing"]) as browser:
        yield browser


@pytest.fixture(scope="package")
def server(window, tmp_path_factory):
    home = tmp_path_factory.mktemp("browser")
    (home / "workspaces" / ".partial-left").mkdir(parents=True)
    with StandInHub() as hub, Server(home, HF_ENDPOINT=hub.url, HF_TOKEN="hf_owner") as running:
        running.hub = hub
        yield running


@pytest.fixture
def visit(window, server):
    """Opens a browser tab: a new person's, or one `beside` another."""
    tabs = []

    def arrive(beside=None, **options):
        person = beside.page.context if beside else new_person(window, **options)
        tabs.append(Tab(person, server.url))
        return tabs[-1]

    yield arrive
    for tab in tabs:
        tab.page.context.close()
    assert [fault for tab in tabs for fault in tab.faults] == []
