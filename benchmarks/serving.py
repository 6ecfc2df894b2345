"""Starting the app on loopback and acting as its visitors, for tests and benchmarks."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import psutil
import requests

ROOT = Path(__file__).parent.parent
CHROMIUM = (
    os.environ.get("GRAPHSHOT_CHROMIUM")
    or shutil.which("chromium")
    or shutil.which("google-chrome")
)
CHROMIUM_FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
]
_TIMEOUT = 300  # seconds


class Server:
    """`python app.py`, with its own home folder and a free port, which it keeps over a restart."""

    def __init__(self, home: Path, **environment: str) -> None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.home, self.url = home, f"http://127.0.0.1:{port}"
        self.environment = {
            "GRAPHSHOT_HOME": str(home),
            "GRADIO_TEMP_DIR": str(home / "gradio"),
            "GRADIO_SERVER_PORT": str(port),
            **environment,
        }
        self.command, self.folder = [sys.executable, "app.py"], ROOT

    def start(self) -> float:
        """Return the seconds until the page is served."""
        began = time.perf_counter()
        self.process = subprocess.Popen(
            self.command,
            cwd=self.folder,
            env=os.environ | self.environment,
            stdout=subprocess.DEVNULL,
        )
        while self.process.poll() is None and time.perf_counter() - began < 120:
            try:
                self.config = requests.get(f"{self.url}/config", timeout=10).json()
                return time.perf_counter() - began
            except requests.RequestException:
                time.sleep(0.1)
        self.kill()
        raise RuntimeError("The app did not start.")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def processes(self) -> list[psutil.Process]:
        server = psutil.Process(self.process.pid)
        return [server, *server.children(recursive=True)]

    def __enter__(self) -> "Server":
        self.started_in = self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.kill()


class Refused(Exception):
    """The app answered with an error."""


class Visitor:
    """One browser tab, which sends the page's own actions over HTTP.

    Args:
        server: The running app.
        key: The id of a workspace to share. Without one, the visitor is new.

    Attributes:
        shown: What the page shows, by element id: a panel's HTML, or the props of a grid of plots.
        reply: The last answer's notice, download and state.
    """

    pause = 0.5  # seconds between two questions about a job, as on the page

    def __init__(self, server: Server, key: str | None = None) -> None:
        self.api, self.http = f"{server.url}/gradio_api", requests.Session()
        self.session = os.urandom(6).hex()
        self.endpoints = {each["api_name"]: each for each in server.config["dependencies"]}
        components = server.config["components"]
        self.names = {each["id"]: each["props"].get("elem_id") for each in components}
        self._begin(key or self._post(self.endpoints["identify"], [None], None)["data"][0])

    def _begin(self, key: str) -> None:
        self.key = key
        self.states: dict[str, str] = {}
        self.shown: dict[str, Any] = {}
        self.reply: dict[str, Any] = {}

    def send(self, tab: str, act: str, *files: Any, **values: Any) -> dict[str, Any]:
        """Send an action, and return all that is then shown. A problem raises `Refused`.

        Args:
            tab: "nodes", "graphs", "compare" or "models".
            act: The action's name.
            files: What `upload` gave, or `None`, for each of the action's upload boxes.
            values: The control's `data-*`, and `fields`, `confirmed` or another `dataset`.
        """
        if tab not in self.states and act != "open":
            self.send(tab, "open")
        state = self.states.get(tab, "{}")
        message = {"act": act, "state": state, "dataset": json.loads(state).get("dataset")}
        answer = self._exchange(tab, message | values, files)
        self.reply = answer.pop("reply")
        self.states[tab] = self.reply.get("state", state)
        for name, value in answer.items():
            self.shown[name] = value if isinstance(value, str) else self.shown.get(name, {}) | value
        if self.reply["problem"]:
            raise Refused(self.reply["problem"])
        return self.shown

    def dataset(self, tab: str = "nodes") -> str:
        """The key of the dataset that `tab` shows."""
        return json.loads(self.states[tab])["dataset"]

    def choose(self, dataset: str, tab: str = "nodes") -> dict[str, Any]:
        """Open `dataset` in `tab`."""
        return self.send(tab, "choose", fields={"dataset": dataset})

    def act(self, dataset: str, act: str, **values: Any) -> dict[str, Any]:
        """Send `act` with `values` from a labelling panel that was drawn for `dataset`."""
        return self.send("nodes", act, dataset=dataset, **values)

    def load(self, *paths: Path | None, tab: str = "nodes") -> str:
        """Load the `paths` of a source, a node table and labels in `tab`. Return the new key."""
        files = [path and self.upload(path) for path in [*paths, None, None][:3]]
        self.send(tab, "load", *files, fields={"weights": "on"})
        return self.dataset(tab)

    def start(self, tab: str, **fields: str) -> dict[str, Any]:
        """Press Train or Run in `tab`, with these `fields` changed."""
        defaults = {"recipe": "default", "seed": "0", "changes": "", "imbalance": "own"}
        return self.send(tab, "train", fields=defaults | fields)

    def is_running(self, tab: str) -> bool:
        """Ask whether the job of `tab` is still waiting or at work."""
        return 'data-running="true"' in self.send(tab, "tick")[f"{tab}-status"]

    def wait(self, tab: str, until: str | None = None) -> dict[str, Any]:
        """Ask as the page does, until the job of `tab` ends or its strip holds the text `until`."""
        while self.is_running(tab) and not (until and until in self.shown[f"{tab}-status"]):
            time.sleep(self.pause)
        return self.shown

    def train(self, tab: str, **fields: str) -> dict[str, Any]:
        """`start` with `fields` in `tab`, then `wait`."""
        self.start(tab, **fields)
        return self.wait(tab)

    def upload(self, path: Path) -> Any:
        """Send the file `path`, and return what an upload box then holds."""
        with path.open("rb") as file:
            sent = {"files": (path.name, file)}
            answer = self.http.post(f"{self.api}/upload", files=sent, timeout=_TIMEOUT)
        if not answer.ok:
            raise Refused(answer.text)
        meta = {"_type": "gradio.FileData"}
        return {"path": answer.json()[0], "orig_name": path.name, "meta": meta}

    def _exchange(self, tab: str, message: dict[str, Any], files: tuple) -> dict[str, Any]:
        endpoint = self.endpoints.get(f"{tab}_{message['act']}") or self.endpoints[f"{tab}_act"]
        answer = self._post(endpoint, [self.key, *files], message)
        if "event_id" in answer:
            answer = self._outcome(answer["event_id"])
        shown: dict[str, Any] = {}
        for component, value in zip(endpoint["outputs"], answer["data"]):
            if isinstance(value, str):
                shown[self.names[component]] = value
            elif value.get("props", {}).keys() - {"__type__"}:
                shown[self.names[component]] = value["props"]
        shown["reply"] = shown.pop(f"{tab}-channel")["reply"]
        return shown

    def _post(self, endpoint: dict[str, Any], data: list[Any], event: Any) -> dict[str, Any]:
        body = {"data": data, "event_data": event}
        body |= {"fn_index": endpoint["id"], "session_hash": self.session}
        route = "queue/join" if endpoint["queue"] else "run/predict"
        answer = self.http.post(f"{self.api}/{route}", json=body, timeout=_TIMEOUT)
        if not answer.ok:
            raise Refused(answer.text)
        return answer.json()

    def _outcome(self, event_id: str) -> dict[str, Any]:
        """The last message of a queued event, which holds its whole output."""
        query = {"session_hash": self.session}
        with self.http.get(
            f"{self.api}/queue/data", params=query, stream=True, timeout=_TIMEOUT
        ) as answer:
            for line in answer.iter_lines(chunk_size=2**20):
                message = json.loads(line[5:]) if line.startswith(b"data:") else {}
                if message.get("event_id") == event_id and message["msg"] == "process_completed":
                    if not message["success"]:
                        raise Refused(str(message["output"]))
                    return message["output"]
        raise Refused("The server closed the stream before it answered.")
