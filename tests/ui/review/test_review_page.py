import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from neotoma_core.review.adviser import endpoint

HOSTILE = "**b** <img src=x> ![p](http://img.invalid/p.png)"


@pytest.fixture
def sizes(put):
    put("contact", name="Ada", sz="38")
    put("contact", name="Bo", sz="44")


def fields(memory, entity_type="contact"):
    return memory.schemas.show(entity_type).definition.fields


@pytest.mark.parametrize("verb", ["Promote", "Reject"])
def test_a_decision_is_written_once_and_can_be_undone(visit, memory, sizes, verb):
    before, page = memory.digest(), visit("/review")
    assert "2 entities touched 2 values convert" in page.text
    assert "2 entities, 2 sources, 100% of 2 values read without loss" in page.text
    page.press(verb).run()
    assert [one.title for one in memory.review.decisions().items] == ["Add the field sz to contact"]
    assert ("sz" in memory.get("Bo").fields) == (verb == "Promote")
    page.press("Undo").run()
    assert (memory.review.pending().total, memory.changes().total, memory.digest()) == (1, 4, before)


def test_a_click_on_a_card_that_was_decided_elsewhere_does_not_reach_the_next(visit, memory, sizes, put):
    put("task", title="Pack", effort="3")
    page = visit("/review?kind=field")
    memory.review.reject("sz")
    assert "Add the field effort" in page.press("Promote").text
    assert memory.review.decisions().total == 1


def test_the_address_filters_the_queue_and_finds_a_card_that_is_out_of_sight(visit, memory, put):
    put("contact", name="Ada", **{f"Key {n:02}": "x" for n in range(14)})
    put("gadget", name="Kettle")
    assert "key_00" not in visit("/review?kind=type").text
    assert "Nothing fits" in visit("/review?origin=model").text
    [link] = [
        one for one in visit("/entity?id=Ada&all=1").links if one.startswith("/review") and one.endswith("Key+13")
    ]
    assert "Add the field key_13" in visit(link).text
    page = visit(f"/review?id={memory.review.get('key_11').id}").press("Skip")
    assert page.widget("button", "Approve 14")


def test_edits_reach_the_schema_and_a_refused_one_keeps_the_card(visit, memory, sizes):
    page = visit("/review").set("text_input", "Name", "email").press("Promote")
    assert "already has the field email" in page.text
    page.set("text_input", "Name", "Shoe size").set("selectbox", "Holds", "A list")
    page.set("selectbox", "Policy", "earliest").set("text_input", "Description", "EU").press("Promote")
    field = fields(memory)["shoe_size"]
    assert (field.type, field.list, field.merge, field.description) == ("integer", True, "earliest", "EU")


def test_mapping_onto_a_field_shows_its_overlaps(visit, memory, put):
    put("contact", name="Ada", role="CTO", gig="Chief")
    page = visit("/review?field=gig").set("selectbox", "Map onto", "role")
    assert "1 already has a value" in page.text
    page.press("Read as one")
    assert "gig" in fields(memory)["role"].aliases


def test_an_alias_can_become_a_field_of_its_own(visit, memory, put):
    put("contact", name="Ada", birthdy="1985-12-10")
    page = visit("/review")
    assert page.widget("selectbox", "Map onto").value == "birthday"
    page.set("selectbox", "Map onto", "").press("Promote")
    assert memory.get("Ada").fields["birthdy"] == "1985-12-10"


def test_a_new_type_can_be_renamed_with_its_fields(visit, memory, put):
    put("gadget", name="Kettle", watts="2000")
    page = visit("/review").set("text_input", "Type name", "appliance").set("multiselect", "Keys", ["watts"])
    next(box for box in page.app.text_input if box.value == "watts").set_value("power")
    page.run().press("Add the type")
    assert memory.get("Kettle").fields == {"name": "Kettle", "power": 2000}
    assert memory.schemas.show("appliance").definition.identity.keys == ["power"]


