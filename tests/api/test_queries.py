import re
from datetime import date

import pytest

from neotoma_core import Memory
from neotoma_core.store.query import queries, search, selection


@pytest.fixture
def payments(memory):
    rows = [
        ("Bus", "90", "2025-01-09", "EUR"),
        ("Rent", 1000, "Jan 10, 2025", "EUR"),
        ("Coat", "200.00", "2025-02-01", "GBP"),
        ("Refund", -300.5, "2024-12-31", "EUR"),
    ]
    keys = ("description", "amount", "date", "currency")
    memory.store([{"entity_type": "transaction", **dict(zip(keys, row, strict=True))} for row in rows])


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (["amount>200"], {"Rent"}),
        (["amount>=200"], {"Rent", "Coat"}),
        (["amount=200"], {"Coat"}),
        (["amount != 200"], {"Bus", "Rent", "Refund"}),
        (["amount<-4"], {"Refund"}),
        (["amount<=90"], {"Bus", "Refund"}),
        (["amount>0", "currency=EUR"], {"Bus", "Rent"}),
        (["date>2025-01-09", "date<2025-02-01"], {"Rent"}),
        (["description~EN"], {"Rent"}),
        (["description~%"], set()),
        (["description~_"], set()),
        (["description=Re"], set()),
    ],
)
def test_filter_compares_by_the_fields_type(memory, payments, names, where, expected):
    assert set(names(memory.find("transaction", where))) == expected


def test_amounts_that_a_float_would_confuse_compare_exactly(memory, put, names):
    put("transaction", description="Less", amount="9007199254740992.01")
    put("transaction", description="More", amount="9007199254740992.02")
    assert names(memory.find("transaction", ["amount>9007199254740992.01"])) == ["More"]


@pytest.mark.parametrize("written", ["Jan 5, 2027", "5 January 2027", "2027-01-05"])
def test_due_date_in_any_clear_form_is_found_by_a_range(memory, put, names, written):
    for title, due in [("Before", "2026-12-31"), ("Within", written), ("After", "Feb 1, 2027")]:
        put("task", title=title, due_date=due)
    assert names(memory.find("task", ["due_date>=2027-01-01", "due_date<2027-02-01"])) == ["Within"]


def test_equals_on_a_list_means_has(memory, put, names):
    for title, tags in [("Both", ["home", "urgent"]), ("One", "home"), ("Longer", ["homework"])]:
        put("task", title=title, tags=tags)
    assert names(memory.find("task", ["tags=home"], sort="title")) == ["Both", "One"]
    assert names(memory.find("task", ["tags=home", "tags=urgent"])) == ["Both"]
    assert names(memory.find("task", ["tags!=urgent"], sort="title")) == ["Longer", "One"]


def test_result_counts_the_entities_whose_filtered_value_is_unreadable(memory, put, names):
    put("task", title="Clear", due_date="2025-03-01")
    put("task", title="Vague", due_date="next Friday")
    put("task", title="Undated")
    found = memory.find("task", ["due_date<2026-01-01"])
    assert (names(found), found.unreadable) == (["Clear"], 1)


def test_filter_on_a_missing_field_names_the_nearest_field_or_the_suggestion(memory, put, refused, suggested):
    put("task", title="Pack", boxes=12)
    assert "due_date" in refused(memory.find, "task", ["due_dtae<2026-01-01"])
    named = re.search(r"approve (sug_\w+)", refused(memory.find, "task", ["boxes>3"]))[1]
    assert suggested("field")[0].id.startswith(named)
    memory.review.approve(named)
    assert memory.find("task", ["boxes>3"]).total == 1


@pytest.mark.parametrize(
    ("sort", "expected"),
    [
        ("amount", ["Refund", "Bus", "Coat", "Rent"]),
        ("-amount", ["Rent", "Coat", "Bus", "Refund"]),
        ("date", ["Refund", "Bus", "Rent", "Coat"]),
        (["-currency", "amount"], ["Coat", "Refund", "Bus", "Rent"]),
    ],
)
def test_sort_follows_the_fields_type(memory, payments, names, sort, expected):
    assert names(memory.find("transaction", sort=sort)) == expected


@pytest.mark.parametrize("sort", ["due_date", "-due_date"])
def test_sort_keeps_the_entities_without_a_value_and_puts_them_last(memory, put, names, sort):
    put("task", title="Undated")
    put("task", title="Dated", due_date="2025-03-01")
    assert names(memory.find("task", sort=sort)) == ["Dated", "Undated"]


