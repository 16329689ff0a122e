import json
import re
from typing import get_args

import pytest

from neotoma_core import demo, wording
from neotoma_core.paths import ROOT
from neotoma_core.results import Kind
from neotoma_core.ui.markup import tag, text

PEOPLE = b"Name,Email,Shoe Size\nAda Byron,ada@example.com,38\nBo Chen,bo@example.com,44\n"
COMMAND = re.compile("`neotoma|--[a-z]")
FILE = "Tables, contacts, calendars, mail, notes or chat exports; a zip too"


@pytest.fixture
def people(memory):
    memory.import_file("people.csv", "contact", content=PEOPLE)


def upload(page, name, content, entity_type):
    page.set("file_uploader", FILE, [(name, content, "text/plain")])
    return page.set("selectbox", "What does it hold?", entity_type).press("Import")


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("/", "Open the demo"),
        ("/browse", "Nothing to browse yet"),
        ("/timeline", "Nothing has happened yet"),
        ("/review", "Nothing to review"),
        ("/sources", "Nothing has been written yet"),
        ("/sources?view=files", "No files yet"),
        ("/settings?view=agents", "No agent has written yet"),
    ],
)
def test_an_empty_store_says_so(visit, address, words):
    assert words in visit(address).text


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("/entity", "names no entity"),
        ("/entity?id=Nobody", 'No entity is called "Nobody". Look for it with the search on Home.'),
        ("/entity?id=Ada+Byron&field=emial", "Did you mean email?"),
        ("/browse?type=contcat", "Did you mean contact?"),
        ("/browse?type=contact&where=nonsense", "is not a condition"),
        ("/browse?type=contact&where=birthday<soon", "cannot be compared"),
        ("/browse?type=contact&where=shoe_size=38", "A suggestion to admit it waits in Review."),
        ("/browse?type=contact&page=-1", "is not the number of a page"),
        ("/review?kind=wish", "is not one of"),
        ("/review?view=wish", "is not one of"),
        ("/review?id=sug_0", "no longer waits"),
        ("/review?type=contact&field=hat", "No suggestion here is about “hat”"),
        ("/schemas?type=contcat", "Did you mean contact?"),
        ("/schemas?do=wish", "is not one of"),
        ("/schemas?do=change&field=hat", 'has no field "hat"'),
        ("/schemas?do=rollback&version=x", "is not the number of a version"),
        ("/schemas?do=rollback&version=9", "has no version 9"),
        ("/settings?view=wish", "is not one of"),
        ("/sources?change=chg_1", "There is no such change. Sources lists them."),
        ("/sources?change=chg_99", "There is no such change."),
        ("/sources?change=wish", '"wish" names nothing here'),
        ("/sources?source=src_1", "There is no such source. Files lists them."),
        ("/sources?actor=nobody", "No change fits"),
        ("/sources?to=soon", "is not a date"),
        ("/timeline?from=soon", "is not a date"),
        ("/timeline?clock=sundial", "is not a clock"),
    ],
)
def test_a_bad_address_gives_a_message(visit, people, address, words):
    shown = visit(address).text
    assert words in shown
    assert not COMMAND.search(shown)


@pytest.mark.parametrize(
    "address",
    [
        *("/", "/ask?q=Who+is+Ada", "/ask?view=brief", "/ask?view=themes", "/browse", "/entity?id=Ada+Byron"),
        *("/timeline", "/review", "/review?view=adviser", "/schemas", "/sources", "/settings"),
    ],
)
def test_no_page_names_a_command_or_a_flag(visit, people, address):
    assert not COMMAND.search(visit(address).text)


def test_every_kind_of_suggestion_has_a_label():
    assert set(wording.KINDS) == set(get_args(Kind))


@pytest.mark.parametrize("name", sorted(file.stem for file in (ROOT / "pages").glob("*.py")))
def test_a_file_that_is_no_store_gives_a_message(visit, tmp_path, name):
    (tmp_path / "memory.db").write_text("A letter, and not a database.")
    assert "is not a Neotoma store. Start Neotoma again with the path of another file." in visit(f"/{name}").text


def test_an_import_happens_once_and_is_reported(visit, memory):
    page = upload(visit("/"), "people.csv", PEOPLE, "contact").run()
    assert "Imported people.csv. 2 rows: 2 added." in page.text
    assert "outside the schema: Shoe Size" in page.text
    assert memory.changes().total == 1
    page.set("file_uploader", FILE, [("people.csv", PEOPLE, "text/plain")])
    assert "nothing changed" in page.set("selectbox", "What does it hold?", "contact").text
    assert page.widget("button", "Import again with other choices").disabled


