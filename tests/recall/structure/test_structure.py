import shutil
from datetime import date

import pytest

from neotoma_core import Memory
from neotoma_core.recall.asking import Asked, Section
from neotoma_core.recall.structure import answering
from neotoma_core.recall.structure.question import Question

NOW = "2027-03-17"


@pytest.fixture(scope="module")
def demo_file(tmp_path_factory, demo_of):
    return shutil.copy(demo_of(date(2026, 12, 23)), tmp_path_factory.mktemp("structure"))


@pytest.fixture
def ask_demo(demo_file):
    with Memory(demo_file) as memory:
        yield lambda question, budget=4000: memory.recall(question, budget, now="2026-12-23")


@pytest.fixture
def ask(memory):
    return lambda question, budget=4000: memory.recall(question, budget, now=NOW)


@pytest.fixture
def say(put):
    return lambda speaker, day, text: put("message", conversation="Chat", speaker=speaker, text=text, sent_at=day)


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


DISPUTE = ["Did we settle the invoice dispute?", "Was the dispute resolved?", "what happened with the disputed invoice"]


@pytest.mark.parametrize("question", [*DISPUTE, "How did the plumber dispute end?", "Tell me about HP-2291"])
def test_demo_dispute_comes_with_agreement_and_payment_in_order(ask_demo, question):
    text = ask_demo(question).text
    assert in_order(text[text.index("## HP-2291") :], "disputed", "Partial refund", "HARBOUR PLUMBING BALANCE")
    assert "ent_" not in text


@pytest.mark.parametrize("question", DISPUTE)
@pytest.mark.parametrize("shape", ["status", "note", "both", "link", "chain", "party"])
def test_dispute_is_told_in_order_whatever_its_shape(memory, put, ask, shape, question):
    put("company", name="Acme", observed_at="2026-01-01")
    invoice = put("invoice", number="A-17", issuer="Acme", amount="500", status="open", observed_at="2026-01-05")
    other = put("invoice", number="A-18", issuer="Acme", amount="70", status="open", observed_at="2026-06-01")
    put("transaction", description="Unrelated", date="2026-06-02", amount="-70", counterparty="Acme", invoice=other)
    about = (
        {"about": [invoice]} if shape in ("status", "note", "both") else {"about": ["Acme"]} if shape == "party" else {}
    )
    paying = {"invoice": invoice} if shape in ("status", "note", "both") else {"counterparty": "Acme"} if about else {}
    agreed = put("agreement", title="Half back", date="2026-02-01", **about)
    paid = put("transaction", description="Final transfer", date="2026-02-09", amount="-250", **paying)
    if shape in ("status", "party"):
        put("invoice", entity_id=invoice, status="disputed", notes="Overcharged", observed_at="2026-01-20")
        put("invoice", entity_id=invoice, status="paid", notes=None, observed_at="2026-02-09")
    elif shape == "note":
        put("note", title="Overcharged", text="We dispute the hours.", date="2026-01-20", **about)
    elif shape == "both":
        put("note", title="Invoice dispute", text="Overcharged.", date="2026-01-20", **about)
        put("invoice", entity_id=invoice, status="paid", observed_at="2026-02-09")
    else:
        note = put("note", title="Overcharged", date="2026-01-20")
        memory.link(note, "disputes", invoice)
        memory.link(agreed, "resolves", note if shape == "chain" else invoice)
        memory.link(paid, "fulfils", agreed if shape == "chain" else invoice)
    text = ask(question).text
    assert in_order(text, "Overcharged", "Half back", "Final transfer")
    assert "Unrelated" not in text


@pytest.mark.parametrize("question", ["What is the status of the Barcelona trip?", "How is the trip going?"])
def test_demo_trip_has_its_tasks_and_outcomes_and_not_last_years(ask_demo, question):
    found = ask_demo(question)
    structure = "\n".join(piece.text for piece in found.pieces if piece.kind != "message")
    for outcome in ("286.40 euros for two", "valid for ten years", "We take the train", "Claim for the delayed"):
        assert outcome in structure
    assert "Edinburgh" not in structure
    assert "118 euros" not in structure
    assert all(piece.at and piece.reason for piece in found.pieces)


def test_namesake_trips_are_told_apart_by_what_is_current_or_by_year(put, ask):
    for name, status, day, task in (
        ("Barcelona trip 2027", "planning", "2026-12-01", "Book the hostel"),
        ("Barcelona trip", "done", "2026-02-01", "Return the scooter"),
    ):
        put("project", name=name, status=status, observed_at=day)
        put("task", title=task, project=name, observed_at=day)
    current = ask("What is the status of the Barcelona trip?")
    assert "hostel" in current.text
    assert "scooter" not in current.text
    assert "could also mean Barcelona trip." in " ".join(current.notes)
    earlier = ask("How did last year's Barcelona trip go?").text
    assert "scooter" in earlier
    assert "hostel" not in earlier


