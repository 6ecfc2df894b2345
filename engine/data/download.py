"""Downloading one file with pooch, as work that reports its progress."""

from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from engine.core import limits
from engine.core.errors import InputError
from engine.training.progress import Progress, Steps

SILENT_SECONDS = 30.0  # after which a server that sends nothing is given up
_REPORT_SECONDS = 0.1
_CHUNK_BYTES = limits.MB // 16


class _Meter:
    """The progress bar that pooch fills. It stops a download that is too large, or unwanted."""

    def __init__(self, name: str) -> None:
        self.name, self.total, self.done, self.is_wanted = name, 0, 0, True

    def update(self, num_bytes: int) -> None:
        self.done += num_bytes
        limits.check_size("bytes after unpacking", self.done, self.name)
        if not self.is_wanted:
            raise InputError("it was stopped")

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass

    def progress(self) -> Progress:
        done = min(self.done, self.total) if self.total else self.done
        return Progress(f"Downloading {self.name} (kB)", done // 1000, self.total // 1000)


def download(url: str, folder: Path) -> Steps[Path]:
    """Fetch `url` into `folder`, and return the file. A failure is an `OSError` or `InputError`."""
    import pooch
    import requests

    target = folder / url.rpartition("/")[2]
    meter = _Meter(target.name)
    downloader = pooch.HTTPDownloader(
        meter, _CHUNK_BYTES, timeout=SILENT_SECONDS, headers={"Accept-Encoding": "identity"}
    )
    # pooch calls back as it goes, and a generator cannot yield from inside a call.
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(downloader, url, target, None)
        try:
            while not wait([running], _REPORT_SECONDS).done:
                yield meter.progress()
            running.result()
        except (requests.ConnectionError, requests.Timeout):
            raise InputError("the server did not answer") from None
        finally:
            meter.is_wanted = False
    yield meter.progress()
    return target
