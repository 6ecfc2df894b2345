"""A browser tab without a browser or a server."""

import html
import re

from app.state import store
from app.tabs.compare.tab import CompareTab
from app.tabs.models.tab import ModelsTab
from app.tabs.nodes.tab import NodesTab
from app.tabs.rare.tab import RareTab
from benchmarks.serving import Visitor

TABS = {tab.name: tab for tab in (NodesTab(), RareTab(), CompareTab(), ModelsTab())}


class LocalVisitor(Visitor):
    """Calls the tabs directly. With another's `key`, it is a second tab of that person."""

    pause = 0.05

    def __init__(self, downloads, key=None):
        self._begin(key or store.new_id())
        self.downloads, self.token = downloads, None

    @property
    def workspace(self):
        return store.get(self.key)

    @property
    def labels(self):
        return self.workspace.labels(self.workspace.dataset(self.dataset())).labels

    @property
    def notice(self):
        return plain(self.reply["notice"])

    @property
    def node(self):
        return html.unescape(re.search(r'data-node="(.*?)"', self.shown["hand"])[1])

    def text(self, panel):
        return plain(self.shown[panel])

    def figures(self, plots):
        return self.shown[plots]["figures"]

    def label(self, name):
        """Press a class's button as it was drawn."""
        row = re.search(r'data-act="add" data-row="(\w+)"', self.shown["hand"])[1]
        return self.send("nodes", "label", name=name, row=row)

    def upload(self, path):
        return str(path)

    def _exchange(self, tab, message, files):
        shown = {}
        for update in TABS[tab].respond(self.key, message, files, self.token):
            for name, value in update.items():
                shown[name] = value if isinstance(value, str) else shown.get(name, {}) | value
            file = update.get("reply", {}).get("download")
            if file:
                self.file = self.downloads / file.name
                self.file.write_bytes(file.read_bytes())
        return shown


def plain(markup):
    """The words of some HTML."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def chosen(markup, field):
    """The value that a list shows."""
    options = re.search(rf'<select data-field="{field}".*?</select>', markup, re.DOTALL)[0]
    return re.search(r'value="([^"]*)" selected', options)[1]
