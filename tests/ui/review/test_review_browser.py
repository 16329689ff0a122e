"""The Review and Schemas forms, used as people use them: no Enter, an unhurried click, and a phone."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect

HELD_MS = 300


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click(delay=HELD_MS)


def type_into(page, name, words):
    box = page.get_by_role("textbox", name=name, exact=True)
    box.fill("")
    box.press_sequentially(words)


def test_a_name_that_is_typed_without_enter_is_applied_by_one_click(page, memory, put):
    ada = put("contact", name="Ada", sz=38, hat="felt")
    page.goto("/schemas?type=contact&do=add")
    type_into(page, "Name", "hat")
    press(page, "Apply")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()

    page.get_by_role("link", name="Review", exact=True).click()
    page.get_by_role("link", name="1 one-off field").click()
    expect(page.locator(".preview")).to_contain_text("Added sz")
    type_into(page, "Name", "shoe")
    press(page, "Promote")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert memory.get(ada).fields == {"name": "Ada", "hat": "felt", "shoe": 38}


def test_the_chosen_version_is_promoted_after_a_visit_to_an_entity(page, memory, agent, put):
    ada = put("contact", name="Ada", sz=38)
    agent.review.propose("field", entity_type="contact", field="sz", name="shoe")
    page.goto("/review")
    page.get_by_role("button", name="Use this version").last.click()
    expect(page.locator(".preview")).to_contain_text("Added shoe")
    type_into(page, "Description", "EU size")
    page.keyboard.press("Tab")
    page.locator(".preview").get_by_role("link", name="Ada").click()
    expect(page.get_by_role("heading", name="Ada")).to_be_visible()
    page.go_back()
    expect(page.locator(".preview")).to_contain_text("Added shoe")
    press(page, "Promote")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert memory.get(ada).fields["shoe"] == 38
    assert memory.schemas.show("contact").definition.fields["shoe"].description == "EU size"


class Hanging(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.asked.set()
        self.rfile.read()  # Until the caller hangs up.
        self.server.hung_up.set()


def test_review_can_be_left_while_the_model_hangs_and_the_run_cancelled(page, memory, put):
    put("contact", name="Ada", sz=38)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hanging) as model:
        model.asked, model.hung_up = threading.Event(), threading.Event()
        threading.Thread(target=model.serve_forever, args=(0.01,), daemon=True).start()
        memory.settings.update(llm_url=f"http://127.0.0.1:{model.server_port}/v1", llm_model="stub")
        page.goto("/review?view=adviser")
        press(page, "Ask the model")
        expect(page.get_by_text("0 of 1 answered")).to_be_visible()
        assert model.asked.wait(60)
        page.get_by_role("link", name="Schemas", exact=True).click()
        expect(page.get_by_role("link", name="Add a field")).to_be_visible()
        page.go_back()
        press(page, "Cancel")
        expect(page.get_by_text("Asking the model was cancelled")).to_be_visible()
        assert model.hung_up.wait(60)
        model.shutdown()
    assert [change.kind for change in memory.changes().items] == ["store"]


def test_every_control_of_schemas_is_on_the_screen_of_a_phone(page, put):
    put("contact", name="Ada", role="Pilot")
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto("/schemas?type=contact&do=change&field=role")
    expect(page.get_by_role("link", name="Retire role")).to_be_visible()
    expect(page.get_by_role("button", name="Apply")).to_be_visible()
    outside = (
        page.locator(".stMain")
        .locator("a, button, input")
        .evaluate_all("all => all.filter(one => one.getBoundingClientRect().right > 390).map(one => one.textContent)")
    )
    assert outside == []