def test_the_importer_asks_about_dates_and_numbers(visit, memory):
    page = upload(visit("/"), "bank.csv", b"Date;Amount;Description\n03/04/2024;1,250;Rent\n", "transaction")
    assert "may be 3 April or 4 March" in page.text
    assert "--" not in page.text
    page.set("radio", "How does the file write dates?", "Day first").press("Import")
    page.set("radio", "How does the file write numbers?", "1.234,56").press("Import")
    (rent,) = memory.find("transaction").items
    assert (rent.fields["date"], rent.fields["amount"]) == ("2024-04-03", "1.250")


def test_search_finds_a_preserved_value(visit, people):
    page = visit("/").set("text_input", "Search", "44")
    assert "1 result" in page.text
    assert "Bo Chen Contact Shoe Size: 44" in page.text
    assert "Ada" not in page.text


def test_browse_sorts_and_pages_with_exact_totals(visit, memory):
    memory.store([{"entity_type": "task", "title": f"Task {n:02}"} for n in range(30)])
    page = visit("/browse?type=task&sort=-title&page=2")
    assert "26–30 of 30" in page.text
    assert page.text.index("Task 04") < page.text.index("Task 00")
    assert "Task 05" not in page.text


def test_filters_fit_their_fields_and_go_into_the_address(visit, put):
    put("task", title="Pack", due_date="2024-03-01")
    put("task", title="Book", due_date="2024-03-01", status="done")
    put("task", title="Unpack", due_date="2024-04-01")
    page = visit("/browse?type=task").set("selectbox", "Filter by", "due_date")
    page.set("selectbox", "Condition", "is before").widget("text_input", "Value").set_value("2024-03-15")
    page.press("Add filter").set("selectbox", "Filter by", "status").widget("selectbox", "Value").set_value("open")
    page.press("Add filter")
    assert page.app.query_params["where"] == ["due_date<2024-03-15", "status=open"]
    assert "Due date is before 15 Mar 2024" in page.text
    assert "1 of 3 entities" in page.text


def test_an_entity_shows_names_and_local_times(visit, put, monkeypatch):
    monkeypatch.setenv("NEOTOMA_TIMEZONE", "Asia/Tokyo")
    event = put("event", title="Call", start="2024-03-01T20:00:00Z", project="Garden")
    page = visit(f"/entity?id={event}")
    assert "Start 2 Mar 2024, 05:00" in page.text
    assert "Project Garden" in page.text
    assert "ent_" not in page.text


def test_the_chain_leads_to_the_row_of_a_beaten_value(visit, memory, people):
    memory.store({"entity_type": "contact", "name": "Bo Chen", "Shoe Size": "45"})
    beaten = memory.why("Bo Chen", "Shoe Size").observations[1]
    page = visit(f"/entity?id=Bo+Chen&field=Shoe+Size&observation={beaten.id}")
    assert "Source people.csv, row 3" in page.text
    assert '<li class="own"><span class="line">3</span><bdi dir="auto">Bo Chen,bo@example.com,44<' in page.markup


def test_the_overview_sets_distant_dates_aside(visit, memory, put):
    put("contact", name="Ada", birthday="1915-12-10", observed_at="2024-03-01")
    memory.store([{"entity_type": "task", "title": f"Task {n}", "observed_at": "2024-03-03"} for n in range(40)])
    page = visit("/timeline")
    spec = json.loads(page.app.get("vega_lite_chart")[0].proto.spec)
    assert spec["layer"][0]["encoding"]["x"]["scale"]["domain"] == ["Earlier", "1 Mar 2024", "2 Mar 2024", "3 Mar 2024"]
    assert "42 items" in page.text
    assert "1 item" in page.set("selectbox", "Show", "dated").text


def test_every_page_of_the_demo_stays_in_the_demo(visit, memory):
    for address in (
        "/?",
        "/browse?",
        "/entity?id=Daniel+Weiss&",
        "/timeline?",
        "/sources?",
        "/settings?",
        "/schemas?",
        "/review?",
    ):
        page = visit(address + "demo=1")
        assert "Demo with invented data" in page.text
        assert "Start again" not in page.text
        assert [link for link in page.links if "demo=1" not in link] == ["/"]
    next(one for one in page.run().app.button if (one.key or "").startswith("promote-")).click()
    assert "Last decision" in page.run().text
    assert demo.demo_path().exists()
    assert memory.changes().total == 0


def test_text_cannot_leave_its_element_or_attribute():
    built = tag("a.quiet", text("<b>&\n"), title='"><i>')
    assert built.source == '<a class="quiet" title="&quot;&gt;&lt;i&gt;"><bdi dir="auto">&lt;b&gt;&amp;&#10;</bdi></a>'


def test_a_link_inside_a_link_keeps_only_its_words():
    assert tag("a", tag("a", "<a >", href="/in"), href="/out").source == '<a href="/out">&lt;a &gt;</a>'
