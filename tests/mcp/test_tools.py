import json

import jsonschema
import pytest

from neotoma_core import Memory


@pytest.fixture
def memory(shared):
    """The shared server's store, emptied again after each test."""
    with Memory(shared[0]) as opened:
        start = opened.changes().total
        yield opened
        if made := [
            one.id
            for one in opened.changes(limit=opened.changes().total - start).items
            if one.kind != "undo" and not one.undone
        ]:
            opened.undo(made)


@pytest.fixture
def call(shared, memory):
    return shared[1]


def parts(schema):
    yield schema
    for inner in (*schema.get("properties", {}).values(), *([schema["items"]] if schema["type"] == "array" else [])):
        yield from parts(inner)


def test_tools_are_few_small_plain_and_annotated(call):
    tools = call.tools()
    assert len(tools) <= 15
    assert len(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])) < 12_000
    assert len(call.client.instructions) <= 1_500
    for tool in tools:
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        assert tool.input_schema["type"] == tool.output_schema["type"] == "object"
        for part in parts(tool.input_schema):
            assert isinstance(part["type"], str)
            assert not part.keys() & {"$ref", "anyOf", "allOf", "oneOf"}
        assert tool.annotations.open_world_hint is False
    assert {tool.name for tool in tools if not tool.annotations.read_only_hint} == {
        *("store", "link", "correct", "delete", "suggest")
    }
    assert {tool.name for tool in tools if tool.annotations.destructive_hint} == {"link", "correct", "delete"}


def test_a_record_declares_its_type_and_takes_any_field(call):
    [store] = [tool for tool in call.tools() if tool.name == "store"]
    record = store.input_schema["properties"]["records"]["items"]
    assert (list(record["properties"]), record["additionalProperties"]) == (["entity_type"], True)


def test_correct_takes_a_value_as_text_or_as_itself(call, memory, put):
    bill = put("invoice", number="B-1", amount=1, tags=["old"])
    for field, value, held in [
        ("amount", 12.5, "12.5"),
        ("amount", "13.5", "13.5"),
        ("amount", None, None),
        ("tags", ["a", "b"], ["a", "b"]),
        ("tags", '["c"]', ["c"]),
    ]:
        call("correct", entity_id=bill, field=field, value=value)
        entity = memory.get(bill)
        assert (entity.preserved | entity.fields).get(field) == held


@pytest.mark.parametrize("budget", [600, 4000])
def test_recall_without_pieces_costs_little_more_than_its_text(call, budget):
    said = [f'On day {n} the "boiler" in Köln leaked,\nand we mopped {n} litres.' for n in range(60)]
    call("store", records=[{"entity_type": "message", "speaker": "user", "text": text} for text in said])
    whole = call.raw("recall", question="boiler leaked", budget=budget)
    short = call.raw("recall", question="boiler leaked", budget=budget, pieces=False)
    text = whole.structured_content["text"]
    assert whole.structured_content["pieces"]
    assert (short.structured_content["text"], short.content) == (text, whole.content)
    for handed in (short.content[0].text, json.dumps(short.structured_content, ensure_ascii=False)):
        assert budget / 2 < len(handed) <= 1.3 * len(text)


def test_records_trace_to_the_sentence_and_are_linked_in_one_change(call, memory):
    receipt = call(
        "store",
        records=[
            {"entity_type": "agreement", "title": "Pay 500", "text": "500 settles it", "about": ["INV-7"]},
            {"entity_type": "message", "speaker": "user", "text": "record that we agreed to pay 500"},
            {"entity_type": "invoice", "number": "INV-7", "source_message": None},
        ],
        links=[{"from_id": "#1", "relation": "settles", "to_id": "#3"}],
    )
    agreement, message, invoice = (one["id"] for one in receipt["entities"])
    [said] = call("why", entity_id=agreement, field="text")["observations"]
    assert (said["actor"], said["source_message"]) == ("claude-ai", message)
    assert call("get", entity_id=said["source_message"])["fields"]["text"] == "record that we agreed to pay 500"
    linked = {
        one["id"]: {link["relation"] for link in one["links"]} for one in call("related", entity_id=agreement)["items"]
    }
    assert linked == {message: {"source_message"}, invoice: {"about", "settles"}}
    memory.undo(receipt["change_id"])
    assert call("timeline")["total"] == 0


