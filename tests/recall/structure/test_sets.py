from datetime import date, timedelta

import pytest

from neotoma_core.recall.periods import period_at
from neotoma_core.recall.text.words import tokens

NOW = "2027-03-17"  # A Wednesday.


@pytest.fixture
def ask(memory):
    return lambda question, budget=4000: memory.recall(question, budget, now=NOW)


@pytest.fixture
def home(memory):
    def task(title, due, status="open", **more):
        return {"entity_type": "task", "title": title, "due_date": due, "status": status, **more}

    def payment(what, day, amount, who, currency="EUR"):
        fields = {"description": what, "date": day, "amount": amount, "counterparty": who, "currency": currency}
        return {"entity_type": "transaction", **fields}

    memory.store([{"entity_type": "contact", "name": name} for name in ("Ana Ruiz", "Anabel Roy", "Jan Bos")])
    memory.store(
        [
            task("Tiles", "2027-03-18", project="Kitchen refit", priority="high"),
            task("Sink", "2027-03-19", "blocked", project="Kitchen refit", assignee="Ana Ruiz"),
            task("Quote", "2027-03-01", "done", project="Kitchen refit"),
            task("Island", "2027-04-02", "cancelled", project="Kitchen refit"),
            task("Tax", "2027-03-10", "in_progress", tags=["money"]),
            payment("P1", "2027-03-01", "-10.10", "Ana Ruiz"),
            payment("P2", "2027-03-15", "-200.20", "Ana Ruiz"),
            payment("P3", "2027-02-28", "-5", "Ana Ruiz", "GBP"),
            payment("P4", "2027-03-05", "30", "Ana Ruiz"),
            payment("P5", "2027-03-06", "-7", "Anabel Roy"),
            payment("P6", "2026-03-06", "-8", "Jan Bos"),
            payment("P7", "2027-01-06", "-9", "Banana Stall"),
        ]
    )


SETS = {
    "tasks due before Friday": "Tax Tiles Quote",
    "Which tasks are due by Friday?": "Tax Tiles Sink Quote",
    "open tasks with a deadline before 19 March": "Tax Tiles",
    "what's due tomorrow?": "Tiles",
    "tasks due next month": "Island",
    "What is overdue?": "Tax",
    "which tasks of the kitchen project are pending": "Tiles Sink",
    "outstanding kitchen tasks": "Tiles Sink",
    "What's left to do for the kitchen?": "Tiles Sink",
    "finished or cancelled tasks": "Quote Island",
    "tasks that aren't blocked": "Tax Tiles Quote Island",
    "high priority to-dos": "Tiles",
    "tasks assigned to Ana": "Sink",
    "tasks without a project": "Tax",
    "payments to Ana in March": "P1 P2",
    "What did I pay Ana Ruiz last month?": "P3",
    "payments from Ana": "P4",
    "transactions with Ana between 2027-03-01 and 2027-03-05": "P1 P4",
    "payments to Jan": "P6",
    "payments in March 2026": "P6",
    "payments from January to February": "P7 P3",
    "payments over €100": "P2",
    "payments to the banana stall": "P7",
    "my last payment to Ana": "P2",
    "first payment to Ana": "P3",
    "last 2 payments to Ana": "P2 P1",
    "my two latest payments to Ana": "P2 P1",
    "biggest payment in March": "P2",
    "payments of 7": "P5",
    "payments in January and February": "P7 P3",
    "payments in Q1 2026": "P6",
    "did I pay Ana in March?": "P1 P2",
    "tasks that aren't done or cancelled": "Tax Tiles Sink",
    "tasks neither done nor blocked": "Tax Tiles Island",
    "blocked and open tasks": "Tiles Sink",
    "tasks due Thursday or Friday": "Tiles Sink",
    "tasks due after today but before April": "Tiles Sink",
    "unassigned tasks": "Tax Tiles Quote Island",
}


def test_set_questions_become_queries_that_find_repeats(memory, home, ask):
    got = {}
    for question in SETS:
        found = ask(question)
        query = found.query
        assert query, (question, found.notes)
        assert memory.find(query.entity_type, query.where, query.linked_to).total == query.total
        assert f"find {query.entity_type}" in found.text or found.text.startswith("## What is due")
        assert f"Total: {query.total}." in found.text
        got[question] = " ".join(memory.get(piece.entity_id).name for piece in found.pieces)
    assert got == SETS


@pytest.mark.parametrize("question", ["payments to Anabel or Jan", "how much did I pay Anabel and Jan"])
def test_payments_to_two_payees_are_those_to_either(home, ask, question):
    query = ask(question).query
    assert (query.total, query.sums[0].sum, query.matching) == (2, "-15.00", ["Anabel Roy or Jan Bos"])


def test_amounts_are_summed_for_each_currency(home, ask):
    assert "Sum: -210.30 EUR, -5.00 GBP." in ask("how much did I pay Ana").text


@pytest.mark.parametrize(
    "question",
    [
        "tasks due before the wedding",
        "payments to Zed in March",
        "tasks not due on Friday",
        "tasks due on 03/04/2027",
    ],
)
def test_question_that_is_not_wholly_read_runs_no_query_and_says_so(home, ask, question):
    found = ask(question)
    assert found.query is None
    assert "falls back to ranking" in found.notes[0]
    assert found.text.startswith(found.notes[0])
    assert ask(question, 100).text.startswith("No query was run")


def test_name_that_fits_two_payees_runs_no_query_and_shows_both(home, put, ask):
    put("contact", name="Ana Silva")
    put("transaction", description="P8", date="2027-03-02", amount="-1", counterparty="Ana Silva")
    found = ask("payments to Ana in March")
    assert found.query is None
    assert "P1" in found.text
    assert "P8" in found.text


