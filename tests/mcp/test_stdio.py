import json
import subprocess
import sys

import pytest
from mcp.types import PARSE_ERROR


@pytest.fixture
def start(memory):
    """Speak bare JSON-RPC, which can say what the SDK's client cannot."""
    command = [sys.executable, "-m", "neotoma_core", "mcp", "--db", str(memory.path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def ask(method, **params):
            print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=server.stdin)
            server.stdin.flush()
            reply = json.loads(server.stdout.readline())
            assert reply["id"] == 1
            return reply.get("result", reply)

        def greet(version):
            client = {"name": "older client", "version": "1"}
            assert (
                ask("initialize", protocolVersion=version, capabilities={}, clientInfo=client)["protocolVersion"]
                == version
            )
            print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=server.stdin)
            return ask

        yield greet
    assert server.returncode == 0


@pytest.mark.parametrize("version", ["2024-11-05", "2025-06-18"])
def test_client_of_an_older_protocol_writes_under_its_name(start, memory, version):
    ask = start(version)
    assert "store" in [tool["name"] for tool in ask("tools/list")["tools"]]
    ask("tools/call", name="store", arguments={"records": [{"entity_type": "task", "title": "Old 😀"}]})
    found = ask("tools/call", name="find", arguments={"entity_type": "task"})
    assert json.loads(found["content"][0]["text"])["items"][0]["name"] == "Old 😀"
    assert memory.changes().items[0].actor == "older client"


def test_what_json_cannot_hold_is_refused_and_the_server_goes_on(start, memory):
    ask = start("2025-06-18")

    def store(title):
        return ask("tools/call", name="store", arguments={"records": [{"entity_type": "task", "title": title}]})

    for unreadable in ("cut \ud83d", json.loads("[" * 300 + "]" * 300)):
        assert store(unreadable)["error"]["code"] == PARSE_ERROR
    refused = store(float("nan"))
    assert refused["isError"]
    assert "finite" in refused["content"][0]["text"]
    assert ask("tools/call", name="schema")["structuredContent"]["total"]
    assert memory.changes().total == 0


def test_files_in_place_of_pipes_are_served_too(memory, tmp_path):
    (tmp_path / "in").write_text('\n{"jsonrpc": "2.0", "id": 7, "method": "initialize", "params": 1}')
    command = [sys.executable, "-m", "neotoma_core", "mcp", "--db", str(memory.path)]
    with (tmp_path / "in").open() as requests, (tmp_path / "out").open("w") as answers:
        subprocess.run(command, stdin=requests, stdout=answers, check=True)
    assert json.loads((tmp_path / "out").read_text())["id"] == 7
