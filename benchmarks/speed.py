"""Time everything, or the parts named, on an idle machine: `python -m benchmarks.speed`."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

PARTS = ("training", "python", "large", "command-line", "browser", "load")
_SIZES = {
    "python": ["nodes 17000 120000", "nodes 170000 1200000", "graphs 1000", "letters"],
    "large": ["nodes 1000000 10000000", "graphs 10000"],
}


def module(name: str, arguments: str = "") -> None:
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments.split()], check=True)


def main(parts: list[str]) -> None:
    for part in parts:
        if part in ("training", "load"):
            module(part)
        for size in _SIZES.get(part, []):
            module("scale", size)
    if {"command-line", "browser"} & set(parts):
        from benchmarks import interfaces  # the only parts that need Playwright and Gradio

        with tempfile.TemporaryDirectory() as scratch:
            folders = interfaces.prepare(
                Path(scratch), {"small": (3_000, 15_000, 60), "large": (170_000, 1_200_000, 300)}
            )
            if "command-line" in parts:
                interfaces.command_line(folders)
            if "browser" in parts:
                interfaces.browser(Path(scratch, "home"), folders)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    main(parser.parse_args().only)
