"""Each stand-in answers in the form that a provider documents."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from neotoma_core import Memory, NeedsChoice, NeotomaError

GOOD = json.dumps({"key": "sz", "name": "Shoe size", "type": "integer"})
OPTIONS = {"reasoning_effort", "temperature", "max_tokens", "response_format"}


def says(content=GOOD, finish="stop", **more):
    return 200, {"choices": [{"message": {"content": content, **more}, "finish_reason": finish}]}


def fails(status, message, **more):
    return status, {"error": {"message": message, **more}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.answer(json.loads(self.rfile.read(int(self.headers["content-length"]))))

    def do_GET(self):
        self.answer({"path": self.path, "authorization": self.headers["authorization"]})

    def answer(self, request):
        self.server.requests.append(request)
        status, body = self.server.answer(request)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode() if isinstance(body, str) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(memory, people, monkeypatch):
    for name in ("URL", "MODEL", "KEY"):
        monkeypatch.delenv(f"NEOTOMA_LLM_{name}", raising=False)
    people("sz", ["42", "38"])
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as serving:
        serving.answer, serving.requests = lambda request: says(), []
        serving.url = f"http://127.0.0.1:{serving.server_port}/v1"
        threading.Thread(target=serving.serve_forever, args=(0.01,), daemon=True).start()
        memory.settings.update(llm_url=serving.url, llm_model="stub")
        yield serving
        serving.shutdown()


def options(request):
    return request.keys() - {"model", "messages"}


def ask_again(memory):
    with Memory(memory.path) as later:
        return later.review.suggest(suggestions=["sz"])


@pytest.mark.parametrize(
    "refused",
    [
        {"max_tokens": fails(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.", param="max_tokens")},
        {"temperature": fails(400, "`temperature` is deprecated for this model.")},
        {"temperature": fails(200, "Provider returned error", code=400, metadata={"raw": "temperature: fixed"})},
        {"reasoning_effort": (400, [{"error": {"message": "This model only works in thinking mode."}}])},
        {"response_format": fails(500, "response_format is not implemented")},
        {"temperature": (422, {"detail": [{"loc": ["body", "temperature"], "input": {"response_format": 1}}]})},
        {"temperature": (400, "Bad request")},
        {"response_format": (400, "Bad request")},
        {"temperature": (400, "Bad request"), "max_tokens": fails(400, "No max_tokens")},
        {name: fails(400, f"Unsupported: {name}") for name in ("temperature", "max_tokens", "reasoning_effort")},
    ],
)
def test_only_the_rejected_options_are_dropped_and_later_runs_know_them(memory, server, refused):
    server.answer = lambda request: next((refused[name] for name in refused if name in request), says())
    kept = OPTIONS - refused.keys() | ({"max_completion_tokens"} if "max_tokens" in refused else set())
    assert memory.review.suggest().total == 1
    assert (options(server.requests[0]), options(server.requests[-1])) == (OPTIONS, kept)
    server.requests.clear()
    ask_again(memory)
    assert list(map(options, server.requests)) == [kept]


def test_every_option_is_tried_again_once_the_model_is_saved_again(memory, server):
    server.answer = lambda request: fails(400, "No temperature") if "temperature" in request else says()
    memory.review.suggest()
    memory.settings.update(llm_model="stub")
    server.answer = lambda request: says()
    ask_again(memory)
    assert options(server.requests[-1]) == OPTIONS


def test_request_that_fails_whatever_its_options_teaches_nothing(memory, server, monkeypatch):
    monkeypatch.setenv("NEOTOMA_LLM_KEY", "sk-secret")
    server.answer = lambda request: fails(400, "Something about sk-secret")
    with pytest.raises(NeotomaError, match=r"refused the request \(400: Something about \[key\]"):
        memory.review.suggest()
    server.answer = lambda request: says()
    memory.review.suggest()
    assert options(server.requests[-1]) == OPTIONS


@pytest.mark.parametrize("model", ["big:120b-cloud", "big:cloud"])
def test_cloud_model_behind_a_local_server_needs_consent(memory, server, model):
    memory.settings.update(llm_model=model, llm_allowed_host="127.0.0.1", llm_whole_types=False)
    assert not memory.review.outgoing().is_local
    with pytest.raises(NeedsChoice, match=r"ollama\.com is not this machine"):
        memory.review.suggest()
    assert server.requests == []
    assert memory.review.suggest(allow_remote=True).total == 1
    assert not memory.review.outgoing().needs_consent
    server.answer = lambda request: (401, {"error": "unauthorized"})
    with pytest.raises(NeotomaError, match="ollama signin"):
        ask_again(memory)


@pytest.mark.parametrize(
    "thinker",
    [
        lambda request: says("", reasoning_content=GOOD),
        lambda request: says(reasoning='Perhaps {"key": "sz", "name": "wrong", "type": "text"}'),
        lambda request: says() if request.get("reasoning_effort") == "none" else says("", "length", reasoning="Hm"),
        lambda request: says("", "length", reasoning="Wait, wait") if "temperature" in request else says(),
        lambda request: says("<think>Wait, wait", "length") if "temperature" in request else says(),
    ],
)
def test_thinking_model_gives_its_answer(memory, server, thinker):
    server.answer = thinker
    assert memory.review.suggest().items[0].advice[0].edits["name"] == "shoe_size"
    server.requests.clear()
    ask_again(memory)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        ((400, [{"error": {"code": 400, "message": "API key not valid."}}]), "Put a valid one in NEOTOMA_LLM_KEY"),
        (fails(200, "Slow down", code=429), "Wait, and try again"),
        ((200, {"choices": [{"error": {"code": 502, "message": "Upstream"}}]}), "failed .502: Upstream"),
        ((200, {"error": "Unexpected endpoint"}), "usually ends in /v1"),
        (fails(402, "Insufficient credits"), "no credit left"),
        (fails(429, "You exceeded your quota", code="insufficient_quota"), "no credit left"),
        (fails(403, "This model requires moderation. Your input was flagged"), "declined the text"),
        (fails(400, "stub is not a valid model ID"), "choose llm_model from its list"),
        (fails(400, "The request exceeds the available context size"), "larger context"),
        (says(None, refusal="I cannot help"), "declined to answer .I cannot help"),
        (says("", "content_filter"), "content filter"),
        (says("Bananas!"), "No answer of stub could be used"),
    ],
)
def test_each_providers_error_gets_its_own_advice_after_one_request(memory, server, answer, advice):
    server.answer, revision = lambda request: answer, memory.revision()
    with pytest.raises(NeotomaError, match=advice):
        memory.review.suggest()
    assert (len(server.requests), memory.revision()) == (1, revision)


@pytest.mark.parametrize("answer", [says("Bananas!"), says('{"fruit": 1}'), says('{"suggestions": ["a", 2]}')])
def test_rubbish_about_whole_types_is_a_failure_too(memory, server, answer):
    memory.settings.update(llm_whole_types=True)
    server.answer = lambda request: answer
    with pytest.raises(NeotomaError, match="No answer of stub could be used"):
        memory.review.suggest()


def test_model_that_never_stops_thinking_is_a_failure_that_says_so(memory, server):
    server.answer = lambda request: says("", "length", reasoning_content=GOOD)
    with pytest.raises(NeotomaError, match="while it was thinking"):
        memory.review.suggest()


def test_prompt_that_moderation_declines_does_not_stop_the_others(memory, server, people):
    people("aa", ["x"] * 3)
    flagged = fails(403, "Your input was flagged")
    server.answer = lambda request: flagged if '"aa"' in request["messages"][0]["content"] else says()
    advised = memory.review.suggest()
    assert (advised.total, ["declined the text" in one.reason for one in advised.dropped]) == (1, [True])


def test_models_are_listed_only_when_the_owner_asks(memory, agent, server, monkeypatch):
    monkeypatch.setenv("NEOTOMA_LLM_KEY", "key")
    server.answer = lambda request: (200, {"data": [{"id": "small"}, {"id": "big-cloud"}]})
    memory.review.outgoing()
    with pytest.raises(NeotomaError, match="Only the owner"):
        agent.settings.models()
    assert server.requests == []
    listed = memory.settings.models()
    assert [(one.name, one.is_local) for one in listed.items] == [("big-cloud", False), ("small", True)]
    assert server.requests == [{"path": "/v1/models", "authorization": "Bearer key"}]
    memory.settings.update(llm_url=None)
    assert memory.settings.models(server.url) == listed
    with pytest.raises(NeotomaError, match="no address"):
        memory.settings.models()


@pytest.mark.parametrize(
    ("answer", "advice"),
    [((404, "Not found"), "does not list"), ((200, "<html>"), "does not list"), (fails(401, "No"), "needs a key")],
)
def test_server_that_gives_no_list_says_what_to_do(memory, server, answer, advice):
    server.answer = lambda request: answer
    with pytest.raises(NeotomaError, match=advice):
        memory.settings.models()


def test_only_a_closed_schema_is_sent_as_strict(memory, server):
    memory.review.suggest()
    memory.settings.update(llm_model="large", llm_whole_types=True)
    server.answer = lambda request: says('{"suggestions": []}')
    memory.review.suggest()
    assert [one["response_format"]["json_schema"]["strict"] for one in server.requests] == [True, False]
