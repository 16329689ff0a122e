from datetime import UTC, date, datetime, timedelta

import pytest

from neotoma_core import Memory
from neotoma_core.demo import build
from tests.demo.conftest import TODAY


def names(page):
    return sorted(entity.name for entity in page.items)


def test_demo_has_a_few_hundred_entities_and_some_of_every_type(demo):
    counts = [summary.count for summary in demo.schemas.list().items]
    assert min(counts) > 0
    assert 200 < sum(counts) < 500


def test_owner_and_two_agents_wrote_it_over_the_year(demo):
    changes = demo.changes(limit=None).items
    assert {change.actor for change in changes} == {"owner", "assistant", "mail-agent"}
    assert len({change.recorded_at.strftime("%Y-%m") for change in changes}) >= 12


def test_year_was_written_in_order_and_has_changes_in_every_month(demo):
    items = demo.timeline(kind="changed", until=TODAY, limit=None).items
    days = [item.day for item in sorted(items, key=lambda item: item.observation.recorded_at)]
    assert days == sorted(days)
    assert len({(item.day.year, item.day.month) for item in items}) == 13


def test_dates_reach_a_few_weeks_ahead(demo):
    last = demo.timeline(kind="dated", newest_first=True, limit=1).items[0]
    assert timedelta(weeks=3) < last.day - TODAY < timedelta(weeks=6)


def test_every_email_is_an_example(demo):
    emails = [email for contact in demo.find("contact", limit=None).items for email in contact.fields.get("email", ())]
    assert {email.partition("@")[2] for email in emails} == {"example.com"}


def test_barcelona_has_finished_tasks_with_outcomes_and_a_decision(demo):
    closed = demo.find("task", "status=done|cancelled", linked_to="Barcelona trip")
    assert closed.total == 5
    assert all(task.fields["outcome"] for task in closed.items)
    assert names(demo.find("decision", linked_to="Barcelona trip")) == ["Stay in Gràcia, not by the beach"]


def test_each_trip_booked_its_own_flights(demo):
    tasks = demo.find("task", "title=Book flights").items
    assert sorted(task.names[task.fields["project"]] for task in tasks) == ["Barcelona trip", "Edinburgh trip"]


def test_kitchen_has_pending_tasks_of_every_kind(demo):
    pending = demo.find("task", ["status!=done"], linked_to="Kitchen renovation")
    assert {task.fields["status"] for task in pending.items} == {"open", "in_progress", "blocked"}


def test_each_status_of_the_invoice_leads_to_a_row_or_a_message(demo):
    first, *later = steps = demo.history("HP-2291", "status").items
    assert [step.value for step in steps] == ["open", "disputed", "partly refunded", "paid"]
    assert str(first.observation.source) == "harbour-plumbing-invoice.csv, row 2"
    for step, word in zip(later, ["dispute", "240", "paid"], strict=True):
        assert word in demo.get(step.observation.source_message).fields["text"]


def test_invoice_is_linked_to_its_agreement_and_its_payments(demo):
    assert names(demo.find("agreement", linked_to="HP-2291")) == ["Partial refund on the boiler repair"]
    payments = demo.find("transaction", linked_to="HP-2291", sort="date").items
    assert [payment.fields["amount"] for payment in payments] == ["-900.00", "240.00", "-940.00"]
    assert names(demo.related("HP-2291", relation="settles")) == ["HARBOUR PLUMBING BALANCE"]


def test_last_appointment_was_cancelled_and_the_next_one_moved(demo):
    *_, visit, cancelled, moved = demo.find("event", linked_to="Priya Nair", sort="start").items
    assert (visit.name, visit.fields["status"]) == ("Dentist: filling", "confirmed")
    assert cancelled.fields["status"] == "cancelled"
    starts = [step.value for step in demo.history(moved.id, "start").items]
    assert starts == ["2025-06-23T09:00:00Z", "2025-06-30T14:00:00Z"]


@pytest.mark.parametrize("field", ["role", "company", "address"])
def test_maya_was_different_six_months_ago(demo, field):
    then = demo.get("Maya Okafor", at=TODAY - timedelta(days=183))
    assert then.fields[field] != demo.get("Maya Okafor").fields[field]


def test_correction_stands_against_the_later_write_of_an_agent(demo):
    winner, *others = demo.why("Daniel Weiss", "role").observations
    assert (winner.value, winner.actor) == ("CTO", "owner")
    assert [(one.value, one.actor) for one in others if one.observed_at > winner.observed_at] == [
        ("Senior engineer", "mail-agent")
    ]


def test_money_is_in_two_currencies_and_some_payees_are_unresolved(demo):
    assert sorted(group.currency for group in demo.totals("transaction", sum="amount").items) == ["EUR", "GBP"]
    shopping = demo.find("transaction", "counterparty=AMZN*2K4").items
    assert {payment.preserved["counterparty"] for payment in shopping} == {"AMZN*2K4"}