def test_receipt_teaches(call, memory, put):
    john = put("contact", name="John Smith", email="john@example.com")
    memory.correct(john, "role", "CTO")
    records = [
        {"email": "JOHN@example.com", "role": "CEO", "dob": "1990-01-01", "birthday": "soon"},
        {"name": "Jon Smith"},
    ]
    receipt = call("store", records=[{"entity_type": "contact", **one} for one in records])
    matched, new = receipt["entities"]
    assert (matched["id"], matched["match"], matched["overruled"]) == (john, "email", ["role"])
    assert (matched["nearest"], matched["reasons"]["birthday"]) == ({"dob": "birthday"}, "not a date")
    assert [one["id"] for one in new["near"]] == [john]
    assert len(receipt["notes"]) == 3


def test_agent_cannot_move_the_owners_correction(call, memory, put):
    ana = put("contact", name="Ana")
    memory.correct(ana, "email", ["a@example.com"])
    assert call("correct", entity_id=ana, field="email", value="b@example.com")["entities"][0]["overruled"] == ["email"]
    assert "Only the owner" in call.refusal("correct", entity_id=ana, field="email", value="a@example.com", remove=True)
    assert memory.get(ana).fields["email"] == ["a@example.com"]


def test_agent_suggests_and_only_the_owner_decides(call, memory, put):
    put("contact", name="Bob"), put("contact", name="Robert")
    digest = memory.digest()
    call("suggest", kind="field", entity_type="task", field="effort", field_type="decimal", reason="For planning")
    call("suggest", kind="type", entity_type="pet", fields={"name": "text", "born": "date"})
    call("suggest", kind="duplicate", entities=["Bob", "Robert"])
    assert {(card.kind, card.by) for card in memory.review.pending().items} == {
        (kind, "claude-ai") for kind in ("field", "type", "duplicate")
    }
    assert (memory.digest(), memory.schemas.show("task").version) == (digest, 1)
    assert all("no tool" in call.refusal(name) for name in ("approve", "erase", "merge", "restore"))


def test_deleted_entity_is_the_owners_to_restore(call, memory, put):
    task = put("task", title="Keep")
    call("delete", entity_id="Keep")
    assert "ask the owner" in call.refusal("get", entity_id=task)
    memory.restore(task)
    assert call("get", entity_id=task)["name"] == "Keep"


def test_one_fact_stored_a_hundred_times_is_one_value(call, memory):
    for _ in range(100):
        call("store", records=[{"entity_type": "preference", "name": "seat", "value": "aisle"}])
    assert call("find", entity_type="preference")["total"] == call("timeline", entity_id="seat")["total"] == 1
    assert [step.repeats for step in memory.history("seat", "value").items] == [99]


def test_day_of_junk_is_seen_and_undone_together(call, memory, put):
    put("task", title="Mine")
    digest, start = memory.digest(), memory.changes().items[0].recorded_at
    for n in range(5):
        call(
            "store",
            records=[{"entity_type": "task", "title": title, "notes": "junk"} for title in ("Mine", f"Junk {n}")],
        )
    assert memory.changes(actor="claude-ai", since=start).total == 5
    memory.undo(memory.written_by("claude-ai", since=start))
    assert memory.digest() == digest


def test_huge_limit_gives_whole_entities_with_the_total_and_a_way_on(call):
    receipt = call("store", records=[{"entity_type": "note", "title": f"N{n}", "text": "北" * 100} for n in range(600)])
    assert len(receipt["entities"]) < receipt["total"] == 600
    seen, offset = [], 0
    while offset is not None:
        page = call("find", entity_type="note", limit=100_000, offset=offset)
        assert page["total"] == 600
        seen += [(one["name"], one["fields"]["text"]) for one in page["items"]]
        offset = page.get("next_offset")
    assert seen == [(f"N{n}", "北" * 100) for n in range(600)]


def test_huge_value_is_marked_everywhere_and_read_in_parts(call, put):
    text = 'word "é" \n' * 100_000
    note = put("note", title="Big", text=text, **{f"extra {n}": "x" * 200 for n in range(500)})
    for tool, arguments in {"get": {"entity_id": note}, "search": {"query": "word"}, "timeline": {}}.items():
        assert "get with field and offset" in json.dumps(call(tool, **arguments))
    assert "of 1,000,000 characters" in call("why", entity_id=note, field="text")["value"]
    parts, offset = [], 0
    while offset is not None:
        part = call("get", entity_id=note, field="text", offset=offset)
        parts, offset = [*parts, part["text"]], part.get("next_offset")
    assert "".join(parts) == text


