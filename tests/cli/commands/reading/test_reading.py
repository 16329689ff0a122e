import json

import pytest


@pytest.fixture
def trip(memory):
    memory.store(
        [
            {"entity_type": "task", "title": "Book", "due": "2027-03-15", "project": "Trip", "assignee": "Ana"},
            {"entity_type": "task", "title": "Pack", "due": "2027-03-20", "project": "Trip", "mood": "grim"},
            {"entity_type": "task", "title": "Visa", "due": "next Friday"},
            {"entity_type": "task", "title": "Plan", "due": "2027-03-01", "status": "done"},
            {"entity_type": "event", "title": "Flight", "start": "2027-03-21T02:00:00Z", "project": "Trip"},
        ]
    )


def names(run):
    return [item["name"] for item in run.json["items"]]


@pytest.mark.parametrize(
    ("command", "ask"),
    [
        ("get Book", lambda m: m.get("Book")),
        ("find task", lambda m: m.find("task")),
        ("totals task --by status", lambda m: m.totals("task", by="status")),
        ("search grim", lambda m: m.search("grim")),
        ("why Book due", lambda m: m.why("Book", "due")),
        ("history Book project", lambda m: m.history("Book", "project")),
        ("observations Book", lambda m: m.observations("Book")),
        ("timeline Trip --hops 1 --newest-first", lambda m: m.timeline("Trip", hops=1, newest_first=True)),
        ("timeline --clock recorded --type event", lambda m: m.timeline(clock="recorded", entity_type="event")),
        ("related Trip --type task --offset 1", lambda m: m.related("Trip", entity_type="task", offset=1)),
        ("related Book --relation project --hops 2", lambda m: m.related("Book", 2, relation="project")),
        ("changes", lambda m: m.changes()),
        ("verify", lambda m: m.verify()),
        ("rebuild", lambda m: m.rebuild()),
        ("review pending", lambda m: m.review.pending()),
        ("review preview mood", lambda m: m.review.preview("mood")),
        ("schema list", lambda m: m.schemas.list()),
        ("schema show task", lambda m: m.schemas.show("task")),
    ],
)
def test_a_command_prints_its_result_model_or_words(cli, memory, trip, command, ask):
    assert cli(*command.split(), "--json") == (0, ask(memory).model_dump_json() + "\n", "")
    status, out, err = cli(*command.split())
    assert (status, err) == (0, "")
    assert out.strip() and not out.startswith("{")


def test_conditions_all_hold_and_sorting_goes_either_way(cli, trip):
    command = ("find", "task", "--where", "status=open", "--where", "due<2028-01-01", "--json")
    assert names(cli(*command, "--sort", "due")) == ["Book", "Pack"]
    assert names(cli(*command, "--sort", "status", "--sort", "-due")) == ["Pack", "Book"]


def test_find_follows_links_for_some_hops(cli, trip):
    assert names(cli("find", "task", "--linked-to", "Ana", "--json")) == ["Book"]
    assert names(cli("find", "task", "--linked-to", "Ana", "--hops", "3", "--json")) == ["Book", "Pack"]


def test_a_page_gives_the_total_and_the_way_to_the_next(cli, trip):
    assert "1 to 3 of 4 entities. For the next page, pass --offset 3." in cli("find", "task", "--limit", "3").out
    assert cli("find", "task", "--offset", "3").out.endswith("4 to 4 of 4 entities.\n")
    assert "4 entities in all" in cli("find", "task", "--offset", "9").out
    assert cli("find", "invoice").out == "0 entities.\n"


@pytest.mark.parametrize("command", ["find", "totals"])
def test_unreadable_values_are_counted(cli, trip, command):
    assert "1 entity has an unreadable value" in cli(command, "task", "--where", "due<2028-01-01").out


@pytest.mark.parametrize("command", ["get Book", "find task", "why Book assignee", "history Book"])
def test_refs_show_as_names(cli, memory, trip, command):
    out = cli(*command.split()).out
    assert memory.get("Ana").id not in out
    assert "Ana" in out


