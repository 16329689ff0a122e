import pytest

from neotoma_core import Memory, NeotomaError


def alias(entity_type, onto, field=None):
    return {"kind": "alias", "entity_type": entity_type, "field": field, "onto": onto}


def field(entity_type, key, **edits):
    return {"kind": "field", "entity_type": entity_type, "field": key, **edits}


def codes(vetted):
    return [one.code for one in vetted.items]


def approve_all(memory):
    while cards := memory.review.pending(limit=1).items:
        memory.review.approve(cards[0].id)


@pytest.fixture
def fleet(put):
    put("contact", name="Ines Mora")
    put("boat", name="Tern", hull="H-1", skipper="Ines Mora", built="2001-05-04", colour="red")
    put("boat", name="Skua", hull="H-2", skipper="Jon Aas", built="1999-02-13", colour="red")
    put("craft", name="Puffin", shell_code="Z 77/9", colour="blue", mooring="North", beam="wide", mast="tall")


def test_advice_becomes_what_the_rules_card_offers_and_the_chain_names_both_authors(memory, agent, people, only):
    [one, _] = people("sz", ["42", "38"]).entities
    ruled, digest = only(), memory.digest()
    vetted = agent.review.propose_all([field("contact", "sz", name="shoe_size")], model="Sage 2")
    card = only(origin="rule")
    assert (card.id, card.by, card.replaces, memory.digest()) == (vetted.items[0].id, "assistant", [ruled], digest)
    memory.review.approve(card.id)
    [decided] = memory.why(one.id, "shoe_size").decisions
    assert (decided.agent, decided.model, decided.advice_taken) == ("assistant", "Sage 2", True)


def test_decision_on_the_card_that_was_shown_does_not_reach_later_advice(memory, agent, people, only):
    people("sz", ["42", "38"])
    shown = only()
    first = agent.review.propose_all([field("contact", "sz", name="size")]).items[0]
    agent.review.propose_all([field("contact", "sz", name="age")])
    with pytest.raises(NeotomaError, match="stale"):
        memory.review.approve(first.id)
    memory.review.approve(shown.id)
    assert memory.find("contact", "sz=42").total == 1
    assert not {"size", "age"} & memory.schemas.show("contact").definition.fields.keys()


def test_each_bad_suggestion_is_dropped_with_its_code_and_sinks_no_other(memory, agent, people, put):
    people("sz", ["42", "38"])
    put("task", title="Pack", box="A", shelf="B", effort="3")
    memory.review.reject("effort")
    given = {
        "bad_argument": "text",
        "unfit_values": field("contact", "sz", field_type="date"),
        "bad_name": field("contact", "sz", name="<b>size</b>"),
        "no_type": field("spaceship", "sz"),
        "rejected_by_owner": field("task", "effort", field_type="decimal"),
        "unlike": alias("task", "box", "shelf"),
        "fits_nothing": {"kind": "filing", "entity_type": "task", "where": ["title=No"], "set": {"priority": "low"}},
        None: field("contact", "sz", name="size", reason="Plain\x1b[2J", choices=None),
    }
    vetted = agent.review.propose_all(given.values())
    assert (codes(vetted), vetted.filed, vetted.dropped) == (list(given), 1, 7)
    assert all(bool(one.reason) != one.filed for one in vetted.items)
    assert memory.review.get("sz").reason == "Plain[2J"


def test_batch_that_says_nothing_new_makes_no_change(memory, agent, people):
    people("sz", ["42"])
    first = agent.review.propose_all([field("contact", "sz", name="size")])
    again = agent.review.propose_all([field("contact", "sz", name="size"), {"kind": "magic"}])
    assert (again.change_id, again.items[0], memory.changes().items[0].id) == (None, first.items[0], first.change_id)
    with pytest.raises(NeotomaError, match="at most 200"):
        agent.review.propose_all([{}] * 201)


@pytest.mark.parametrize("calls", [1, 4])
def test_parts_of_a_type_that_is_only_suggested_make_one_card(memory, agent, fleet, only, calls):
    parts = [
        alias("craft", "boat"),
        alias("craft", "hull", "shell_code"),
        field("boat", "skipper", field_type="ref", targets=["contact"]),
        field("craft", "colour", name="paint"),
    ]
    assert memory.review.pending().total == 2
    for batch in [parts[::-1]] if calls == 1 else [[one] for one in parts]:
        assert agent.review.propose_all(batch).dropped == 0
    assert (only().title, len(only().replaces)) == ("Add the type boat, also for craft", 2)
    approve_all(memory)
    puffin = memory.get("Puffin")
    assert (puffin.type, puffin.fields["hull"], puffin.fields["paint"]) == ("boat", "Z 77/9", "blue")
    assert [one.name for one in memory.find("boat", "skipper=Jon Aas").items] == ["Skua"]
    assert memory.get("contact:Jon Aas")