def test_advice_stands_beside_the_rule_as_text_and_can_be_taken(visit, memory, agent, sizes):
    advice = {"name": "shoe", "field_type": "decimal", "aliases": ["eu"], "description": HOSTILE}
    agent.review.propose("field", entity_type="contact", field="sz", reason=HOSTILE, demo=True, **advice)
    page = visit("/review")
    assert "The rule Add the field sz to contact, as whole number" in page.text
    assert "agent assistant demo data" in page.text
    assert f"“{HOSTILE}”" in page.text
    assert "<img" not in page.markup
    [one for one in page.app.button if one.label == "Use this version"][1].click()
    page.run().press("Promote")
    field = fields(memory)["shoe"]
    assert (field.type, field.aliases, field.description) == ("decimal", ["eu", "sz"], HOSTILE)


def test_the_form_overrules_an_agents_own_definition(visit, memory, agent):
    agent.review.propose("field", entity_type="task", field="size", field_type="choice", choices=["s", "m"])
    page = visit("/review")
    assert page.widget("text_area", "Choices").value == "s\nm"
    page.set("selectbox", "Field type", "text").press("Promote")
    assert fields(memory, "task")["size"].type == "text"


def test_a_rejection_keeps_its_reason_and_can_be_reopened(visit, memory, put):
    put("contact", name="Ada", **{HOSTILE: "1"})
    page = visit("/review?type=contact")
    assert f"Kept as “{HOSTILE}”" in page.text
    page.set("text_input", "Reason", HOSTILE).press("Reject")
    history = visit("/review?view=history")
    assert f" · {HOSTILE}" in history.text
    assert "<img" not in history.markup
    history.press("Reopen")
    assert memory.review.pending().total == 1


def test_the_owner_chooses_which_duplicate_is_kept(visit, memory, put):
    first = put("contact", name="Alex Kim", email="a@example.com")
    second = put("contact", name="Alex Kim", email="b@example.com")
    page = visit("/review")
    assert "Email a@example.comwritten by you b@example.comwritten by you" in page.text
    page.set("radio", "Merge them, and keep", "The second").press("Merge")
    assert memory.get(first).id == second


def test_a_card_asks_for_the_order_of_its_dates(visit, memory, put):
    ada, _ = put("contact", name="Ada", met="03/02/2026"), put("contact", name="Bo", met="2026-01-25")
    page = visit("/review").press("Promote")
    assert "has the day or the month first. Choose above" in page.text
    assert "2 values convert" in page.set("selectbox", "Read 03/02/2026 as", "3 February: day first").text
    page.press("Promote")
    assert memory.get(ada).fields["met"] == "2026-02-03"


def test_a_fact_about_a_new_entity_names_the_company_that_it_creates(visit, agent, put):
    said = put("message", text="Hal joined Initech.")
    details = {"field": "company", "value": "Initech", "quote": "joined Initech", "source": said}
    agent.review.propose("fact", entity_type="contact", entities=["Hal"], **details)
    shown = visit("/review").text
    assert "company Initech (new company)" in shown
    assert "1 entity is added" in shown


def test_a_conflict_shows_both_sides(visit, memory, agent, put):
    memory.correct(put("contact", name="Ada"), "role", "CTO")
    agent.store({"entity_type": "contact", "name": "Ada", "role": "CEO"})
    page = visit("/review")
    assert "Reject keeps it CTO Ada · written by you" in page.text
    assert "The later write CEO Ada · written by assistant" in page.text


def test_a_fact_leads_to_its_message_before_and_after(visit, agent, put):
    put("contact", name="Ana")
    message = put("message", text="News: Ana is now CTO.")
    agent.review.propose("fact", entities=["Ana"], field="role", value="CTO", source=message, quote="is now CTO")
    page = visit("/review")
    assert f"/entity?id={message}" in page.links
    page.press("Record")
    chain = visit("/entity?id=Ana&field=role")
    assert all(words in chain.text for words in ("approved in Review", "is now CTO", "Taken from this message"))
    assert f"/entity?id={message}" in chain.links