def test_demo_dentist_visits_skip_the_cancelled_one(ask_demo):
    assert [p.text[:22] for p in ask_demo("When did I last see the dentist?").pieces] == ["event Dentist: filling"]
    assert "crown fitting" in ask_demo("When is my next dentist appointment?").pieces[0].text


@pytest.mark.parametrize("question", ["When did I last see the dentist?", "When was my most recent dentist visit?"])
@pytest.mark.parametrize("by_role", [False, True])
def test_last_visit_is_past_and_not_cancelled(put, ask, by_role, question):
    put("contact", name="Dr Ito", role="Dentist" if by_role else "Friend")
    what = {"title": "Check-up", "attendees": ["Dr Ito"]} if by_role else {"title": "Dentist"}
    put("event", start="2026-06-01T09:00", **what)
    last = put("event", start="2027-01-12T09:00", **what)
    put("event", start="2027-03-01T09:00", status="canceled", **what)
    put("event", start="2027-03-05", title="Lunch", notes="Talked about my dentist.")
    coming = put("event", start="2027-04-02", **what)
    assert [piece.entity_id for piece in ask(question).pieces] == [last]
    assert [piece.entity_id for piece in ask("When do I next see the dentist?").pieces] == [coming]


@pytest.mark.parametrize(
    ("question", "days"),
    [
        ("When did I last see the dentist?", ["2027-02-10"]),
        ("When did I first see the dentist?", ["2026-06-01"]),
        ("When did I last see the dentist before February?", ["2027-01-12"]),
        ("How many times did I see the dentist this year?", ["2027-01-12", "2027-02-10"]),
        ("upcoming dentist appointments", ["2027-04-02", "2027-10-02"]),
        ("my last cancelled dentist appointment", ["2027-03-01"]),
    ],
)
def test_visits_are_picked_by_order_and_period_and_an_errand_is_none(put, ask, question, days):
    for day in ("2026-06-01", "2027-01-12", "2027-02-10", "2027-04-02", "2027-10-02"):
        put("event", title="Dentist", start=day)
    put("event", title="Dentist", start="2027-03-01", status="cancelled")
    put("event", title="Call the dentist about the bill", start="2027-03-05")
    assert [piece.at for piece in ask(question).pieces] == days


def test_last_years_namesake_gives_neither_its_chat_nor_its_decisions(put, say, ask):
    put("project", name="Barcelona trip 2026", status="done", observed_at="2025-12-01")
    put("decision", title="Rent a scooter", about=["Barcelona trip 2026"], date="2025-12-02")
    say("user", "2025-12-03T10:00", "The Barcelona trip was rainy.")
    put("project", name="Barcelona trip 2027", status="planning", observed_at="2026-12-01")
    say("user", "2026-11-20T10:00", "For the Barcelona trip we decided on a hostel.")
    status = ask("What is the status of the Barcelona trip?").text
    assert "hostel" in status
    assert "rainy" not in status
    decided = ask("What did we decide about the trip?").text
    assert "hostel" in decided
    assert "scooter" not in decided


def test_trip_that_is_not_recorded_is_not_passed_off_as_another(put, ask):
    put("project", name="Barcelona trip", status="planning")
    assert ask("What is the status of the Tokyo trip?").text.startswith('No record is called "tokyo trip".')
    assert ask("What is the status of the Barcelona trip?").text.startswith("## Barcelona trip")


@pytest.mark.parametrize(("name", "typed"), [("Will May", "Will"), ("Søren Müller", "soren"), ("李明", "李明")])
def test_person_is_found_whatever_the_name(put, ask, name, typed):
    put("contact", name=name)
    assert ask(f"Who is {typed}?").text.startswith(f"## {name} (contact)")


@pytest.mark.parametrize("question", ["What did Caroline say about errands?", "What does Caroline paint?"])
def test_speaker_who_is_a_contact_leaves_the_budget_to_what_was_said(memory, put, say, ask, question):
    memory.store({"entity_type": "task", "title": f"Errand {n}", "assignee": "Caroline"} for n in range(60))
    say("Caroline", "2027-01-01T10:00", "I paint between errands.")
    assert ask(question).text.index("# Chat") <= 402


def test_latest_news_of_a_project_is_not_just_its_last_event(ask_demo):
    assert "Renew passport" in ask_demo("What is the latest on the Barcelona trip?").text


def test_decision_about_the_trip_is_found_through_its_link(ask_demo):
    found = ask_demo("What did we decide about the trip?")
    assert "Stay in Gràcia" in found.pieces[0].text
    assert "builds the cabinets" not in found.text


