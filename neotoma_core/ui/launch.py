"""Serves the pages on loopback."""

import gc
import os
import signal
import socket
import sys
import threading
import webbrowser
from contextlib import nullcontext, suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from neotoma_core.errors import NeotomaError
from neotoma_core.paths import ROOT

ADDRESS = "127.0.0.1"
PORTS = range(8501, 8601)
_KEEP_IT = "The pages are locked, and open only by that link. Keep it to yourself.\n"

# Flags beat every config file, so a Streamlit setup that the owner keeps for other apps cannot open this one up.
SETTINGS = (
    f"server.address={ADDRESS}",
    f"server.allowedHosts={ADDRESS}",
    "server.allowedHosts=localhost",
    "server.baseUrlPath=",
    "server.headless=true",
    "server.enableAgentApi=false",
    "server.enableCORS=true",
    "server.enableXsrfProtection=true",
    "server.enableStaticServing=false",
    "server.fileWatcherType=none",
    "browser.gatherUsageStats=false",
    # A flag cannot give an empty list, so this names an origin that cannot exist.
    "client.allowedOrigins=https://none.invalid",
    "client.showErrorLinks=false",
    "client.toolbarMode=minimal",
    "global.developmentMode=false",
    "logger.hideWelcomeMessage=true",
    "logger.level=warning",
    "runner.magicEnabled=false",
    # One run at a time, so that a second click cannot race the write that the first began.
    "runner.fastReruns=false",
    # A full collection after every click takes longer than most pages do. Python's own goes on.
    "runner.postScriptGC=false",
    "theme.baseFontSize=15",
    "theme.light.primaryColor=#17756b",
    "theme.light.backgroundColor=#fdfcfa",
    "theme.light.secondaryBackgroundColor=#f1efea",
    "theme.light.textColor=#24292b",
    "theme.dark.primaryColor=#1f8a7e",
    "theme.dark.backgroundColor=#15191a",
    "theme.dark.secondaryBackgroundColor=#23292b",
    "theme.dark.textColor=#e6e8e6",
)


def serve(path: Path, port: int | None, open_browser: bool, *, lock: bool = False) -> int:
    """Serve a store's pages until Ctrl-C or SIGTERM, and return the exit status. With `lock`, they need a link."""
    port, path = _usable(port), path.absolute()
    os.environ["NEOTOMA_DB"] = str(path)
    stopped = threading.Event()
    handlers = {number: signal.signal(number, _stop) for number in (signal.SIGINT, signal.SIGTERM)}
    # A page gives up Python's lock at each row that it reads, and would wait 5 ms for a busy job to hand it back.
    sys.setswitchinterval(0.0001)
    try:
        # Streamlit runs in this process, so nothing can outlive it. It loads slowly, so only now.
        _load()
        from streamlit.web import cli

        from neotoma_core.importers import MAX_BYTES
        from neotoma_core.ui.lock import locked

        url = f"http://{ADDRESS}:{port}"
        with locked(url) if lock else nullcontext((url, url)) as (link, way_in):
            greeting = f"Neotoma is at {link}\n{_KEEP_IT * lock}Store: {path}\nPress Ctrl-C to stop."
            announced = (port, greeting, way_in if open_browser else None, stopped)
            threading.Thread(target=_announce, args=announced, daemon=True).start()
            threading.Thread(target=_keep_backups, args=(path, stopped)).start()
            upload = f"server.maxUploadSize={MAX_BYTES // 1_000_000}"
            flags = [f"--{setting}" for setting in (*SETTINGS, upload, f"server.port={port}")]
            cli.main(["run", str(ROOT / "app.py"), *flags], prog_name="streamlit")
    except SystemExit as ending:
        return 1 if ending.code else 0
    finally:
        stopped.set()
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return 0


def _keep_backups(path: Path, stopped: threading.Event) -> None:
    """Make each day's backup for as long as the pages are served, and warn of a store in a synced folder."""
    from neotoma_core import demo
    from neotoma_core.api.backups import synced_warning
    from neotoma_core.api.backups.background import backing_up

    if path != demo.demo_path():
        if warning := synced_warning(path):
            print(f"Warning: {warning}", file=sys.stderr, flush=True)
        with backing_up(path):
            stopped.wait()


def _load() -> None:
    """Load the server before its port opens, so that it answers as soon as its address is given."""
    gc.disable()  # Modules make many objects and no garbage.
    try:
        for name in ("streamlit.web.cli", "uvicorn", "neotoma_core.ui.shell", "neotoma_core.ui.importing"):
            import_module(name)
    finally:
        gc.freeze()
        gc.enable()
    # Streamlit would read the metadata of every installed package, for components that the pages do not use.
    with suppress(ImportError):
        vars(import_module("streamlit.components.v2.manifest_scanner")).update(scan_component_manifests=list)


def _stop(*_: object) -> NoReturn:
    # The server takes the signal first, closes its connections, and then passes it on to here.
    sys.exit(0)


def _usable(port: int | None) -> int:
    if port is None:
        if free := next(filter(_is_free, PORTS), None):
            return free
        raise NeotomaError(f"Ports {PORTS[0]} to {PORTS[-1]} are all in use. Choose another with --port.")
    if not 0 < port < 2**16:
        raise NeotomaError(f"{port} is not a port. Choose one from 1024 to 65535, or leave --port out.")
    if not _is_free(port):
        raise NeotomaError(f"Port {port} is in use or reserved. Choose another with --port, or leave it out.")
    return port


def _is_free(port: int) -> bool:
    try:
        socket.create_server((ADDRESS, port)).close()
    except OSError:
        return False
    return True


def _announce(port: int, greeting: str, to_open: str | None, stopped: threading.Event) -> None:
    """Print a greeting, and open any address in the browser, once the server answers."""
    while not stopped.wait(0.1):
        try:
            socket.create_connection((ADDRESS, port), timeout=1).close()
        except OSError:
            continue
        print(greeting, flush=True)
        if to_open:
            webbrowser.open(to_open)
        return