def test_rejected_or_undone_fold_gives_the_other_card_back(memory, agent, fleet):
    vetted = agent.review.propose_all([alias("craft", "boat")])
    undone = memory.undo(vetted.change_id)
    assert memory.review.pending().total == 2
    memory.undo(undone.change_id)
    memory.review.reject(vetted.items[0].id)
    assert [one.entity_type for one in memory.review.pending().items] == ["craft"]


def test_new_type_keeps_the_parts_that_hold_and_takes_its_identity(memory, agent, fleet, put):
    fields = {"skipper": "date", "built": {"name": "launched"}}
    boat = {"kind": "type", "entity_type": "boat", "name": "ship", "fields": fields, "main_date": "built"}
    [answer] = agent.review.propose_all([boat | {"keys": ["colour"]}]).items
    assert [one.code for one in answer.left_out] == ["unfit_values", "not_unique"]
    memory.review.approve(answer.id)
    put("ship", name="Tern", launched="2020-01-01")
    assert memory.find("ship", "name=Tern").total == 2


def test_owners_edit_of_one_field_keeps_the_authors_synonyms(memory, agent, fleet):
    vetted = agent.review.propose_all([alias("craft", "boat"), alias("boat", "hull", "shell_code")])
    memory.review.approve(vetted.items[0].id, fields={"colour": {"name": "paint"}})
    assert memory.get("Puffin").fields == {"name": "Puffin", "hull": "Z 77/9", "paint": "blue"}


def test_owner_can_set_an_authors_synonyms_apart(memory, agent, fleet, only):
    agent.review.propose_all([alias("craft", "boat"), alias("boat", "hull", "shell_code")])
    assert only().folds == {"craft": "boat", "shell_code": "hull"}
    memory.review.approve(only().id, apart=["shell_code"])
    assert (memory.get("Puffin").type, memory.get("Puffin").preserved["shell_code"]) == ("boat", "Z 77/9")


def test_two_new_keys_of_a_type_become_one_field(memory, agent, put, only):
    put("contact", name="Ana", tier="4"), put("contact", name="Bo", club_level="gold", pet="cat")
    agent.review.propose_all([alias("contact", "club_level", "tier"), field("contact", "club_level", name="rank")])
    assert sorted(one.field for one in memory.review.pending().items) == ["club_level", "pet"]
    approve_all(memory)
    assert [memory.get(name).fields["rank"] for name in ("Ana", "Bo")] == ["4", "gold"]


def test_fact_needs_its_quote_its_value_and_its_subject_in_the_text(memory, agent, put):
    put("contact", name="Tomasz Wit", observed_at="2025-01-01"), put("contact", name="Zed Orr")
    source = put("message", speaker="Tom", text="We’ve moved to 4 Elm Road. Tom")
    fact = {"kind": "fact", "entities": "Tomasz Wit", "field": "address", "value": "4 Elm Road", "source": source}
    fact["quote"] = "We've moved to 4 Elm Road"
    wrong = [{"quote": "moved to 5 Oak Road"}, {"value": "5 Oak Road"}, {"entities": ["Zed Orr"]}]
    wrong.append({"entity_type": "contact", "entities": ["Tom"]})
    vetted = agent.review.propose_all([*(fact | one for one in wrong), fact], model="Sage")
    assert codes(vetted) == ["misquoted", "value_not_quoted", "subject_not_named", "near_entity", None]
    memory.review.approve(vetted.items[-1].id)
    assert memory.why("Tomasz Wit", "address").decisions[0].model == "Sage"


def test_fact_can_be_about_whom_a_chats_number_stands_for(memory, agent, put):
    put("contact", name="Ines Mora", phone="+44 20 7946 0321")
    source = put("message", conversation="Club", speaker="+44 (20) 7946-0321", text="No nuts for me")
    fact = {"kind": "fact", "entities": "Ines Mora", "field": "allergy", "value": "nuts", "quote": "No nuts"}
    assert codes(agent.review.propose_all([fact | {"source": source}])) == [None]


@pytest.fixture
def bank(memory):
    lines = [f"2026-0{month}-03,-{month}4.20,KORNER MART 10{month}" for month in range(1, 6)]
    lines += ["2026-02-09,-60.00,CASH MACHINE", "2026-03-11,-9.00,ZIPPO PRINT"]
    memory.import_file("bank.csv", "transaction", content="\n".join(["date,amount,description", *lines]).encode())


