"""Starts servers for the browser tests by forking a process that has loaded the libraries, which saves seconds each."""

import multiprocessing
import os
import socket
import time
from contextlib import contextmanager, suppress

from neotoma_core.ui.launch import serve

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["tests.ui.preloaded"])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _serve(path, port, environment):
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(path.parent)
    serve(path, port, False)


@contextmanager
def served(path):
    """Serve a store from a process of its own, in the store's folder, and give its address."""
    port = free_port()
    process = FORKS.Process(target=_serve, args=(path, port, dict(os.environ)))
    process.start()
    try:
        while process.is_alive():
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        assert process.is_alive(), "The server did not start."
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.join()
