import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from mcp.types import PARSE_ERROR


@pytest.fixture
def start(memory):
    """Speak bare JSON-RPC, which can say what the SDK's client cannot."""
    command = [sys.executable, "-m", "neotoma_core", "mcp", "--db", str(memory.path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)

        def ask(method, **params):
            send(id=1, method=method, params=params)
            reply = json.loads(server.stdout.readline())
            assert reply["id"] == 1
            return reply.get("result", reply)

        def greet(version, name="older client"):
            client = {"name": name, "version": "1"}
            assert (
                ask("initialize", protocolVersion=version, capabilities={}, clientInfo=client)["protocolVersion"]
                == version
            )
            print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=server.stdin)
            return ask

        greet.send, greet.pid = send, server.pid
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


def test_requests_and_replies_that_overflow_a_pipe_arrive_whole(memory):
    def call(number, name, **arguments):
        return {"id": number, "method": "tools/call", "params": {"name": name, "arguments": arguments}}

    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "slow", "version": "1"}}
    text = "é😀 " * 50_000
    messages = [
        {"id": 0, "method": "initialize", "params": client},
        {"method": "notifications/initialized"},
        *({"id": number, "method": "tools/list"} for number in range(1, 30)),
        call(30, "store", records=[{"entity_type": "note", "title": "Long", "text": text}]),
    ]
    command = [sys.executable, "-m", "neotoma_core", "mcp", "--db", str(memory.path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as server:
        for message in messages:  # Nothing is read until all is sent.
            print(json.dumps({"jsonrpc": "2.0"} | message, ensure_ascii=False), file=server.stdin, flush=True)
        assert sorted(json.loads(server.stdout.readline())["id"] for _ in range(31)) == list(range(31))
    assert memory.get("Long").fields["text"].strip() == text.strip()


def test_files_in_place_of_pipes_are_served_too(memory, tmp_path):
    (tmp_path / "in").write_text('\n{"jsonrpc": "2.0", "id": 7, "method": "initialize", "params": 1}')
    command = [sys.executable, "-m", "neotoma_core", "mcp", "--db", str(memory.path)]
    with (tmp_path / "in").open() as requests, (tmp_path / "out").open("w") as answers:
        subprocess.run(command, stdin=requests, stdout=answers, check=True)
    assert json.loads((tmp_path / "out").read_text())["id"] == 7


def test_write_that_is_cancelled_while_it_waits_is_not_committed(start, memory):
    ask = start("2025-06-18")
    task = {"entity_type": "task", "title": "Withdrawn"}
    ask("tools/call", name="store", arguments={"records": [task | {"title": "Before"}]})
    with closing(sqlite3.connect(memory.path, isolation_level=None)) as other:
        other.execute("begin immediate")
        start.send(id=2, method="tools/call", params={"name": "store", "arguments": {"records": [task]}})
        time.sleep(0.3)
        start.send(method="notifications/cancelled", params={"requestId": 2})
        ask("ping")
        ask("ping")
    ask("tools/call", name="store", arguments={"records": [task | {"title": "After"}]})
    assert {one.name for one in memory.find("task").items} == {"Before", "After"}
    if sys.platform == "linux":  # What keeps numpy from deadlocking on Windows: nothing reads standard input itself.
        assert Path(f"/proc/{start.pid}/fd/0").readlink() == Path("/dev/null")


def test_vs_code_gets_every_item_in_pages_that_it_does_not_move_to_a_file(start, memory):
    lengths = [9_000, *[1_000] * 15]
    memory.store([{"entity_type": "note", "title": f"N{n:02}", "text": "x" * size} for n, size in enumerate(lengths)])
    ask, offset, pages = start("2025-06-18", "Visual Studio Code"), 0, []
    while offset is not None:
        arguments = {"entity_type": "note", "sort": "title", "offset": offset}
        pages.append(ask("tools/call", name="find", arguments=arguments)["structuredContent"])
        offset = pages[-1].get("next_offset")
    assert [len(one["fields"]["text"]) for page in pages for one in page["items"]] == lengths
    assert [len(json.dumps(page)) > 8_000 for page in pages] == [True, False, False, False]