@pytest.mark.parametrize(
    "listing",
    [
        lambda memory, **page: memory.find("task", **page),
        lambda memory, **page: memory.find("task", sort="due_date", **page),
        lambda memory, **page: memory.search("box", **page),
        lambda memory, **page: memory.related("Move", **page),
        lambda memory, **page: memory.timeline(kind="dated", **page),
        lambda memory, **page: memory.history("Move", "status", **page),
        lambda memory, **page: memory.totals("task", by="title", **page),
        lambda memory, **page: memory.review.pending(**page),
    ],
    ids=["find", "sorted with ties", "search", "related", "timeline", "history", "totals", "review"],
)
def test_every_list_pages_to_each_item_once_with_an_exact_total(memory, listing):
    memory.store([{"entity_type": "project", "name": "Move", "status": f"week {n}"} for n in range(55)])
    task = {"entity_type": "task", "project": "Move", "due_date": "2025-03-01"}
    memory.store([task | {"title": f"Box {n}", f"room {n}": "yes"} for n in range(55)])
    pages = [listing(memory, limit=20, offset=offset) for offset in (0, 20, 40, 60)]
    assert [(len(page.items), page.total) for page in pages] == [(20, 55), (20, 55), (15, 55), (0, 55)]
    assert len({item.model_dump_json() for page in pages for item in page.items}) == 55
    assert listing(memory).total == 55


def test_common_word_has_its_exact_total_and_paging_reaches_each_holder_once(memory):
    notes = [
        {"entity_type": "note", "title": f"Note {n}", "text": "heron" if n % 10 < 3 else "otter"} for n in range(20_000)
    ]
    stored = memory.store(notes).entities
    pages = [memory.search("heron", limit=1000, offset=offset) for offset in range(0, 7000, 1000)]
    assert {page.total for page in pages} == {6000}
    holders = [outcome.id for outcome, note in zip(stored, notes, strict=True) if note["text"] == "heron"]
    assert sorted(entity.id for page in pages for entity in page.items) == sorted(holders)


@pytest.mark.parametrize(
    ("query", "text", "decoy"),
    [
        ("don't", "Please don't ring", "Ask Don"),
        ("don't", "Please don’t ring", "Ask Don"),
        ("a/b", "An a/b test", "A test"),
        ("AND", "Salt and pepper", "Sand"),
        ("tea OR coffee", "Tea or coffee", "Tea"),
        ("NOT tea", "Not tea", "Coffee"),
        ("ana@example.com", "Write to ana@example.com", "Write to bo@example.com"),
        ("text:tea", "Send the text:tea", "Tea"),
        ("-tea (green", "Green tea", "Green"),
        ('"tea', "Green tea", "Coffee"),
        ("北京", "我明天去北京开会", "京都在北方"),
        ("开会", "我明天去北京开会", "会议开始了"),
        ("東京", "来週は東京に行きます", "京都の東"),
        ("किला", "यह किला पुराना है", "यह केला पुराना है"),
        ("दिन", "आज अच्छा दिन है", "यह दान है"),
        ("কলম", "আমার কলম আছে", "আমার কালাম আছে"),
        ("বল", "লাল বল", "লাল বিল"),
        ("cafe", "At the café", "In the cave"),
        ("CAFÉ", "At the cafe\u0301", "In the cave"),
        ("москва", "Это Москва", "Это Минск"),
    ],
)
def test_search_takes_plain_text_in_any_script(memory, put, names, query, text, decoy):
    put("note", title="Wanted", text=text)
    put("note", title="Decoy", text=decoy)
    assert names(memory.search(query)) == ["Wanted"]


@pytest.mark.parametrize("query", ['"', "'", "*", "(", "^", "\\", "%", "NEAR(", "\0"])
def test_search_for_lone_syntax_finds_nothing_and_is_no_error(memory, put, query):
    put("note", title="Soup", text="Leeks")
    assert memory.search(query).total == 0


def test_search_follows_the_current_value(memory, put):
    put("note", title="Soup", text="Leeks")
    put("note", title="Soup", text="Lentils")
    assert (memory.search("leeks").total, memory.search("lentils").total) == (0, 1)


@pytest.mark.parametrize(
    ("hops", "expected"),
    [(1, {"Pack": 1}), (2, {"Pack": 1, "Ida": 2}), (3, {"Pack": 1, "Ida": 2, "Acme": 3, "Joe": 3})],
)
def test_related_reaches_each_entity_once_by_its_shortest_way(memory, put, hops, expected):
    put("contact", name="Ida", company="Acme")
    put("contact", name="Joe", company="Acme")
    put("contact", name="Stranger")
    put("task", title="Pack", project="Move", assignee="Ida")
    memory.link("Joe", "knows", "Ida")
    related = memory.related("Move", hops=hops)
    assert ({one.name: one.hops for one in related.items}, related.total) == (expected, len(expected))


def test_linked_to_follows_refs_and_links_either_way_and_joins_with_filters(memory, put, names):
    put("task", title="By ref", project="Move")
    put("task", title="Finished", project="Move", status="done")
    put("task", title="Elsewhere", project="Garden")
    memory.link(put("task", title="Links to it"), "helps", "Move")
    memory.link("Move", "needs", put("task", title="Linked from it"))
    found = memory.find("task", ["status=open"], linked_to="Move")
    assert set(names(found)) == {"By ref", "Links to it", "Linked from it"}