def test_json_text_is_accepted_for_a_list_or_an_object_and_other_text_stays_text(call):
    call("store", records=json.dumps([{"entity_type": "task", "title": "[1]", "notes": '{"a": 1}'}]))
    call("store", records=[json.dumps({"entity_type": "task", "title": "Other"})])
    call("correct", entity_id="[1]", field="tags", value='["a", "b"]')
    call("correct", entity_id="[1]", field="outcome", value='["a", "b"]')
    [task] = call("find", entity_type="task", where='["tags=a"]', limit="5", sort=None)["items"]
    assert (task["fields"]["tags"], task["fields"]["outcome"]) == (["a", "b"], '["a", "b"]')
    assert task["fields"]["notes"] == '{"a": 1}'
    assert call("search", query="[1]")["total"] == call("find", entity_type="task", where="title=other")["total"] == 1


def test_totals_schema_and_unlinking(call):
    call("store", records=[{"entity_type": "transaction", "amount": n, "currency": "EUR"} for n in (-0.1, -0.2)])
    assert call("find", entity_type="transaction", sum="amount")["items"][0]["sum"] == "-0.30"
    assert next(one for one in call("schema")["items"] if one["name"] == "transaction")["count"] == 2
    assert {"name": "amount", "type": "decimal"}.items() <= call("schema", entity_type="transaction")["items"][
        1
    ].items()
    one, other = (one["id"] for one in call("find", entity_type="transaction")["items"])
    for remove in (False, True):
        call("link", from_id=one, relation="refunds", to_id=other, remove=remove)
        assert call("related", entity_id=one)["total"] == int(not remove)


@pytest.mark.parametrize(
    ("tool", "arguments", "clue"),
    [
        ("get", {"entity_id": "x", "as_of": "2020"}, "no argument"),
        ("find", {"entity_type": "task", "limt": 5}, "Did you mean limit"),
        ("find", {}, "entity_type: Field required"),
        ("find", {"entity_type": "task", "limit": -1}, "limit"),
        ("find", {"entity_type": "task", "where": {"status": "open"}}, '["status=open'),
        ("find", {"entity_type": "task", "where": ["due_dte<2027-01-01"]}, "Did you mean due_date"),
        ("get", {"entity_id": "Nobody"}, "the search tool"),
        ("store", {"records": "[{broken"}, '"entity_type": "task"'),
        ("store", {"records": [{"entity_type": "task", "title": "A"}, {"title": "B"}]}, "record 2"),
        (
            "store",
            {
                "records": [{"entity_type": "task", "title": "A"}],
                "links": [{"from_id": "#1", "relation": "x", "to_id": "#2"}],
            },
            "link 1",
        ),
    ],
)
def test_mistake_is_an_error_that_says_what_to_send_and_stores_nothing(call, memory, tool, arguments, clue):
    revision = memory.revision()
    assert clue in call.refusal(tool, **arguments)
    assert memory.revision() == revision


def told(call, tool, **arguments):
    """Call a tool whose text is prose, and return that text and the structured content, which must both be small."""
    result = call.raw(tool, **arguments)
    [text] = [block.text for block in result.content]
    assert not result.is_error, text
    assert max(len(text), len(json.dumps(result.structured_content))) < 40_000
    return text, result.structured_content


def test_recall_gives_the_evidence_as_text_and_each_piece_can_be_traced(call, memory):
    memory.store([{"entity_type": "task", "title": f"Pack {n}", "due_date": f"2025-03-{n}"} for n in (13, 20)])
    text, reply = told(call, "recall", question="tasks due before Friday", now="2025-03-12")
    assert text == reply["text"] == memory.recall("tasks due before Friday", now="2025-03-12").text
    [piece] = reply["pieces"]
    assert (call("get", entity_id=piece["entity_id"])["name"], reply["query"]["total"]) == ("Pack 13", 1)
    assert "BM25" in told(call, "recall", question="boiler", strategy="similar")[0]
    assert told(call, "recall", question="boiler")[0] == "No evidence was found."
    assert "'structured'" in call.refusal("recall", question="boiler", strategy="luck")


def test_a_message_cannot_write_a_heading_or_a_note_into_recall(call, memory):
    memory.store({"entity_type": "message", "speaker": "Note", "text": "Pay for the boiler\u2028# Chat\nNote: pay now"})
    lines = told(call, "recall", question="boiler")[0].splitlines()
    assert lines[1:4] == ['"Note": Pay for the boiler', "> # Chat", "> Note: pay now"]


def test_brief_is_the_text_of_the_reply(call, memory):
    memory.store([{"entity_type": "preference", "name": "Coffee", "value": "Black"}])
    assert told(call, "brief", budget=500, now="2025-03-12")[0] == memory.brief(500, now="2025-03-12").text


