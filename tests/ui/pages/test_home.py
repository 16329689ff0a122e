import threading
from datetime import UTC, date, datetime, timedelta

from neotoma_core.ui.review.matters import counting


def test_an_empty_store_offers_three_ways_in(visit):
    page = visit("/")
    assert {"/settings?view=agents", "/?demo=1"} <= set(page.links)
    assert page.app.get("file_uploader")


def test_only_what_is_still_on_is_coming_up(memory, put):
    put("task", title="Pack", due_date="2027-03-02", status="blocked")
    put("task", title="Book", due_date="2027-03-02", status="done")
    put("task", title="Late", due_date="2027-02-01")
    put("event", title="Party", start="2027-03-01T19:00:00Z")
    put("event", title="Picnic", start="2027-03-01", status="cancelled")
    put("contact", name="Leap", birthday="1988-02-29")
    put("contact", name="Past", birthday="1988-02-19")
    ahead = memory.agenda(date(2027, 2, 20))
    assert [(one.entity.name, str(one.day)) for one in ahead.items] == [
        ("Leap", "2027-02-28"),
        ("Party", "2027-03-01"),
        ("Pack", "2027-03-02"),
    ]
    assert (ahead.total, [one.total for one in (ahead.tasks, ahead.overdue, ahead.events)]) == (3, [1, 1, 1])


def test_a_write_by_another_shows_at_once_with_links(visit, agent, put):
    put("contact", name="Ada", hat="red"), put("contact", name="Bo", hat="blue")
    page = visit("/")
    soon = datetime.now(UTC).date() + timedelta(days=3)
    receipt = agent.store({"entity_type": "task", "title": "Pack", "due_date": str(soon)})
    page.run()
    assert "1 in 30 days Pack" in page.text
    assert "Add the field hat" in page.text
    assert {"/sources?actor=assistant", f"/sources?change={receipt.change_id}"} <= set(page.links)


def test_a_part_of_a_name_is_found_and_paged_across_types(visit, memory):
    memory.store(
        [{"entity_type": kind, "name": f"Ingrid {n}"} for kind in ("company", "contact") for n in range(10, 25)]
    )
    first, second = visit("/?q=ingr"), visit("/?q=ingr&page=2")
    assert "30 results" in first.text
    assert len({link for page in (first, second) for link in page.links if link.startswith("/entity")}) == 30


def test_a_search_that_names_a_type_leads_to_it(visit, put):
    put("invoice", number="HP-1")
    put("company", name="Looms")
    assert [link for link in visit("/?q=Invoices").links if "browse?" in link] == ["/browse?type=invoice"]


def test_a_day_is_shown_with_earlier_years_beside_what_the_sources_cover(visit, memory):
    lines = b"Date,Description,Amount\n2023-05-09,Kino,-30\n2025-05-09,Teatr,-80\n"
    memory.import_file("konto.csv", content=lines)
    page = visit("/?day=2025-05-09")
    assert "Teatr Transaction -80" in page.text
    assert "2 years before All dayKino" in page.text
    assert "konto.csv Payments, 9 May 2023 to 9 May 2025" in page.text
    assert "Nothing on this day" in page.set("date_input", "Go to a date", date(2025, 5, 10)).text


def test_home_of_a_large_store_is_drawn_before_the_queue_is_known(visit, memory, put, monkeypatch):
    put("contact", name="Ada", hat="red"), put("contact", name="Bo", hat="blue")
    monkeypatch.setattr(counting, "LARGE", 1)
    may_count, count = threading.Event(), counting._count_elsewhere
    monkeypatch.setattr(counting, "_count_elsewhere", lambda *given: may_count.wait(60) and count(*given))
    page = visit("/")
    assert ("Looking…" in page.text, "data-poll" in page.markup, "2 changes" in page.text) == (True, True, True)
    may_count.set()
    counting._STORES[memory.path].counter.join()
    assert ("Add the field hat" in page.run().text, "data-poll" in page.markup) == (True, False)


def test_a_search_for_a_nickname_has_its_owner_first(visit, put):
    put("task", title="Call Bo")
    boris = put("contact", name="Boris Lind", nickname="Bo")
    assert next(link for link in visit("/?q=bo").links if link.startswith("/entity")) == f"/entity?id={boris}"


def test_home_asks_who_the_owner_is_until_that_is_said(visit, memory, put):
    ada = put("contact", name="Ada")
    assert "which contact is you" in visit("/").text
    memory.settings.update(owner_id=ada)
    assert "which contact is you" not in visit("/").text
