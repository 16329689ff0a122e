"""How soon Home appears in a browser after `neotoma ui` is up.

`python -m benchmarks.first_page STORE` measures a store of your own.
"""

import shutil
import socket
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.pages import fill
from neotoma_core import demo

RUNS = 5
LARGE = 100_000
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
STAGES = {"Home appears": ".tiles a", "all but the queue": ".stFileUploader", "the queue too": ".waiting"}

_SERVE = "from neotoma_core.cli import main; main()"
# Playwright's own waits look only every half second.
_UNTIL_SHOWN = """selector => new Promise((resolve, reject) => {
  setInterval(() => document.querySelector(selector)?.offsetHeight && resolve(), 10);
  setTimeout(() => reject(new Error(`${selector} did not appear.`)), 300000);
})"""


def _wait_for(server: "subprocess.Popen[bytes]", port: int) -> None:
    while server.poll() is None:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.01)
    raise RuntimeError("The server did not start.")


def _visit(browser: Browser, store: Path) -> list[float]:
    """Return the seconds until a new server takes connections, and from then until each stage, with an empty cache."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-c", _SERVE, "--db", str(store), "ui", "--no-browser", "--port", str(port)]
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page, started = context.new_page(), time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
            try:
                _wait_for(server, port)
                times = [(up := time.perf_counter()) - started]
                page.goto(f"http://127.0.0.1:{port}", wait_until="commit")
                for selector in STAGES.values():
                    page.evaluate(_UNTIL_SHOWN, selector)
                    times.append(time.perf_counter() - up)
                return times
            finally:
                server.terminate()


def measure(stores: dict[str, Path]) -> None:
    """Print the median times for each of some stores."""
    if (path := next(filter(None, map(shutil.which, BROWSERS)), None)) is None:
        print("Skipped: there is no Chromium on PATH.")
        return
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as browser:
        for name, store in stores.items():
            start, *stages = map(statistics.median, zip(*(_visit(browser, store) for _ in range(RUNS)), strict=True))
            after = ", ".join(f"{stage} {took:.2f} s" for stage, took in zip(STAGES, stages, strict=True))
            print(f"{name}: up in {start:.2f} s; from then, {after}")


def run(folder: Path) -> None:
    """Print the figures for the demo and for a large store."""
    demo.build(small := folder / "demo.db", datetime.now(UTC).date())
    fill(large := folder / "large.db", LARGE)
    measure({"The demo": small, f"{LARGE:,} entities": large})


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_file():
        sys.exit(__doc__)
    measure({sys.argv[1]: Path(sys.argv[1])})