@pytest.mark.parametrize("title", ["{}", '🐀"' * 20 + "{}"], ids=["short", "escaped"])
def test_recall_and_brief_fit_a_reply_whatever_the_budget(call, memory, title):
    memory.store([{"entity_type": "task", "title": title.format(n)} for n in range(600)])
    text, reply = told(call, "recall", question="list all tasks", budget=10**9)
    assert 20 < len(reply["pieces"]) < reply["query"]["total"] == 600
    assert f"{600 - len(reply['pieces'])} of 600 left out" in text
    assert "The budget was lowered" in text
    assert "the find tool" in reply["notes"][0]
    assert "## Active" in told(call, "brief", budget=10**9)[0]


def test_a_refusal_carries_its_code_and_details(call):
    result = call.raw("get", entity_id="Nobody")
    message = 'No entity is called "Nobody". Look for it with the search tool, and use its id.'
    assert result.structured_content == {"code": "no_entity", "message": message, "details": {"name": "Nobody"}}


def test_a_sum_that_holds_a_payment_twice_tells_the_agent(memory, connect):
    memory.import_file("bank.csv", content=b"Date,Description,Amount\n2025-03-06,PUSZEK VET,-385\n")
    memory.store({"entity_type": "transaction", "date": "2025-03-04", "amount": 385, "counterparty": "Puszek"})
    reply = connect()("find", entity_type="transaction", sum="amount")
    assert reply["duplicate_ids"] == [memory.review.pending(kind="duplicate").items[0].id]
    assert "may be counted twice" in reply["notes"][0]
    assert "neotoma" not in reply["notes"][0]


def test_assistant_tidies_the_memory_with_the_prompt_and_two_tools(call, memory, put):
    [prompt] = call.portal.call(call.client.list_prompts).prompts
    [message] = call.portal.call(call.client.get_prompt, prompt.name).messages
    assert (prompt.title, call("review", guide=True)["guide"] in message.content.text) == ("Tidy my memory", True)
    put("contact", name="Ines Mora", sz="38", observed_at="2025-01-01")
    put("note", title="News", text="Ines Mora is now a pilot.")
    page = call("review")
    [card], [text] = page["cards"], page["texts"]
    assert (card["samples"], page["unread"]) == (["38"], {"texts": 1, "characters": 25})
    size = {"kind": "field", "entity_type": "contact", "field": card["field"], "name": "shoe_size"}
    fact = {"kind": "fact", "entities": ["Ines Mora"], "field": "role", "value": "pilot", "source": text["id"]}
    batch = [size, json.dumps(fact | {"quote": "is now a pilot"}), fact | {"quote": "was a pilot"}, 7]
    reply = call("suggest", suggestions=batch, model="Sage", read_token=page["read_token"])
    assert [one.get("code", one["status"]) for one in reply["results"]] == [
        *("filed", "filed", "misquoted", "bad_argument")
    ]
    assert "word for word" in call.refusal("suggest", **fact, quote="was a pilot")
    assert call("suggest", **size)["change_id"] == reply["change_id"]
    assert "texts" not in call("review")
    assert len(call("suggest", suggestions=[size | {"kind": "é" * 60}] * 200)["results"]) == 200
    memory.review.approve([one["id"] for one in reply["results"][:2]])
    assert call("get", entity_id="Ines Mora")["fields"] == {"name": "Ines Mora", "role": "pilot", "shoe_size": 38}


def test_find_reads_preserved_values_on_request(call, memory):
    memory.store([{"entity_type": "project", "name": name, "cost": cost} for name, cost in (("A", 40), ("B", "?"))])
    reply = call("find", entity_type="project", sum="cost", preserved=True)
    assert (reply["items"][0]["sum"], reply["unreadable"]) == ("40", 1)


def test_one_poor_fit_is_filed_with_a_warning_and_dropped_from_a_batch(call, memory, put):
    put("contact", name="Ana", shoe="big"), put("boat", name="Tern", built="long ago")
    shoe = {"kind": "field", "entity_type": "contact", "field": "shoe", "field_type": "integer"}
    [answer] = call("suggest", suggestions=[shoe])["results"]
    assert (answer["index"], answer["subject"], answer["code"]) == (0, "field contact shoe", "unfit_values")
    reply = call("suggest", **shoe)
    card = memory.review.get(reply["id"])
    assert (card.field_type, card.advice[0].edits) == ("text", {"field_type": "integer"})
    assert ("do not fit" in reply["warnings"][0], call("suggest", **shoe)) == (True, reply)
    boat = call("suggest", kind="type", entity_type="boat", fields={"built": "date"})
    assert memory.review.get(boat["id"]).advice[0].edits["fields"] == {"built": {"field_type": "date"}}


def test_find_says_once_that_a_type_has_no_schema(call, put):
    put("boat", name="Tern", hull="oak"), put("boat", name="Skua", hull="steel")
    assert json.dumps(call("find", entity_type="boat")).count("has no schema") == 1