def test_decision_is_found_by_its_own_words(put, ask):
    wanted = put("decision", title="Go by train", text="No flying on this trip.", date="2027-01-04")
    put("decision", title="Paint it green", date="2027-02-04")
    assert [piece.entity_id for piece in ask("What was decided about the trip?").pieces] == [wanted]


@pytest.mark.parametrize(
    "question",
    [
        "When did I last mention the budget?",
        "When was the last time I talked about budgets?",
        "my latest message on the budget",
    ],
)
@pytest.mark.parametrize("owner", ["user", "Me", "Robin"])
def test_last_mention_is_the_owners_latest(memory, put, say, ask, owner, question):
    if owner == "Robin":
        memory.settings.update(owner_id=put("contact", name="Robin Hale"))
    latest = say(owner, "2027-02-01T10:00", "The budget is tight.")
    say(owner, "2027-01-01T10:00", "Budget, budget, budget.")
    say("assistant", "2027-02-01T10:01", "I noted the budget.")
    say("Ana", "2027-03-01T10:00", "What budget?")
    say(owner, "2027-03-02T10:00", "Good morning.")
    assert [piece.entity_id for piece in ask(question).pieces] == [latest]


def test_without_a_sign_of_the_owner_any_person_counts_and_a_deleted_message_never(memory, say, ask):
    first = say("Kim", "2027-01-01T10:00", "The budget is 500.")
    second = say("Lee", "2027-02-01T10:00", "The budget is 600.")
    say("Assistant", "2027-03-01T10:00", "Your budget is 600.")
    assert ask("When did I last mention the budget?").pieces[0].entity_id == second
    assert ask("When did Kim last mention the budget?").pieces[0].entity_id == first
    memory.delete(second)
    assert ask("When did I last mention the budget?").pieces[0].entity_id == first


@pytest.mark.parametrize("question", ["Who is the dentist?", "priya.nair@example.com", "What is Priya's phone number?"])
def test_entity_is_named_by_role_key_or_part_of_its_name(ask_demo, question):
    assert ask_demo(question).text.startswith("## Priya Nair (contact)")


def test_long_chain_keeps_its_start_and_end_and_counts_the_rest(put, ask):
    for day in range(1, 29):
        put("project", name="Roof", status=f"stage {day:02}", observed_at=f"2026-02-{day:02}")
    found = ask("What is the status of the roof?", 500)
    assert in_order(found.text, "stage 01", "stage 28")
    assert f"{29 - len(found.pieces)} of 29 left out" in found.text
    assert "neotoma history" in found.text


@pytest.mark.parametrize("budget", [1, 40, 90, 200, 450, 1000])
def test_text_stays_within_any_budget(ask_demo, budget):
    for question in (*DISPUTE, "Alex Kim", "open tasks", "When did I last see the dentist?", "notes on Maya"):
        found = ask_demo(question, budget)
        assert len(found.text) <= budget
        assert all(piece.text in found.text for piece in found.pieces)


@pytest.mark.parametrize(
    "question", ["What events has Caroline attended?", "What do Caroline and Melanie like?", "Which tasks are open?"]
)
def test_store_of_conversations_leaves_the_whole_budget_to_ranking(memory, put, question):
    put("message", conversation="Caroline and Melanie", speaker="Caroline", text="I went to a parade.")
    asked = Asked(question, date(2027, 3, 17), memory.settings.get())
    with memory._session.reading() as reader:
        assert answering.evidence(Question(reader, asked), 4000) == Section()


def test_conversation_is_shown_when_it_is_asked_for(ask_demo):
    text = ask_demo("Show me the Kitchen quotes conversation").text
    assert in_order(text, "All three quotes", "We are going with her", "old cooker")


def test_entity_that_explains_little_of_a_question_takes_little_of_the_budget(put, say, ask):
    put("contact", name="Caroline")
    for number in range(60):
        put("task", title=f"Errand number {number}", assignee="Caroline")
    say("Caroline", "2027-01-01T10:00", "I painted a sunset by the lake.")
    found = ask("Which sunset did Caroline paint by the lake?", 2000)
    assert sum(len(piece.text) for piece in found.pieces if piece.kind != "message") < 600
    assert "I painted a sunset by the lake." in found.text


def test_fallback_finds_entities_by_their_words(put, ask):
    put("note", title="House", text="The wifi password is on the fridge.")
    put("note", title="Garden", text="Prune in March.")
    text = ask("Where is the wifi password?").text
    assert "on the fridge" in text
    assert "Prune" not in text


@pytest.mark.parametrize(
    "question",
    ['"', "tasks due 2027-13-45", "tasks between", "payments over", "tasks NEAR( * ^", "tasks due in 999 years",
     "任务 🙂", "payments between 5 and", "tasks due before the end of", "payments from", "not tasks not"],
)  # fmt: skip
def test_odd_questions_get_an_answer(ask_demo, question):
    assert len(ask_demo(question, 600).text) <= 600
