import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer


class Listing(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked += 1
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"data": self.server.models}).encode())


def test_a_model_is_chosen_from_the_list_that_the_button_fetches(visit, memory, monkeypatch):
    for name in ("URL", "MODEL", "KEY"):
        monkeypatch.delenv(f"NEOTOMA_LLM_{name}", raising=False)
    with HTTPServer(("127.0.0.1", 0), Listing) as server:
        server.asked, server.models, url = 0, None, f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        page = visit("/review?view=adviser")
        assert "address first" in page.press("List its models").text
        page.widget("text_input", "Address").set_value(url)
        assert "offers no model yet" in page.press("List its models").text
        server.models = [{"id": "small"}, {"id": "big-cloud"}]
        offered = page.press("List its models").widget("selectbox", "Models on offer").options
        assert offered == ["big-cloud · not on this computer", "small"]
        page.set("selectbox", "Models on offer", "small")
        server.shutdown()
    saved = memory.settings.get()
    assert (saved.llm_url, saved.llm_model, server.asked) == (url, "small", 2)
    assert page.widget("text_input", "Model").value == "small"
