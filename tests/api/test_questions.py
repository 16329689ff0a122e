"""Everyday questions, each asked among records that a search by similarity would confuse with the answer."""

from decimal import Decimal

import pytest

from neotoma_core import Memory


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Asia/Shanghai"])
def test_open_tasks_due_before_friday(memory, put, names, zone):
    put("task", title="Overdue", due_date="2026-11-02")
    put("task", title="Written out", deadline="March 16, 2027", status="To do")
    put("task", title="Brought forward", due_date="2027-04-01")
    put("task", title="Brought forward", due_date="2027-03-17")
    for status in ("open", "done", "open"):
        put("task", title="Reopened", due_date="2027-03-18", status=status)

    put("task", title="Due on Friday", due_date="2027-03-19")
    put("task", title="Postponed", due_date="2027-03-15")
    put("task", title="Postponed", due_date="2027-03-22")
    put("task", title="Finished", due_date="2027-03-15")
    put("task", title="Finished", status="completed")
    put("task", title="Finished", status="open", observed_at="2024-01-01")
    put("task", title="Open the post before Friday")
    put("task", title="Vague", due_date="soon")
    put("invoice", number="77", status="open", due_date="2027-03-15")
    memory.delete(put("task", title="Deleted", due_date="2027-03-15"))

    with Memory(memory.path, timezone=zone) as reader:
        found = reader.find("task", ["status=open", "due_date<2027-03-19"], sort="due_date")
    assert names(found) == ["Overdue", "Written out", "Brought forward", "Reopened"]
    assert found.unreadable == 1


def test_all_payments_to_one_contact(memory, put, load):
    ida = put("contact", name="Ida Berg", email="ida@example.com")
    twin = put("contact", name="I. Berg")
    put("contact", name="Ida Bergman")
    lessons = "2025-01-10,Lesson,Ida Berg,-30.00,EUR\n" * 60
    load(
        "bank.csv",
        "transaction",
        "date,description,payee,amount,currency\n"
        + lessons
        + "2025-02-01,Sheet music,I. Berg,-12.50,EUR\n"
        + "2025-02-02,Exam fee,PAYPAL *IBERG,-45.00,GBP\n"
        + "2025-02-03,Lesson refunded,Ida Berg,30.00,EUR\n"
        + "2025-02-04,Lesson,Ida Bergman,-30.00,EUR\n"
        + "2025-02-05,Flowers for Ida Berg,Florist,-20.00,EUR\n",
    )
    put("transaction", description="Cash", counterparty="ida@example.com", amount=-10, currency="EUR")
    memory.merge(ida, twin)
    memory.link_text("transaction", "counterparty", "PAYPAL *IBERG", ida)

    for question in ({"where": ["amount<0"], "linked_to": ida}, {"where": ["amount<0", "counterparty=Ida Berg"]}):
        first, rest = (memory.find("transaction", offset=offset, **question) for offset in (0, 50))
        assert first.total == 63
        found = sorted(payment.name for payment in first.items + rest.items)
        assert found == ["Cash", "Exam fee", *["Lesson"] * 60, "Sheet music"]
        groups = memory.totals("transaction", sum="amount", **question).items
        assert {group.currency: group.sum for group in groups} == {"EUR": "-1822.50", "GBP": "-45.00"}


@pytest.mark.parametrize("pending", [["status!=done", "status!=cancelled"], ["status=open|in_progress|blocked"]])
def test_a_projects_pending_tasks(memory, put, names, pending):
    garden = put("project", name="Garden")
    for title, status in [("Dig", "started"), ("Plant", "blocked"), ("Plan", "done"), ("Pave", "cancelled")]:
        put("task", title=title, project="Garden", status=status)
    put("project", entity_id=garden, name="Back garden")
    put("task", title="Weed", project="Garden")
    put("task", entity_id=put("task", title="Fence", project="Shed"), project=garden)

    put("task", entity_id=put("task", title="Roof", project=garden), project="Shed")
    put("task", title="Dig", project="Front garden")
    put("task", title="Read about the back garden")
    put("event", title="Delivery", project=garden)

    assert names(memory.find("task", pending, linked_to=garden, sort="title")) == ["Dig", "Fence", "Plant", "Weed"]


def test_an_invoices_whole_dispute(memory, agent, put, write, load):
    put("company", name="Slate Roofing")
    put("company", name="Pane Glass")
    load("bills.csv", "invoice", "number,issuer,amount,status\n204,Slate Roofing,800,open\n", as_of="2025-01-05")
    invoice = memory.find("invoice").items[0].id
    said = {
        "paid": ("2025-03-01", "The rest went out today"),
        "disputed": ("2025-01-20", "You billed for tiles that never came"),
        "partly refunded": ("2025-02-10", "We have sent 150 back"),
    }
    for status, (day, text) in said.items():
        message = put("message", text=text, sent_at=day, observed_at=day)
        fields = {"number": "204", "issuer": "Slate Roofing", "status": status}
        write("invoice", by=agent, observed_at=day, source_message=message, **fields)
    put("agreement", title="150 back for the tiles", date="2025-02-03", about=invoice)
    put("transaction", description="Deposit", date="2025-01-06", amount=-400, invoice=invoice)
    put("transaction", description="Refund", date="2025-02-10", amount=150, invoice=invoice)
    memory.link(put("transaction", description="Balance", date="2025-03-01", amount=-400), "settles", invoice)

    namesake = put("invoice", number="204", issuer="Pane Glass", status="disputed")
    put("agreement", title="A refund for the window", date="2025-02-04", about=namesake)
    put("transaction", description="Gutters", date="2025-02-11", amount=-90, counterparty="Slate Roofing")

    first, *later = steps = memory.history(invoice, "status").items
    assert [step.value for step in steps] == ["open", "disputed", "partly refunded", "paid"]
    assert first.observation.source.name == "bills.csv"
    assert [memory.get(step.observation.source_message).name for step in later] == [said[s.value][1] for s in later]
    assert memory.get(invoice, at="2025-02-01").fields["status"] == "disputed"
    dated = memory.timeline(invoice, hops=1, kind="dated").items
    story = [item.entity_name for item in dated if item.entity_type != "message"]
    assert story == ["Deposit", "150 back for the tiles", "Refund", "Balance"]
    assert [Decimal(one.sum) for one in memory.totals("transaction", linked_to=invoice, sum="amount").items] == [-650]


def test_the_last_dentists_visit(memory, put, names):
    dentist = put("contact", name="Dr Amin", role="Dentist")

    def visit(title, start, **fields):
        return put("event", title=title, start=start, attendees=[dentist], **fields)

    visit("Filling", "2025-04-02T09:00:00Z")
    visit("Check-up", "2025-03-04", status="confirmed")
    visit("Check-up", "2024-09-03T09:00:00Z")

    put("event", entity_id=visit("Cleaning", "2025-05-06T09:00:00Z"), status="canceled")
    put("event", entity_id=visit("Crown", "2025-05-20T09:00:00Z"), start="2025-06-17T09:00:00Z")
    put("event", title="Dinner with a dentist", start="2025-05-25T19:00:00Z", attendees=["Joe"])
    put("task", title="Ring the dentist", due_date="2025-05-28", assignee=dentist)

    past = memory.find("event", ["start<2025-06-01", "status!=cancelled"], linked_to=dentist, sort="-start")
    assert names(past) == ["Filling", "Check-up", "Check-up"]
    assert past.items[0].fields["start"] == "2025-04-02T09:00:00Z"