def test_review_queue_holds_just_what_the_story_put_there(demo):
    assert {(one.kind, one.entity_type, one.field) for one in demo.review.pending().items} == {
        ("duplicate", "transaction", None),
        ("fact", "transaction", "invoice"),
        ("field", "task", "estimate_hours"),
        ("field", "contact", "met_at"),
        ("field", "contact", "nickname"),
        ("field", "event", "booking_reference"),
        ("type", "book", None),
        ("duplicate", "contact", None),
        ("conflict", "contact", "role"),
        ("alias", "contact", "dob"),
        ("alias", "todo", None),
        ("retype", "event", "status"),
        ("field", "contact", "diet"),
        ("fact", "contact", "role"),
        ("filing", "message", None),
        ("filing", "transaction", None),
    }


def test_only_true_duplicates_are_suggested(demo):
    pairs = [[entity.name for entity in card.entities] for card in demo.review.pending(kind="duplicate").items]
    assert sorted(pairs) == [
        ["Alex Kim", "Alex Kim"],
        ["Owen Gallagher", "Owen Galagher"],
        ["POS RIVERSIDE POOL SHOP 0031", "Swimming goggles"],
    ]


def test_rule_files_a_raw_bank_line_under_its_payee_and_a_category(demo):
    lines = demo.find("transaction", "counterparty=Lantern Books").items
    assert {(line.name, line.fields["category"]) for line in lines} == {
        ("POS LANTERN BOOKS 21", "Books"),
        ("SQ *LANTERN BOOKS", "Books"),
    }
    assert demo.why(lines[0].id, "counterparty").matched == {"description": lines[0].name}


def test_one_speaker_is_filed_by_her_nickname_and_one_card_asks_between_namesakes(demo):
    assert {one.fields["speaker"] for one in demo.find("message", "sent_by=Aoife Byrne").items} == {"Eef"}
    asking = [card for card in demo.review.pending(kind="filing").items if len(card.entities) > 1]
    assert [[one.name for one in card.entities] for card in asking] == [["Alex Kim", "Alex Kim"]]


def test_a_nickname_in_the_chat_is_a_mention(demo):
    assert [one.matched for one in demo.mentions("Daniel Weiss").items] == ["Dani"]


def test_vault_reaches_people_by_their_aliases_and_has_tasks(demo):
    assert {"Cal Reid", "2025-06-13"} <= set(names(demo.related("Callum Reid", entity_type="note")))
    tasks = demo.find("task", linked_to="note:Garden").items
    assert [task.fields["status"] for task in tasks] == ["done", "open", "cancelled"]


def test_a_payment_waits_to_settle_its_invoice(demo):
    [card] = demo.review.pending(kind="fact", entity_type="transaction").items
    assert [one.name for one in card.entities] == ["TRANSFER TO MERIDIAN HEALTH MH1182", "MH-1182"]


def test_assistants_suggestions_are_marked_as_demo_data_and_change_nothing(demo):
    cards = demo.review.pending(origin="agent").items
    assert {card.field: card.origin for card in cards} == {"met_at": "rule", "role": "agent", "diet": "agent"}
    assert {(advice.by, advice.demo) for card in cards for advice in card.advice} == {("assistant", True)}
    assert demo.get("Femi Adeyemi").fields["role"] == "Developer"


@pytest.mark.parametrize(
    "today",
    [date(2024, 2, 29), date(2025, 1, 1), date(2024, 12, 31), date(2025, 3, 1), date(2025, 3, 30), None],
    ids=str,
)
def test_story_holds_on_any_day(tmp_path, today):
    today = today or datetime.now(UTC).date()
    build(tmp_path / "demo.db", today, "Europe/Dublin")
    with Memory(tmp_path / "demo.db") as memory:
        assert memory.verify().ok
        assert memory.get("HP-2291").fields["status"] == "paid"
        assert (memory.review.pending().total, memory.review.pending(kind="filing").total) == (23, 8)
        assert memory.find("event", [f"start<{today}", "status=confirmed"], linked_to="Priya Nair").total == 3
        assert memory.find("event", f"start<{today.year}-01-01", linked_to="Edinburgh trip").total == 1


def test_one_day_gives_one_digest_in_any_environment(demo, tmp_path, monkeypatch):
    monkeypatch.setenv("NEOTOMA_TIMEZONE", "Asia/Tokyo")
    build(tmp_path / "same.db", TODAY)
    build(tmp_path / "next.db", TODAY + timedelta(days=1))
    with Memory(tmp_path / "same.db") as same, Memory(tmp_path / "next.db") as following:
        assert same.digest() == demo.digest() != following.digest()
