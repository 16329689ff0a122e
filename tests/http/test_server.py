import json
import signal
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import anyio
import httpx2
import jsonschema
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Implementation

from neotoma_core.cli import main
from neotoma_core.http.bodies import MAX_BYTES
from tests.http.conftest import serving
from tests.test_docs import examples

JSON = {"Content-Type": "application/json"}
MCP = JSON | {"Accept": "application/json, text/event-stream"}


def task(title, **more):
    return {"records": [{"entity_type": "task", "title": title}], **more}


def outcome(response):
    assert response.json().keys() == {"code", "message", "details"}
    return response.status_code, response.json()["code"]


@contextmanager
def write_lock(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("begin immediate")
        yield


def sent(server, token, path, body, length=None):
    """Send a request without waiting for its answer, and return the open connection."""
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=20)
    head = {"Host": "127.0.0.1", "Authorization": token, "Content-Length": length or len(body), **MCP}
    lines = "".join(f"{name}: {value}\r\n" for name, value in head.items())
    connection.sendall(f"POST {path} HTTP/1.1\r\n{lines}\r\n{body}".encode())
    return connection


def test_every_tool_answers_as_its_openapi_operation_says(server, client_of):
    client = client_of("n8n")
    paths = client.get("/api/v1/openapi.json").json()["paths"]
    people = [{"entity_type": "contact", "name": name, "shoe": 40} for name in ("Ana Ruiz", "Ben Okoro")]
    ana = {"entity_id": "Ana Ruiz"}
    calls = {
        "store": {"records": people},
        "link": {"from_id": "Ana Ruiz", "relation": "knows", "to_id": "Ben Okoro"},
        "correct": ana | {"field": "role", "value": "Tiler"},
        "suggest": {"kind": "field", "entity_type": "contact", "field": "shoe", "name": "shoe_size"},
        "recall": {"question": "Who is Ana Ruiz?"},
        "find": {"entity_type": "contact", "where": ["role=Tiler"]},
        "search": {"query": "tiler"},
        "why": ana | {"field": "role"},
        **dict.fromkeys(("get", "timeline", "related"), ana),
        **{name: {} for name in ("brief", "schema", "review")},
        "delete": {"entity_id": "Ben Okoro"},
    }
    assert {path["post"]["operationId"] for path in paths.values()} == calls.keys()
    for name, arguments in calls.items():
        operation, response = paths[f"/api/v1/{name}"]["post"], client.post(f"/api/v1/{name}", json=arguments)
        assert response.status_code == 200, response.text
        for given, part in ((arguments, operation["requestBody"]), (response.json(), operation["responses"]["200"])):
            jsonschema.validate(given, part["content"]["application/json"]["schema"])
    assert server.owner.why("Ana Ruiz", "role").observations[0].actor == "n8n"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_mcp_client_acts_as_its_tokens_agent_until_that_is_revoked(server, client_of, mode):
    headers = client_of(f"chat-{mode}").headers

    async def session():
        async with httpx2.AsyncClient(headers=headers, trust_env=False, verify=False) as http:
            transport = streamable_http_client(f"{server.url}/mcp", http_client=http)
            async with Client(transport, mode=mode, client_info=Implementation(name="owner", version="1")) as client:
                assert "recall" in [tool.name for tool in (await client.list_tools()).tools]
                assert "Tidy my" in (await client.get_prompt("tidy_my_memory")).messages[0].content.text
                assert not (await client.call_tool("store", task(f"Grout {mode}"))).is_error
                assert (await client.call_tool("get", {"entity_id": "Nobody"})).structured_content[
                    "code"
                ] == "no_entity"
                server.owner.tokens.revoke(f"chat-{mode}")
                with pytest.raises(MCPError):
                    await client.call_tool("store", task("Afterrevoking"))

    anyio.run(session)
    assert server.owner.why(f"Grout {mode}", "title").observations[0].actor == f"chat-{mode}"
    assert not server.owner.search("Afterrevoking").total


@pytest.mark.parametrize("route", ["POST /api/v1/schema", "POST /mcp", "GET /api/v1/openapi.json", "GET /"])
def test_every_route_needs_a_token_in_its_header_and_a_request_from_this_computer(server, client_of, route):
    client, (method, path) = client_of("guarded"), route.split()
    for foreign in ({"Host": "site.invalid"}, {"Origin": "http://site.invalid"}, {"Origin": "http://127.0.0.1:1"}):
        assert outcome(client.request(method, path, headers=foreign)) == (403, "foreign_origin")
    secret = client.headers.pop("Authorization").split()[1]
    response = client.request(method, path, params={"token": secret, "access_token": secret})
    assert (outcome(response), response.headers["WWW-Authenticate"]) == ((401, "token_missing"), "Bearer")
    wrong = {"Authorization": f"Bearer {secret}x"}
    assert outcome(client.request(method, path, headers=wrong)) == (401, "token_unknown")


def test_a_token_follows_its_agents_access(server, client_of):
    server.owner.store({"entity_type": "note", "title": "Diary", "text": "Private thoughts."})
    client = client_of("careful", access="read", hidden_types=["note"])
    assert outcome(client.post("/api/v1/store", json=task("Hold me"))) == (403, "read_only")
    assert outcome(client.post("/api/v1/find", json={"entity_type": "note"})) == (403, "hidden_type")
    assert client.post("/api/v1/search", json={"query": "private"}).json()["total"] == 0
    server.owner.agents.set("careful", access="review")
    assert client.post("/api/v1/store", json=task("Hold me")).json()["held"] is True
    assert not server.owner.find("task", ["title=Hold me"]).total


