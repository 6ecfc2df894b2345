import pytest

from benchmarks.browsing import Tab, chromium
from benchmarks.serving import CHROMIUM, Server
from tests.support.hub import StandInHub
from tests.support.needs import need


@pytest.fixture(scope="package")
def window():
    need(CHROMIUM, "Chromium is not on the PATH, and GRAPHSHOT_CHROMIUM is not set")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def server(window, tmp_path_factory):
    with (
        StandInHub() as hub,
        Server(
            tmp_path_factory.mktemp("browser"), HF_ENDPOINT=hub.url, HF_TOKEN="hf_owner"
        ) as running,
    ):
        running.hub = hub
        yield running


@pytest.fixture
def visit(window, server):
    tabs = []

    def arrive(**options):
        tabs.append(Tab(window, server.url, **options))
        return tabs[-1]

    yield arrive
    for tab in tabs:
        tab.page.context.close()
        assert tab.faults == []