def test_unsigned_amounts_and_unlinked_payees_are_found(put, ask):
    put("transaction", description="Lesson", date="2027-03-02", amount="35", counterparty="Ana")
    put("transaction", description="Fruit", date="2027-03-02", amount="3", counterparty="Banana")
    assert "Total: 1. Sum: 35." in ask("payments to Ana in March").text


def test_name_in_a_description_is_a_whole_word_even_if_it_is_a_contacts(put, ask):
    put("contact", name="Ana Lopez")
    for description in ("ANA LOPEZ CLEANING", "BANANA BAR", "To Ana"):
        put("transaction", description=description, date="2027-03-02", amount="-10")
    found = ask("payments to Ana in March")
    assert found.query.total == 2
    assert "Sum: -20." in found.text


def test_what_a_query_cannot_count_is_named(home, put, ask):
    put("transaction", description="Transfer to Ana", date="2027-03-02", amount="-1")
    put("transaction", description="Cash", counterparty="Ana Ruiz", amount="-2")
    found = ask("payments to Ana in March")
    assert found.query.total == 2
    assert "1 with no date" in found.text
    assert "Transfer to Ana" in found.text.partition("## Not counted")[2]


def test_open_members_come_first_even_where_few_fit(memory, ask):
    done = {"entity_type": "task", "status": "done", "due_date": "2027-01-01"}
    memory.store([*({**done, "title": f"Old {n}"} for n in range(50)), {**done, "title": "New", "status": "open"}])
    found = ask("tasks due before Friday", 400)
    assert found.query.total == 51
    assert [piece.text for piece in found.pieces[:2]] == ["New (status: open)", "Old 0 (status: done)"]


def test_tasks_of_a_trip_are_those_of_the_one_that_is_not_over(put, ask):
    for name, status in (("Barcelona trip", "done"), ("Barcelona trip 2027", "planning")):
        put("project", name=name, status=status)
        put("task", title="Pack", project=name)
    assert ask("tasks for the Barcelona trip").query.where == ["project=Barcelona trip 2027"]
    assert ask("tasks for the Barcelona trip last year").query is None


def test_messages_are_from_their_speaker_and_meetings_with_all_who_are_named(home, put, ask):
    said = put("message", speaker="Ana Ruiz", text="Hello")
    put("message", speaker="Jan Bos", text="Ana is late")
    both = put("event", title="Lunch", start=NOW, attendees=["Ana Ruiz", "Anabel Roy"])
    put("event", title="Tea", start=NOW, attendees=["Ana Ruiz"])
    assert [piece.entity_id for piece in ask("messages from Ana").pieces] == [said]
    assert [p.entity_id for p in ask("meetings with Ana and Anabel").pieces if p.kind == "entity"] == [both]


def test_free_links_count_as_belonging_to_a_project(memory, home, put, ask):
    memory.link(put("task", title="Lights"), "part_of", "Kitchen refit")
    assert ask("which tasks of the kitchen project are pending").query.total == 3


def test_field_and_type_can_be_asked_for_as_soon_as_they_are_approved(memory, put, ask):
    for name, size in (("Ana", 38), ("Bo", 41), ("Cy", 44), ("Di", 40)):
        put("contact", name=name, shoe_size=size)
    for title, pages in (("Dune", 600), ("Emma", 400), ("Kim", 250)):
        put("book", title=title, pages=pages)
    assert ask("contacts with shoe size over 40").query is None
    for suggestion in memory.review.pending().items:
        memory.review.approve(suggestion.id)
    query = ask("contacts with shoe size over 40").query
    assert (query.where, query.total) == (["shoe_size>40"], 2)
    assert ask("Who has a shoe size of at least 40?").query.total == 3
    assert ask("books with more than 300 pages").query.total == 2


def test_details_give_way_to_members_and_the_rest_is_counted(memory, ask):
    memory.store({"entity_type": "task", "title": f"Job {n}", "due_date": NOW, "notes": "x " * 60} for n in range(120))
    assert len(ask("tasks due before Friday").pieces) == 120
    cut = ask("tasks due before Friday", 800)
    assert cut.query.total == 120
    assert f"{120 - len(cut.pieces)} of 120 left out" in cut.text


@pytest.mark.parametrize(
    ("words", "lean", "first", "last"),
    [
        ("Friday", "near", "2027-03-19", "2027-03-19"),
        ("Friday", "past", "2027-03-12", "2027-03-12"),
        ("last Wednesday", "near", "2027-03-10", "2027-03-10"),
        ("Friday next week", "near", "2027-03-26", "2027-03-26"),
        ("last week", "near", "2027-03-08", "2027-03-14"),
        ("this weekend", "near", "2027-03-20", "2027-03-21"),
        ("next month", "near", "2027-04-01", "2027-04-30"),
        ("last quarter", "near", "2026-10-01", "2026-12-31"),
        ("the next two weeks", "near", "2027-03-17", "2027-03-31"),
        ("the past month", "near", "2027-02-17", "2027-03-17"),
        ("April", "past", "2026-04-01", "2026-04-30"),
        ("last March", "near", "2026-03-01", "2026-03-31"),
        ("March last year", "near", "2026-03-01", "2026-03-31"),
        ("March 3rd, 2025", "near", "2025-03-03", "2025-03-03"),
        ("the 20th of March", "past", "2026-03-20", "2026-03-20"),
        ("2026-02", "near", "2026-02-01", "2026-02-28"),
    ],
)
def test_periods_count_from_today(words, lean, first, last):
    period = period_at(tokens(words), date.fromisoformat(NOW), lean)
    assert (str(period.first), str(period.after - timedelta(days=1))) == (first, last)
    assert period.length == len(tokens(words))