def test_payee_gets_its_category_with_its_card_or_after_it_was_filed(memory, agent, bank, only):
    ruled = only()
    groceries = {"kind": "filing", "payee": ruled.id, "category": "Groceries"}
    agent.review.propose_all([groceries])
    assert (only().filing.category, only().replaces) == ("Groceries", [ruled])
    memory.review.approve(ruled.id)
    assert codes(agent.review.propose_all([groceries])) == ["no_suggestion"]
    [payee] = [one for one in agent.review.material().payees if "id" in one]
    agent.review.propose_all([groceries | {"payee": payee["id"]}], model="Sage")
    memory.review.approve(only().id)
    found = memory.find("transaction", "category=Groceries")
    assert (found.total, memory.filing_rules.list().total) == (5, 1)
    assert memory.why(found.items[0].id, "category").decisions[0].model == "Sage"
    assert codes(agent.review.propose_all([groceries | {"payee": payee["name"]}])) == ["nothing_new"]


def test_category_reaches_the_lines_of_a_payee_that_was_merged_or_linked_by_hand(memory, agent, bank, put, only):
    memory.review.approve(only().id)
    put("transaction", description="Eggs", amount=-2, counterparty=put("company", name="Korner Group"))
    memory.merge("Korner Group", "company:Korner Mart")
    vetted = agent.review.propose_all([{"kind": "filing", "payee": "Korner Group", "category": "Food"}])
    memory.review.approve(vetted.items[0].id)
    assert memory.find("transaction", "category=Food").total == 6


def test_rule_of_the_authors_own_files_lines_that_no_card_has(memory, agent, bank):
    cash = {"kind": "filing", "where": ["description:CASH"], "set": {"category": "Cash"}}
    zippo = {"kind": "filing", "where": "description:ZIPPO", "set": {"counterparty": "Zippo", "category": "Office"}}
    wrong = [cash | {"where": ["colour=red"]}, cash | {"set": {"amount": "much"}}, cash | {"set": {"description": "x"}}]
    vetted = agent.review.propose_all([cash, zippo, *wrong])
    assert [one.filed for one in vetted.items] == [True, True, False, False, False]
    assert memory.review.preview(vetted.items[0].id).entities == 1
    memory.review.approve([one.id for one in vetted.items[:2]])
    [line] = memory.find("transaction", ["category=Office", "counterparty=Zippo"]).items
    assert (line.name, memory.find("transaction", "category=Cash").total) == ("ZIPPO PRINT", 1)


def test_erasing_a_payee_erases_the_advice_on_it(memory, agent, bank, put):
    put("company", name="Zippo")
    agent.review.propose_all([{"kind": "filing", "where": ["amount=-9"], "set": {"counterparty": "Zippo"}}])
    memory.erase("company:Zippo")
    assert (memory.review.pending(origin="agent").total, memory.verify().ok) == (0, True)
    assert agent.review.propose_all([]).change_id is None


def test_agent_is_shown_no_hidden_type_and_cannot_mark_it_read(memory, bank, put):
    put("note", title="Diary", text="A secret."), put("message", text="Hello")
    memory.agents.set("guest", hidden_types=["transaction", "note"])
    with Memory(memory.path, actor="guest") as guest:
        page = guest.review.material()
        assert not any(word in page.model_dump_json().lower() for word in ("secret", "korner", "cash"))
        cash = {"kind": "filing", "where": ["description:CASH"], "set": {"category": "Cash"}}
        assert codes(guest.review.propose_all([cash])) == ["hidden_type"]
        assert guest.review.propose_all(read_token=page.read_token).texts_read == 1
    assert [one["text"] for one in memory.review.material().texts] == ["A secret."]


def test_a_fact_finds_its_subject_by_an_inflected_word_and_says_what_it_replaces(memory, agent, put):
    put("contact", name="Ines Mora", notes="aunt", role="Clerk", observed_at="2020-01-01")
    put("contact", name="Jon Aas", notes="uncle")
    text = put("message", speaker="user", text="my aunts new job is pilot")
    fact = {"kind": "fact", "entity_type": "contact", "field": "role", "value": "pilot", "source": text}
    facts = [fact | {"quote": "job is pilot", "entities": [name]} for name in ("Ines Mora", "Jon Aas", "Relative")]
    hers, his, nobodys = agent.review.propose_all(facts).items
    assert hers.title == 'Record "pilot" as the role of "Ines Mora", in place of "Clerk"'
    assert (his.code, "a name that stands in the text" in nobodys.reason) == ("subject_not_named", True)


def test_a_model_is_shown_waiting_advice_in_the_words_in_which_it_gives_it(memory, agent, put):
    put("weighing", name="Weight", date="2026-03-02", kg=70)
    put("transaction", description="KIOSK 7", amount=-3), put("transaction", description="PLUMBER", amount=-90)
    rule = {"kind": "filing", "where": ["description:KIOSK"], "set": {"category": "Snacks"}}
    agent.review.propose_all([{"kind": "type", "entity_type": "weighing", "name": "weight"}, rule])
    shown = agent.review.material()
    assert (shown.cards[0]["main_date"], shown.cards[0]["advised"]) == ("date", {"name": "weight"})
    assert {one["lines"][0][0]: "advised" in one for one in shown.payees} == {"KIOSK 7": True, "PLUMBER": False}