@pytest.mark.parametrize(
    "command", ["get Flight", "find event", "timeline Flight", "history Flight", "why Flight start"]
)
def test_instants_show_in_the_owners_zone(cli, trip, monkeypatch, command):
    monkeypatch.setenv("NEOTOMA_TIMEZONE", "America/Los_Angeles")
    assert "2027-03-20 19:00" in cli(*command.split()).out


def test_text_that_looks_like_an_instant_stays_as_it_is(cli, put):
    assert "2027-03-21T02:00:00Z" in cli("get", put("note", title="Stamp", text="2027-03-21T02:00:00Z")).out


def test_get_shows_preserved_values_with_their_reason(cli, trip):
    assert "not a date" in cli("get", "Visa").row("next Friday")


def test_get_reads_along_both_clocks(cli, refused, put):
    put("contact", name="Ana", address="Paris", observed_at="2023-01-01")
    put("contact", name="Ana", address="Rome", observed_at="2025-01-01")
    assert cli("get", "Ana", "--at", "2024", "--json").json["fields"]["address"] == "Paris"
    assert "Nothing was known" in refused("get", "Ana", "--known-at", "2024")


def test_why_shows_the_row_of_the_file(cli, memory, file):
    memory.import_file(file("people.csv", 'Name,Role\nAna,Cook\nBen,"Head, Sales"\nCy,Pilot\n'), "contact")
    run = cli("why", "Ben", "role")
    assert "people.csv" in run.row("current")
    assert run.row('Ben,"Head, Sales"').split()[:2] == ["3", "|"]
    assert "Pilot" not in run.out


def test_why_explains_a_default_that_nothing_observed(cli, trip):
    assert "default" in cli("why", "Book", "status").out


def test_sums_keep_currencies_apart(cli, put):
    for amount, currency in (("-1.10", "EUR"), ("-2.20", "EUR"), ("-5", "USD")):
        put("transaction", amount=amount, currency=currency, date="2026-01-05")
    run = cli("totals", "transaction", "--by", "date:month", "--sum", "amount")
    assert run.row("EUR").split() == ["2026-01", "2", "-3.30", "EUR"]
    assert run.row("USD").split() == ["2026-01", "1", "-5.00", "USD"]


def test_search_takes_several_words_and_shows_where_they_are(cli, put):
    note = put("note", title="House", text="The old boiler leaks")
    put("note", title="Other", text="The new boiler")
    run = cli("search", "boiler", "leaks")
    assert "text: The old boiler leaks" in run.row(note)
    assert "1 match." in run.out


def test_the_timeline_shows_a_change_and_keeps_to_its_range(cli, put, trip):
    put("task", title="Book", status="done")
    assert "status: open -> done" in cli("timeline", "Book", "--kind", "changed").out
    run = cli("timeline", "--kind", "dated", "--since", "2027-03-15", "--until", "2027-03-20", "--json")
    assert [item["entity_name"] for item in run.json["items"]] == ["Book"]


def test_a_type_without_a_schema_lists_its_preserved_values(cli, put):
    plant = put("plant", name="Fern", light="shade")
    assert "shade" in cli("find", "plant").row(plant)


def test_the_digest_is_one_line_or_one_object(cli, memory, trip):
    assert cli("digest").out == memory.digest() + "\n"
    assert json.loads(cli("digest", "--json").out) == {"digest": memory.digest()}


def test_a_sum_that_holds_a_payment_twice_names_its_card(cli, memory):
    memory.import_file("bank.csv", content=b"Date,Description,Amount\n2025-03-06,PUSZEK VET,-385\n")
    memory.store({"entity_type": "transaction", "date": "2025-03-04", "amount": 385, "counterparty": "Puszek"})
    [card] = cli("totals", "transaction", "--sum", "amount", "--json").json["duplicate_ids"]
    assert f"neotoma review show {card}" in cli("totals", "transaction", "--sum", "amount").row("counted twice")
    assert "2 days later, to the same payee" in cli("review", "show", card).out
