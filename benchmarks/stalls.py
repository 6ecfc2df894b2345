"""The load test's cases in which some visitors wait for long, and the others must not."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gradio_client import Client, handle_file
from gradio_client.client import Job

from benchmarks.serving import Refused, Server, Visitor
from benchmarks.tables import Row

PULLS = 3
_TRAINING_CALLS = 2
_PATIENCE = 120  # seconds after which a call counts as held up
_EDGES = "source,target\na,b\nb,c\na,c\nx,y\ny,z\nx,z\n"
_GRAPHS = "graph_id,source,target,class\n1,a,b,pair\n2,a,b,path\n2,b,c,path\n3,x,y,\n3,y,z,\n"


def api_calls_wait_for_training(server: Server, folder: Path) -> Row:
    """Time a call to the API while two others are queued behind an endless job.

    Args:
        server: The running app.
        folder: A place for the files to upload.
    """
    edges, graphs = folder / "edges.csv", folder / "graphs.csv"
    edges.write_text(_EDGES)
    graphs.write_text(_GRAPHS)
    trainer = Visitor(server)
    trainer.start("nodes", changes="steps: 100000")
    try:
        client = Client(server.url, verbose=False)
        waiting = [
            client.submit(handle_file(graphs), api_name="/classify_graphs")
            for _ in range(_TRAINING_CALLS)
        ]
        _wait_for_queue(server, waiting)
        began = time.perf_counter()
        client.submit(handle_file(edges), count=2, api_name="/suggest_nodes").result(_PATIENCE)
        seconds = time.perf_counter() - began
        if any(call.done() for call in waiting):
            raise RuntimeError("A call did not wait for training.")
    finally:
        trainer.send("nodes", "stop")
    for call in waiting:
        call.result(_PATIENCE)
    return {
        "while": f"{_TRAINING_CALLS} API calls wait for training",
        "another visitor": "calls /suggest_nodes",
        "ms": 1000 * seconds,
    }


def pulls_hang(
    server: Server, folder: Path, reached_hub: Callable[[], object], then: Callable[[], object]
) -> Row:
    """Time an upload while three pulls wait for a Hub that never answers. They must all fail.

    Args:
        server: The running app, whose `HF_ENDPOINT` is that Hub.
        folder: A place for the file to upload.
        reached_hub: Returns once the pulls have reached the Hub.
        then: Called after the upload. Unless it closes the Hub, the pulls must time out.
    """
    edges = folder / "edges.csv"
    edges.write_text(_EDGES)
    visitor = Visitor(server)
    visitor.send("nodes", "open")
    with ThreadPoolExecutor(PULLS) as pool:
        pulls = [
            pool.submit(Visitor(server).send, "models", "pull", fields={"repository": "a/silent"})
            for _ in range(PULLS)
        ]
        reached_hub()
        began = time.perf_counter()
        visitor.load(edges)
        seconds = time.perf_counter() - began
        if any(pull.done() for pull in pulls):
            raise RuntimeError("The upload opened only after a pull had ended.")
        then()
        if not all(isinstance(pull.exception(_PATIENCE), Refused) for pull in pulls):
            raise RuntimeError("A pull from a silent Hub did not end in a message.")
    return {
        "while": f"{PULLS} pulls hang",
        "another visitor": "opens an upload",
        "ms": 1000 * seconds,
    }


def _wait_for_queue(server: Server, calls: list[Job]) -> None:
    """Join the queue and leave it again, until the `calls` and one more job are ahead."""
    visitor = Visitor(server)
    deadline = time.perf_counter() + _PATIENCE
    while time.perf_counter() < deadline:
        status = visitor.start("nodes")["nodes-status"]
        visitor.send("nodes", "stop")
        if f"you are number {1 + len(calls)}" in status:
            return
        for call in calls:
            if call.done():
                raise RuntimeError("A call ended without waiting.") from call.exception()
        time.sleep(visitor.pause)
    raise RuntimeError("The calls did not reach the queue.")
