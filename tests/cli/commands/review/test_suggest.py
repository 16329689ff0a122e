import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from neotoma_core.cli import terminal
from neotoma_core.review.adviser import run


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.prompts.append(request["messages"][0]["content"])
        reply = {"choices": [{"message": {"content": json.dumps(self.server.reply)}, "finish_reason": "stop"}]}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"data": [{"id": "stub"}, {"id": "big:cloud"}]}')

    def log_message(self, *_):
        pass


@pytest.fixture
def model(put, monkeypatch):
    put("contact", name="Ana", sz="38")
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        server.prompts, server.reply = [], {"key": "sz", "name": "shoe_size", "type": "integer"}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("NEOTOMA_LLM_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("NEOTOMA_LLM_MODEL", "stub")
        monkeypatch.delenv("NEOTOMA_LLM_KEY", raising=False)
        yield server
        server.shutdown()


@pytest.fixture
def stranger(model, monkeypatch):
    """The model on loopback, behind the consent that another host would need."""
    endpoint_of = run.endpoint_of
    monkeypatch.setattr(run, "endpoint_of", lambda settings: endpoint_of(settings)._replace(needs_consent=True))
    return model


def test_a_dry_run_shows_every_line_that_is_then_sent(cli, model):
    shown = cli("review", "suggest", "--dry-run").out
    assert model.prompts == []
    assert "stub (model): Added shoe_size (integer)" in cli("review", "suggest").out
    (prompt,) = model.prompts
    assert [line for line in prompt.splitlines() if line not in shown] == []
    assert "nothing to ask" in cli("review", "suggest").out


def test_the_servers_models_are_listed_with_where_they_run(cli, model):
    rows = [line.split(maxsplit=1) for line in cli("settings", "models").out.splitlines()[1:]]
    assert rows == [["big:cloud", "elsewhere"], ["stub", "on this computer"]]


def test_dropped_advice_is_explained_on_standard_error(cli, model):
    model.reply["key"] = "invented"
    status, out, err = cli("review", "suggest")
    assert (status, "0 suggestions from 1 call to the model, 1 dropped" in out) == (0, True)
    assert err.startswith("Dropped")


def test_a_named_message_is_read_for_facts(cli, model, put):
    fact = {"quote": "Ana is now CTO", "about": "Ana", "type": "contact", "field": "role", "value": "CTO"}
    model.reply = {"facts": [fact]}
    assert 'Record "CTO"' in cli("review", "suggest", put("message", text="Ana is now CTO.")).out


def test_a_script_gives_consent_by_its_option_alone(cli, refused, stranger):
    assert "--allow-remote" in refused("review", "suggest", stdin=b"yes\n")
    assert stranger.prompts == []
    assert cli("review", "suggest", "--allow-remote", "--json").json["calls"] == 1


@pytest.mark.parametrize(("typed", "status", "sent"), [(b"Yes\n", 0, 1), (b"no\n", 1, 0), (b"\n", 1, 0), (b"", 1, 0)])
def test_a_person_sees_what_goes_where_and_must_say_yes(cli, stranger, monkeypatch, typed, status, sent):
    monkeypatch.setattr(terminal, "can_ask", lambda: True)
    ran = cli("review", "suggest", stdin=typed)
    assert (ran.status, len(stranger.prompts)) == (status, sent)
    assert ran.err.index("38") < ran.err.index("Send this to 127.0.0.1")


def test_with_no_model_the_refusal_says_how_to_connect_one(refused, monkeypatch):
    monkeypatch.delenv("NEOTOMA_LLM_URL", raising=False)
    assert "llm_url" in refused("review", "suggest").lower()


def test_new_texts_are_counted_first_and_read_once(cli, model, put):
    put("message", text="Ana is now CTO.")
    model.reply = {"facts": []}
    assert "1 text of 15 characters" in cli("review", "suggest", "--new-texts").err
    assert "nothing to ask" in cli("review", "suggest", "--new-texts").out
    assert len(model.prompts) == 1