def test_the_rule_says_what_it_held_back_and_its_run_can_be_undone(visit, memory, sizes):
    page = visit("/review?view=rule").press("Run it now")
    assert "contact.sz it is on fewer than 10 entities" in page.text
    assert "Promoted 1 field" in page.set("number_input", "Fewest entities", 2).press("Run it now").text
    page.press("Undo").set("toggle", "Run by itself after every write", True)
    assert "sz" not in fields(memory)
    assert memory.settings.get().auto_promote


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.asked.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        advice = {"key": "sz", "name": "shoe", "type": "integer", "description": HOSTILE, "aliases": []}
        self.send_response(200)
        self.end_headers()
        reply = {"choices": [{"message": {"content": json.dumps(advice)}, "finish_reason": "stop"}]}
        self.wfile.write(json.dumps(reply).encode())


@pytest.fixture
def connected(visit, sizes, monkeypatch):
    """Connect a stub on loopback through the page, and give the page and what the stub was asked."""
    for name in ("URL", "MODEL", "KEY"):
        monkeypatch.delenv(f"NEOTOMA_LLM_{name}", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        page = visit("/review?view=adviser")
        assert "Connect a language model" in page.text
        page.widget("text_input", "Address").set_value(f"http://127.0.0.1:{server.server_port}/v1")
        page.widget("text_input", "Model").set_value("stub")
        yield page.press("Save the model"), server.asked
        server.shutdown()


def test_the_model_is_asked_only_by_its_button(connected, memory, put):
    page, asked = connected
    assert asked == []
    assert "1 answer gave advice on 1 suggestion" in page.press("Ask the model").text
    assert memory.review.get("sz").advice[0].by == "stub"
    message = put("message", text="Ada is now CTO.")
    page.run().set("multiselect", "Texts to read", [message]).press("Ask the model")
    assert "Ada is now CTO." in asked[-1]["messages"][0]["content"]


def test_the_model_is_given_the_new_texts_after_their_count_and_size(connected, memory, put):
    page, asked = connected
    put("message", text="Ada is now CTO.")
    page.set("selectbox", "Prompts", page.widget("selectbox", "Prompts").options[-1])
    assert "1 text, 15 characters" in page.widget("radio", "What to ask for").proto.captions[1]
    page.set("radio", "What to ask for", True).press("Ask the model")
    assert (memory.settings.get().llm_whole_types, len(asked)) == (True, 1)
    assert "Ada is now CTO." in asked[0]["messages"][0]["content"]


def test_another_host_gets_nothing_before_the_owner_has_seen_it_and_agreed(connected, monkeypatch):
    page, asked = connected
    monkeypatch.setattr(endpoint, "is_loopback", lambda host: False)
    shown = page.press("Ask the model").text
    assert "127.0.0.1 is not this computer" in shown
    assert asked == []
    page.press("Agree and send")
    assert " ".join(asked[0]["messages"][0]["content"].split()) in shown


def test_a_filing_card_takes_a_name_and_a_category(visit, memory, put):
    line, _ = (put("transaction", description=f"NORVIK {number}") for number in (412, 7731))
    page = visit("/review")
    assert "description:NORVIK" in page.text
    page.set("text_input", "Its name", "Norvik Foods").set("text_input", "Category", "Groceries").press("File")
    assert (list(memory.get(line).names.values()), memory.get(line).fields["category"]) == (
        ["Norvik Foods"],
        "Groceries",
    )


def test_a_filing_card_asks_which_namesake(visit, memory, put):
    ida, _ = put("contact", name="Ida Roe"), put("contact", name="Ian Roe")
    line = put("transaction", description="FP I ROE")
    page = visit("/review").press("File")
    assert "Choose under “File under”" in page.text
    page.set("selectbox", "File under", ida).press("File")
    assert memory.get(line).fields["counterparty"] == ida
