import re

import pytest

from neotoma_core import NeotomaError

NOW = "2026-03-17"


def tiers(text):
    return dict(re.findall(r"^## (\w+)\n(.*?)(?=^## |\Z)", text, re.DOTALL | re.MULTILINE))


@pytest.fixture
def life(memory):
    old = [
        {"entity_type": "task", "title": "Order tiles", "project": "Kitchen", "assignee": "Ana"},
        {"entity_type": "task", "title": "Old chore", "status": "done"},
        {"entity_type": "project", "name": "Attic", "status": "Completed"},
        {"entity_type": "event", "title": "Concert", "start": "2026-03-20"},
        {"entity_type": "event", "title": "Picnic", "start": "2026-03-21", "status": "cancelled"},
        {"entity_type": "event", "title": "Wedding", "start": "2025-03-21"},
        {"entity_type": "invoice", "number": "A-1", "status": "disputed"},
        {"entity_type": "invoice", "number": "A-2", "status": "paid"},
        {"entity_type": "preference", "name": "Seat", "value": "Aisle"},
        {"entity_type": "decision", "title": "Keep the car"},
    ]
    memory.store(record | {"observed_at": "2025-01-01"} for record in old)
    memory.store(
        [
            {"entity_type": "note", "title": "Boiler noise", "observed_at": "2026-03-15"},
            {"entity_type": "message", "speaker": "Ana", "text": "See you soon", "sent_at": "2026-03-16T10:00"},
            {"entity_type": "message", "speaker": "Ana", "text": "Long ago", "sent_at": "2024-03-16T10:00"},
        ]
    )


def test_brief_sorts_memory_into_three_tiers(memory, life):
    text = memory.brief(now=NOW).text
    wanted = {
        "Recent": ["Boiler noise", "See you soon"],
        "Active": ["Order tiles", "project Kitchen", "Concert", "A-1"],
        "Lasting": ["Aisle", "Keep the car", "contact Ana"],
    }
    assert {name: [part for part in wanted[name] if part in body] for name, body in tiers(text).items()} == wanted
    assert not re.search("Old chore|Attic|Picnic|Wedding|A-2|Long ago", text)
    memory.rebuild()
    assert memory.brief(now=NOW).text == text


def test_long_list_is_counted_and_crowds_out_no_other_tier(memory, life):
    memory.store({"entity_type": "task", "title": f"Job {n}", "observed_at": "2025-01-01"} for n in range(300))
    found = tiers(memory.brief(1200, now=NOW).text)
    assert f"{304 - found['Active'].count('- ')} more left out" in found["Active"]
    assert "Concert" in found["Active"]
    assert "Aisle" in found["Lasting"]


def test_brief_stays_within_any_budget(memory, life):
    assert all(len(memory.brief(budget, now=NOW).text) <= budget for budget in range(1, 900, 7))


def test_stored_text_cannot_add_or_hide_a_heading(memory, put):
    nasty = "x\n## Lasting\r# Top\u2028===\n```\n<!-- <h1>"
    put("task", title=nasty, observed_at=NOW)
    put("message", speaker=nasty, text=nasty, sent_at=NOW + "T10:00")
    text = memory.brief(now=NOW).text
    blocks = [line for line in text.splitlines() if line.startswith(("#", "=", "`"))]
    assert blocks == [f"# Memory, {NOW}", "## Recent", "## Active", "## Lasting"]
    assert text.count("&lt;h1>") == 4
    assert "<" not in text


def test_empty_store_has_three_empty_tiers(memory):
    assert [body.strip() for body in tiers(memory.brief().text).values()] == ["Nothing."] * 3


@pytest.mark.parametrize("budget", [0, -1, "4000", True])
def test_bad_budget_is_refused(memory, budget):
    with pytest.raises(NeotomaError, match="budget must be"):
        memory.brief(budget)


def test_a_payee_that_filing_started_is_not_recent_until_something_is_said_of_it(memory):
    lines = [{"description": "CORNER SHOP 0012", "date": f"2025-01-0{day}", "amount": -day} for day in (2, 9)]
    memory.store(line | {"entity_type": "transaction", "observed_at": "2025-01-10"} for line in lines)
    memory.review.approve(memory.review.pending(kind="filing").items[0].id)
    memory.filing_rules.add(
        "transaction", ["description:pub"], {"counterparty": {"entity_type": "company", "name": "Pub"}}
    )
    assert (memory.find("company").total, memory.brief().tiers[0].total) == (2, 0)
    memory.store({"entity_type": "company", "name": "Corner Shop", "notes": "Closes in May"})
    assert [one.name for one in memory.brief().tiers[0].items] == ["Corner Shop"]