def test_a_refusal_has_the_status_of_its_kind_with_its_details(server, client_of):
    client = client_of("refused")
    server.owner.store([{"entity_type": kind, "name": "Twin"} for kind in ("company", "project")])
    client.post("/api/v1/store", json=task("Once", idempotency_key="k"))
    for path, arguments, expected in [
        ("get", {"entity": "Twin"}, (400, "bad_argument")),
        ("schema?entity_type=task", {}, (400, "bad_argument")),
        ("get", {"entity_id": "Nobody"}, (404, "no_entity")),
        ("erase", {}, (404, "no_tool")),
        ("get/more", {}, (404, "no_route")),
        ("store", task("Twice", idempotency_key="k"), (409, "key_reused")),
        ("get", {"entity_id": "Twin"}, (409, "ambiguous_name")),
    ]:
        assert outcome(response := client.post(f"/api/v1/{path}", json=arguments)) == expected
    assert len(response.json()["details"]["choices"]) == 2
    assert outcome(client.get("/api/v1/schema")) == (405, "wrong_method")


@pytest.mark.parametrize("path", ["/api/v1/store", "/mcp"])
def test_a_bad_body_is_refused_and_stores_nothing(server, client_of, path):
    client, before = client_of("sloppy"), server.owner.changes().total
    record = b'{"records": [{"entity_type": "task", "title": "Bad", "x": %s}]}'
    values = (b"NaN", b'"\\ud800"', b'"\xff"', b"[" * 200 + b"]" * 200, b"[" * 100_000, b'1, "x": 2')
    for body in (b"{", b"[]", b"null", *(record % value for value in values)):
        assert outcome(client.post(path, content=body, headers=MCP)) == (400, "bad_json")
    plain = {"Content-Type": "text/plain"}
    assert outcome(client.post(path, content=record % b"1", headers=plain)) == (400, "bad_content_type")
    assert outcome(client.post(path, content=iter([b" " * MAX_BYTES, b"{}"]), headers=MCP)) == (413, "too_large")
    with sent(server, client.headers["Authorization"], path, "", length=10**12) as announced:
        assert announced.recv(12).endswith(b"413")
    assert server.owner.changes().total == before


def test_a_number_keeps_every_digit(server, client_of):
    body = '{"records": [{"entity_type": "task", "title": "Count", "x": 0.12345678901234567890123}]}'
    client_of("exact").post("/api/v1/store", content=body, headers=JSON)
    assert server.owner.get("Count").preserved["x"] == "0.12345678901234567890123"


def test_reads_go_on_while_writes_wait_and_a_write_that_is_hung_up_on_stores_nothing(server, client_of):
    client = client_of("patient")
    token, call = client.headers["Authorization"], {"name": "store", "arguments": task("Abandoned")}
    bodies = {
        "/api/v1/store": call["arguments"],
        "/mcp": {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
    }
    with ThreadPoolExecutor() as pool:
        with write_lock(server.path):
            abandoned = [sent(server, token, path, json.dumps(body)) for path, body in bodies.items()]
            waiting = pool.submit(client.post, "/api/v1/store", json=task("Waited"))
            for name, arguments in {"schema": {}, "recall": {"question": "tiles"}, "brief": {}}.items():
                assert client.post(f"/api/v1/{name}", json=arguments).status_code == 200
            for connection in abandoned:
                connection.close()
            assert client.post("/api/v1/timeline").status_code == 200
            assert not waiting.done()
        assert waiting.result().status_code == 200
    assert [server.owner.search(word).total for word in ("Waited", "Abandoned")] == [1, 0]


def test_the_manuals_chat_loop_runs_over_http(server, monkeypatch):
    [code] = [one.values[0] for one in examples("python") if "NEOTOMA_TOKEN" in one.values[0]]
    monkeypatch.setenv("NEOTOMA_URL", server.url)
    monkeypatch.setenv("NEOTOMA_TOKEN", server.owner.tokens.add("my-agent").token)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    exec(code, {})
    said = server.owner.find("message", ["conversation=Friday"], sort="sent_at").items
    assert [one.fields["speaker"] for one in said] == ["user", "assistant"]


def test_a_port_that_is_taken_is_refused(server, memory, capsys):
    with pytest.raises(SystemExit) as ending:
        main(["serve", "--port", str(server.port)])
    assert ending.value.code == 1
    assert f"Port {server.port} is in use" in capsys.readouterr().err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_server_cleanly_even_while_a_write_waits(memory, number):
    token = f"Bearer {memory.tokens.add('script').token}"
    with serving(memory.path) as server, write_lock(memory.path):
        with sent(server, token, "/api/v1/store", json.dumps(task("Late"))) as waiting:
            with sent(server, token, "/api/v1/schema", "{}") as read:
                assert read.recv(12).endswith(b"200")
            server.process.send_signal(number)
            assert waiting.recv(12).endswith(b"503")
        assert server.process.wait(20) == 0
        assert "Traceback" not in server.process.stderr.read()
    assert not memory.find("task").total
