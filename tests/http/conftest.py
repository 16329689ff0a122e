import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import httpx2
import pytest

from neotoma_core import Memory


@contextmanager
def serving(path):
    """Run `neotoma serve` on a free port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "neotoma_core", "serve", "--db", str(path), "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert f"http://127.0.0.1:{port}" in process.stderr.readline()
            yield SimpleNamespace(process=process, port=port, url=f"http://127.0.0.1:{port}", path=path)
        finally:
            process.kill()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server for all these tests, since starting one takes a second or two."""
    with Memory(tmp_path_factory.mktemp("http") / "memory.db") as owner, serving(owner.path) as running:
        running.owner = owner
        yield running


@pytest.fixture
def client_of(server):
    """Make a token, and give a client that sends it."""

    def made(name, **permissions):
        headers = {"Authorization": f"Bearer {server.owner.tokens.add(name, **permissions).token}"}
        # Plain HTTP needs no certificates, and loading them is slow.
        client = httpx2.Client(base_url=server.url, headers=headers, trust_env=False, verify=False, timeout=20)
        return stack.enter_context(client)

    with ExitStack() as stack:
        yield made
