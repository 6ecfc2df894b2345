"""Starting the app on loopback and acting as its visitors. The browser tests and the benchmarks share this."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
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
    """Calls the page's own handlers over HTTP, as a browser does."""

    def __init__(self, server: Server, key: str | None = None) -> None:
        self.api, self.http, self.session = (
            f"{server.url}/gradio_api",
            requests.Session(),
            os.urandom(6).hex(),
        )
        self.handlers = {each["api_name"]: each for each in server.config["dependencies"]}
        self.names = {
            each["id"]: each["props"].get("elem_id") for each in server.config["components"]
        }
        self.key, self.scene = key, None
        self.key = key or self._post("identify", [None], None)["data"][0]

    def _post(self, name: str, data: list[Any], event: Any) -> dict[str, Any]:
        handler = self.handlers[name]
        body = {
            "data": data,
            "event_data": event,
            "fn_index": handler["id"],
            "session_hash": self.session,
        }
        answer = self.http.post(
            f"{self.api}/{'queue/join' if handler['queue'] else 'run/predict'}",
            json=body,
            timeout=300,
        )
        if not answer.ok:
            raise Refused(answer.text)
        return answer.json()

    def stream(self, name: str, *values: Any, event: Any = None) -> Iterator[dict[str, Any]]:
        """A handler's raw messages, the last of which holds its whole output."""
        first = self._post(name, [self.key, *values], event)
        if "event_id" not in first:
            yield first
            return
        with self.http.get(
            f"{self.api}/queue/data",
            params={"session_hash": self.session},
            stream=True,
            timeout=300,
        ) as answer:
            for line in answer.iter_lines(chunk_size=2**20):
                message = json.loads(line[5:]) if line.startswith(b"data:") else {}
                if message.get("event_id") == first["event_id"] and "output" in message:
                    if not message["success"]:
                        raise Refused(str(message["output"]))
                    yield message["output"]
                    if message["msg"] == "process_completed":
                        return

    def call(self, name: str, *values: Any, event: Any = None) -> dict[str, Any]:
        """What a handler finally shows, by the components' element ids."""
        *_, last = self.stream(name, *values, event=event)
        shown = {
            self.names[component]: value
            for component, value in zip(self.handlers[name]["outputs"], last["data"])
        }
        if "paint" in shown.get("map", {}):
            self.scene = shown["map"]["props"]["paint"]["scene"]
        return shown

    def act(self, dataset: str, act: str, **values: Any) -> dict[str, Any]:
        return self.call(
            "nodes_act", event={"dataset": dataset, "scene": self.scene, "act": act, **values}
        )

    def upload(self, path: Path) -> dict[str, Any]:
        with path.open("rb") as file:
            answer = self.http.post(
                f"{self.api}/upload", files={"files": (path.name, file)}, timeout=300
            )
        if not answer.ok:
            raise Refused(answer.text)
        return {
            "path": answer.json()[0],
            "orig_name": path.name,
            "meta": {"_type": "gradio.FileData"},
        }
