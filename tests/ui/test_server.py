import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection
from typing import NamedTuple

import pytest

from neotoma_core import NeotomaError
from neotoma_core.ui import launch
from tests.ui.serving import free_port

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
SERVE = """
import pathlib, sys
from neotoma_core.ui.launch import serve
sys.exit(serve(pathlib.Path(sys.argv[1]), int(sys.argv[2]), False))
"""


class Server(NamedTuple):
    process: subprocess.Popen
    port: int
    url: str
    greeting: str


@pytest.fixture
def server(tmp_path):
    """Serve the test's store from a fresh process, in a folder that is not the checkout."""
    port = free_port()
    command = [sys.executable, "-c", SERVE, str(tmp_path / "memory.db"), str(port)]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            greeting = "".join(process.stdout.readline() for _ in range(3))
            assert "Ctrl-C" in greeting, "The server did not start."
            yield Server(process, port, f"http://127.0.0.1:{port}", greeting)
        finally:
            process.kill()


def ask(server, path, **headers):
    connection = HTTPConnection("127.0.0.1", server.port, timeout=60)
    try:
        connection.request("GET", path, headers=headers)
        return connection.getresponse()
    finally:
        connection.close()


def test_only_the_servers_own_host_and_origin_are_answered(server):
    own = ask(server, "/", Origin=server.url)
    assert own.status == 200
    assert "default-src 'self'" in own.headers["content-security-policy"]
    assert ask(server, "/media/download.bin").headers["x-content-type-options"] == "nosniff"
    assert ask(server, "/", Host=f"localhost:{server.port}").status == 200
    for host in ("other.example", f"other.example:{server.port}", "localhost.other.example", "127.0.0.1@other.example"):
        assert ask(server, "/", Host=host).status == 403
    origins = ("http://other.example", "null", f"http://127.0.0.1:{server.port + 1}", "http://localhost")
    for origin in origins:
        assert ask(server, "/_stcore/health", Origin=origin).status == 403

    # Only now that the guard has shown itself: without it, a foreign Origin here makes Streamlit call the internet.
    assert ask(server, "/_stcore/stream", Origin=server.url, **UPGRADE).status == 101
    assert ask(server, "/_stcore/stream", Host="other.example", **UPGRADE).status == 403
    for origin in origins:
        assert ask(server, "/_stcore/stream", Origin=origin, **UPGRADE).status == 403


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals to one process.")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_the_server_says_where_it_is_and_ends_cleanly(server, tmp_path, ending):
    assert server.url in server.greeting
    assert str(tmp_path / "memory.db") in server.greeting
    assert ask(server, "/_stcore/health").status == 200
    server.process.send_signal(ending)
    assert server.process.wait(60) == 0
    socket.create_server(("127.0.0.1", server.port)).close()


def test_a_busy_port_is_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(NeotomaError, match="is in use"):
        launch.serve(tmp_path / "memory.db", taken.getsockname()[1], False)


def test_a_number_that_is_no_port_is_refused(tmp_path):
    with pytest.raises(NeotomaError, match="is not a port"):
        launch.serve(tmp_path / "memory.db", 70_000, False)


def test_importing_the_launcher_does_not_load_streamlit():
    code = "import sys, neotoma_core.ui.launch; sys.exit('streamlit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