def test_linked_to_reaches_further_with_hops(memory, put, names):
    put("contact", name="Ida", company="Acme")
    put("task", title="Pack", assignee="Ida")
    assert [names(memory.find("task", linked_to="Acme", hops=hops)) for hops in (1, 2)] == [[], ["Pack"]]


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        (None, {("EUR", 3, 789.5), ("GBP", 1, 200)}),
        ("date:year", {("EUR", 1, -300.5), ("EUR", 2, 1090), ("GBP", 1, 200)}),
        ("account", {("EUR", 3, 789.5), ("GBP", 1, 200)}),
    ],
)
def test_sums_never_cross_currencies(memory, payments, by, expected):
    groups = memory.totals("transaction", by=by, sum="amount").items
    assert {(group.currency, group.count, float(group.sum)) for group in groups} == expected


def test_sum_is_exact_sets_amounts_without_a_currency_apart_and_counts_the_unreadable(memory, put):
    for amount, currency in [(0.1, "EUR"), ("0.20", "EUR"), (5, None), ("about ten", "EUR")]:
        put("transaction", amount=amount, currency=currency)
    totals = memory.totals("transaction", sum="amount")
    assert {group.currency: group.sum for group in totals.items} == {"EUR": "0.30", None: "5"}
    assert totals.unreadable == 1


def test_count_by_group_includes_the_default(memory, put):
    for title, fields in [("Pack", {}), ("Ship", {"status": "todo"}), ("Plan", {"status": "done"})]:
        put("task", title=title, **fields)
    assert {group.value: group.count for group in memory.totals("task", by="status").items} == {"open": 2, "done": 1}


def test_accented_name_sorts_with_its_letter(memory, put, names):
    for name in ("Zed", "Émile", "Adam"):
        put("contact", name=name)
    assert names(memory.find("contact", sort="name")) == ["Adam", "Émile", "Zed"]


def test_all_day_event_sorts_at_the_start_of_the_readers_day(memory, names):
    with Memory(memory.path, timezone="America/Los_Angeles") as west:
        west.store({"entity_type": "event", "title": t, "start": t} for t in ("2027-03-16", "2027-03-15T19:00"))
        assert names(west.find("event", sort="start")) == ["2027-03-15T19:00", "2027-03-16"]


def test_phone_is_found_by_its_digits(memory, put):
    put("contact", name="Ana", phone="+34 600 123 456")
    assert memory.search("+34600123456").total == 1


@pytest.mark.parametrize("entity_type", [None, "task"])
def test_a_word_too_common_to_score_lists_names_first_and_reaches_each_once(memory, put, monkeypatch, entity_type):
    monkeypatch.setattr(search, "MOST_RANKED", 2)
    in_notes = [put("task", title=f"Job {n}", notes="Ask about the boiler") for n in range(3)]
    named = [put("task", title=f"Boiler {n}", notes="boiler") for n in range(2)]
    other = [put("contact", name="Ana", notes="boiler")]
    pages = [memory.search("boiler", 2, offset, entity_type=entity_type) for offset in (0, 2, 4)]
    expected = named + in_notes + ([] if entity_type else other)
    assert [one.id for page in pages for one in page.items] == expected
    assert {page.total for page in pages} == {len(expected)}
    assert memory.search("boiler", entity_type="contact").items[0].id == other[0]


@pytest.mark.parametrize("sort", [None, "due_date", "-due_date"])
def test_long_and_short_lists_are_filtered_and_sorted_alike(memory, monkeypatch, sort):
    days = [{"due_date": f"2027-01-0{n * 7 % 5 + 1}"} if n % 4 else {} for n in range(30)]
    memory.store(
        {
            "entity_type": "task",
            "title": f"Job {n}",
            "status": ("open", "done")[n % 3 == 0],
            "tags": [f"t{n % 2}"],
            **day,
        }
        for n, day in enumerate(days)
    )

    def names():
        pages = [
            memory.find("task", ["title~job", "tags=t0", "status!=done"], None, sort, 3, at) for at in (0, 3, 6, 9)
        ]
        return [one.name for page in pages for one in page.items], {page.total for page in pages}

    short = names()
    monkeypatch.setattr(queries, "_MANY", 0), monkeypatch.setattr(selection, "_FEW", 0)
    assert names() == short
    assert (set(short[0]), short[1]) == ({f"Job {n}" for n in range(0, 30, 2) if n % 3}, {10})


def test_a_mapping_asks_for_equal_values(memory, write, names):
    write("task", title="a<b", status="open", due_date="2027-01-05")
    write("task", title="Tile", status="done")
    write("transaction", description="Bread", amount="-2.50", currency="EUR")
    assert names(memory.find("task", {"status": "open", "due_date": date(2027, 1, 5)})) == ["a<b"]
    assert names(memory.find("task", {"title": "a<b"})) == ["a<b"]
    assert names(memory.find("task", {"due_date": None})) == ["Tile"]
    assert memory.find("task", {"status": "done", "title": "a<b"}).total == 0
    assert memory.totals("transaction", {"amount": -2.5}, sum="amount").items[0].sum == "-2.50"
