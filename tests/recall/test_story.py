from datetime import UTC, datetime

import pytest

from neotoma_core import Memory, clock

MARCH, MAY = "2024-03-15T12:00:00Z", "2024-05-15T12:00:00Z"


def on(day):
    return clock.turned_back(datetime.fromisoformat(day).replace(tzinfo=UTC))


def names(page):
    return [item.entity.name for item in page.items]


def linked(memory, entity, **when):
    return sorted(one.name for page in memory.neighbours(entity, **when).types.values() for one in page.items)


@pytest.fixture(scope="module")
def new_store(tmp_path_factory):
    """A store that is older than all that these tests record."""
    with on("2023-01-01"), Memory(tmp_path_factory.mktemp("old") / "memory.db") as opened:
        return opened.path


@pytest.fixture
def ada(put):
    with on("2024-01-01"):
        return put("contact", name="Ada Byron", company="Looms")


def test_a_story_runs_newest_first_across_types_and_is_paged(memory, put, ada):
    put("message", text="Hello", sent_by=ada, sent_at="2024-03-02T09:00:00Z")
    put("transaction", description="Fee", counterparty=ada, date="2024-03-03", amount="-5")
    put("event", title="Tea", attendees=[ada], start="2024-03-01")
    put("task", title="Write back", assignee=ada, observed_at="2024-02-01")
    story = memory.story(ada)
    assert [(one.entity.name, one.date_field, one.relations) for one in story.items] == [
        ("Fee", "date", ["counterparty"]),
        ("Hello", "sent_at", ["sent_by"]),
        ("Tea", "start", ["attendees"]),
        ("Write back", None, ["assignee"]),
    ]
    part = memory.story(ada, limit=2, offset=1)
    assert (names(part), part.total) == (["Hello", "Tea"], 4)
    narrowed = memory.story(ada, "event")
    assert (names(narrowed), narrowed.total, narrowed.kinds) == (["Tea"], 1, story.kinds)


def test_a_message_names_the_format_of_its_file(memory, put):
    bo = put("contact", name="Bo", email="bo@example.com")
    mail = b"From: bo@example.com\nTo: me@example.com\nDate: Fri, 1 Mar 2024 09:00:00 +0000\nSubject: Hi\n\nHello\n"
    memory.import_file("hi.eml", content=mail)
    assert memory.story(bo).last_contact.channel == "eml"


def test_contact_follows_a_series_and_skips_what_was_cancelled(memory, put, ada):
    with on("2024-01-02"):
        series = put("event", title="Lesson", attendees=[ada], start="2024-01-05T16:00:00Z", recurrence="FREQ=WEEKLY")
        put("event", title="Lesson", series=series, start="2024-03-15T16:00:00Z", status="cancelled")
        put("event", title="Lunch", attendees=[ada], start="2024-03-14", status="cancelled")
        put("event", title="Old", attendees=[ada], start="2024-03-13", recurrence="FREQ=DAILY", status="cancelled")
    with on(MARCH):
        story = memory.story(ada)
    assert (story.last_contact.at, story.next_contact.at) == ("2024-03-08T16:00:00Z", "2024-03-22T16:00:00Z")


def test_a_series_that_ended_long_ago_is_still_the_last_contact(memory, put, ada):
    put("event", title="Lesson", attendees=[ada], start="2011-01-03", recurrence="FREQ=WEEKLY;COUNT=3")
    story = memory.story(ada)
    assert (story.last_contact.at, story.next_contact) == ("2011-01-17", None)


def test_money_is_added_up_by_currency_and_month_and_admits_what_it_leaves_out(memory, put, ada):
    for day, amount, currency in (
        ("2024-01-05", "-10.10", "EUR"),
        ("2024-01-09", "-0.20", "EUR"),
        ("2024-02-01", "4", "EUR"),
        ("2024-02-01", "-7", "USD"),
        ("2024-02-02", "lots", "EUR"),
    ):
        put("transaction", counterparty=ada, date=day, amount=amount, currency=currency)
    story = memory.story(ada)
    assert [(one.currency, one.received, one.paid) for one in story.money] == [
        ("EUR", "4.00", "10.30"),
        ("USD", "0.00", "7.00"),
    ]
    assert [(one.month, one.count) for one in story.money_by_month] == [("2024-01", 2), ("2024-02", 1), ("2024-02", 1)]
    assert story.money_unreadable == 1


def test_open_tasks_come_soonest_first_and_an_invoice_brings_its_payment(memory, put, ada):
    for title, fields in (("Someday", {}), ("Late", {"due_date": "2024-01-01"}), ("Over", {"status": "done"})):
        put("task", title=title, assignee=ada, **fields)
    put("invoice", number="A-2", issuer=ada)
    put("transaction", invoice=put("invoice", number="A-1", issuer=ada, status="paid"), amount="-3")
    story = memory.story(ada, "transaction")
    assert (names(story.open_tasks), names(story.open_invoices)) == (["Late", "Someday"], ["A-2"])
    assert (story.items[0].through.name, story.money[0].paid) == ("A-1", "3.00")


def test_a_firm_takes_in_its_people_but_not_the_owner(memory, put, ada):
    memory.settings.update(owner_id=(me := put("contact", name="Cy Dunn", company="Looms")))
    put("message", text="Hers", sent_by=ada, recipients=[me], sent_at="2024-03-02")
    put("message", text="Mine", sent_by=me, sent_at="2024-03-03")
    put("message", text="Ask Ada Byron", sent_at="2024-03-01")
    story = memory.story("Looms")
    assert [(one.entity.name, one.through.id) for one in story.items] == [("Hers", ada), ("Ask Ada Byron", ada)]
    assert [one.id for one in story.people] == [ada]


def test_a_mention_is_listed_with_its_quote_and_counts_towards_no_sum(memory, put, ada):
    put("transaction", description="Gift for Ada Byron", date="2024-03-01", amount="-9")
    put("task", title="Thank Ada Byron")
    put("note", title="Plans", text="Hers.", about=[ada])
    story = memory.story(ada, only_mentions=True)
    assert [one.quote for one in story.items] == ["Thank Ada Byron", "Gift for Ada Byron"]
    assert (story.mentions, story.money, story.open_tasks.total, names(story.notes)) == (2, [], 0, ["Plans"])


def test_an_event_that_mentions_someone_is_contact_only_where_links_give_none(memory, put, ada):
    put("event", title="Tea with Ada Byron", start="2024-03-05")
    assert memory.story(ada).last_contact.quote == "Tea with Ada Byron"
    put("message", text="Hello", sent_by=ada, sent_at="2024-03-01")
    assert memory.story(ada).last_contact.entity.name == "Hello"


def test_the_clocks_differ_on_a_payment_that_was_imported_late(memory, put, ada):
    with on("2024-04-01"):
        for day in ("2024-03-01", "2024-03-20"):
            put("transaction", counterparty=ada, date=day, amount="-5")
    assert memory.story(ada, at=MARCH).money[0].paid == "5.00"
    assert memory.story(ada, known_at=MARCH).total == 0
    assert memory.story(ada, known_at=MAY).money[0].paid == "10.00"


@pytest.mark.parametrize("argument", ["at", "known_at"])
def test_a_story_of_the_past_has_the_values_and_links_of_then(memory, put, ada, argument):
    with on("2024-02-01"):
        task, moved = (put("task", title=title, assignee=ada) for title in ("Paint", "Sand"))
        fee = put("transaction", counterparty=ada, date="2024-02-01", amount="-5", currency="EUR")
        tea = put("event", title="Tea", attendees=[ada], start="2024-04-20")
        memory.link(ada, "knows", bo := put("contact", name="Bo"))
    with on("2024-04-01"):
        memory.correct(task, "status", "done")
        memory.correct(moved, "assignee", bo)
        memory.correct(fee, "amount", "-6")
        memory.correct(tea, "status", "cancelled")
        memory.unlink(ada, "knows", bo)
        memory.link(put("contact", name="Cy"), "knows", ada)
        put("contact", name="Ada Byron", company="Engines")
    then, later = (memory.story(ada, **{argument: when}) for when in (MARCH, MAY))
    assert (names(then.open_tasks), then.money[0].paid, then.next_contact.at) == (
        ["Paint", "Sand"],
        "5.00",
        "2024-04-20",
    )
    assert (names(later.open_tasks), later.money[0].paid, later.last_contact) == ([], "6.00", None)
    assert {"Bo", "Looms", "Sand"} == set(linked(memory, ada, **{argument: MARCH})) - set(linked(memory, ada))
    assert {"Cy", "Engines"} == set(linked(memory, ada)) - set(linked(memory, ada, **{argument: MARCH}))
    assert memory.story("Looms", **{argument: MARCH}).total == then.total
    assert memory.story("Looms").total == 0


def test_what_memory_knew_includes_what_was_since_undone_or_deleted_and_no_later_merge(memory, put, ada):
    with on("2024-02-01"):
        undone = memory.store({"entity_type": "task", "title": "Undone", "assignee": ada}).change_id
        deleted = put("task", title="Deleted", assignee=ada)
        put("task", title="Hers", assignee=(twin := put("contact", name="Lady Lovelace")))
    with on("2024-04-01"):
        memory.undo(undone)
        memory.delete(deleted)
        memory.merge(ada, twin)
    assert linked(memory, ada, known_at=MARCH) == ["Deleted", "Looms", "Undone"]
    assert linked(memory, ada, known_at=MAY) == linked(memory, ada, at=MARCH) == ["Hers", "Looms"]
    assert sorted(names(memory.story(ada, known_at=MARCH))) == ["Deleted", "Undone"]


def test_a_story_outlives_retired_fields(memory, put, ada):
    put("transaction", counterparty=ada, date="2024-02-01", amount="-5")
    put("event", title="Tea", attendees=[ada], start="2024-04-20", recurrence="FREQ=DAILY")
    for entity_type, field in (("transaction", "amount"), ("event", "status"), ("event", "recurrence")):
        memory.schemas.apply(memory.schemas.plan_retire(entity_type, field))
    story = memory.story(ada)
    assert (story.total, story.money, story.money_unreadable) == (2, [], 1)
