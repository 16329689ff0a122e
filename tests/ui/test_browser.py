import re

from playwright.sync_api import expect

from neotoma_core import Memory, demo

PEOPLE = b"Name,Email,Birthday,Shoe Size\nAda Byron,ada@example.com,1985-12-10,38\nBo Chen,bo@example.com,,44\n"
MET = b"Name,Met\nAda Byron,2024-03-05\nBo Chen,last spring\n"
MARKED_UP = "**b** <i>i</i> $x$ ![p](http://img.invalid/p.png) :material/home: -> שלום"


def settle(page):
    expect(page.locator(".stApp")).to_have_attribute("data-test-script-state", "notRunning")


def choose(page, label, option):
    settle(page)
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def go(page, name):
    page.get_by_role("navigation", name="Main").get_by_role("link", name=name).click()


def test_from_an_empty_store_to_filtering_by_a_promoted_column(page, memory):
    page.goto("/")
    page.locator("input[type=file]").set_input_files({"name": "people.csv", "mimeType": "text/csv", "buffer": PEOPLE})
    choose(page, "What does it hold?", "contact")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("2 rows: 2 added")).to_be_visible()

    go(page, "Browse")
    page.get_by_role("link", name="Ada Byron").click()
    expect(page.locator(".day").last).to_contain_text(re.compile("10 Dec 1985.*All day.*Birthday"))
    expect(page.locator(".vega-embed")).to_have_count(0)  # Nothing has changed yet, so there is no history to draw.
    page.get_by_title("Trace Email").click()
    expect(page.get_by_role("heading", name="Why this email?")).to_be_visible()
    expect(page.locator(".chain")).to_contain_text("people.csv, row 2")
    expect(page.locator(".excerpt .own")).to_contain_text("Ada Byron,ada@example.com,1985-12-10,38")

    go(page, "Review")
    expect(page.get_by_role("heading", name="shoe_size")).to_be_visible()
    page.get_by_role("button", name="Promote").dblclick()
    expect(page.get_by_text("Nothing to review")).to_be_visible()

    go(page, "Browse")
    choose(page, "Filter by", "Shoe size")
    expect(page.get_by_placeholder("42")).to_be_visible()
    choose(page, "Condition", "is more than")
    page.get_by_placeholder("42").fill("40")
    page.get_by_role("button", name="Add filter").click()
    expect(page.get_by_text("1 of 2 entities")).to_be_visible()
    expect(page.locator("tbody tr")).to_have_text([re.compile("Bo Chen")])
    expect(page).to_have_url(re.compile("where=shoe_size%3E40"))
    page.go_back()
    expect(page.locator("tbody tr")).to_have_count(2)
    assert [change.kind for change in memory.changes().items] == ["approve", "import"]


def test_an_edited_promotion_is_previewed_and_undone_to_the_first_digest(page, memory):
    page.goto("/")
    page.locator("input[type=file]").set_input_files({"name": "met.csv", "mimeType": "text/csv", "buffer": MET})
    choose(page, "What does it hold?", "contact")
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("link", name="Review them").click()
    preview = page.locator(".preview")
    expect(preview).to_contain_text("Added met (text)")
    digest = memory.digest()

    choose(page, "Field type", "date")
    expect(preview).to_contain_text(re.compile("1 value converts.*1 would not convert.*1 new timeline event"))
    page.get_by_role("textbox", name="Name").fill("")
    page.keyboard.type("first spoke\n")  # Its letters are shortcuts, outside a box.
    expect(preview).to_contain_text("first_spoke 5 Mar 2024")
    assert memory.digest() == digest

    page.get_by_role("button", name="Promote", exact=True).click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert memory.get("Ada Byron").fields["first_spoke"] == "2024-03-05"
    page.get_by_role("button", name="Undo", exact=True).click()
    expect(preview).to_contain_text("Added met (text)")
    assert memory.digest() == digest
    assert [change.kind for change in memory.changes().items] == ["undo", "approve", "import"]


def test_a_shortcut_decides_one_card_however_long_it_is_held(page, memory):
    for kind, field in (("contact", "aa"), ("project", "bb"), ("task", "cc")):
        memory.review.propose("field", entity_type=kind, field=field)

    def expect_card(name):
        expect(page.get_by_role("heading", name=f"field {name}")).to_be_visible()
        expect(page.get_by_role("button", name="Promote")).to_be_visible()
        settle(page)
        expect(page.locator("html[data-deciding]")).to_have_count(0)

    page.goto("/review")
    expect_card("aa")
    page.keyboard.down("p")
    expect_card("bb")
    page.keyboard.down("p")
    page.keyboard.up("p")
    page.keyboard.press("s")
    expect_card("cc")
    page.keyboard.press("x")
    expect_card("bb")
    assert [(one.field, one.verdict) for one in memory.review.decisions().items] == [
        ("cc", "rejected"),
        ("aa", "approved"),
    ]
    page.keyboard.press("u")
    expect_card("cc")


def test_a_deep_link_works_on_a_cold_start(page, put):
    page.goto(f"/entity?id={put('task', title='Water the ferns', status='blocked')}&field=status")
    expect(page.locator(".chain")).to_contain_text("blocked")
    expect(page).to_have_title("Water the ferns · Neotoma")
    # Streamlit draws a sidebar of its own when it runs a page without app.py.
    expect(page.get_by_test_id("stSidebar")).to_have_count(0)


def test_stored_text_stays_text_on_every_page(page, memory):
    file_name = "**f** <img src=x> $y$.csv"
    with Memory(memory.path, actor=MARKED_UP) as agent:
        agent.import_file(file_name, "contact", content=f"Name,Role,{MARKED_UP}\n{MARKED_UP},x,{MARKED_UP}\n".encode())
        agent.store({"entity_type": "contact", "name": MARKED_UP, "role": MARKED_UP})
        agent.store({"entity_type": MARKED_UP, "name": "Odd", MARKED_UP: MARKED_UP})
        agent.review.propose("field", entity_type="contact", field=MARKED_UP, name="odd", reason=f"Why {MARKED_UP}")

    def expect_literal(heading, *words):
        expect(page.get_by_role("heading", name=heading, level=1)).to_be_visible()
        for one in words:
            expect(page.locator(".stMain")).to_contain_text(one)
        settle(page)
        expect(page.locator(".stMain").locator("img, i, b, .katex, a[href*='//']")).to_have_count(0)

    page.goto("/")
    expect_literal("Your memory", file_name, f"by {MARKED_UP}")
    page.get_by_role("textbox", name="Search").fill("שלום")
    page.keyboard.press("Enter")
    expect_literal("Your memory", "2 results", f"{MARKED_UP}: {MARKED_UP}")
    page.get_by_role("link", name="Contact", exact=True).click()
    expect_literal("Contact", MARKED_UP)
    page.get_by_role("link", name=MARKED_UP).click()
    expect_literal(MARKED_UP, file_name, f"written by {MARKED_UP}")
    expect(page.locator(".vega-embed")).to_contain_text("**b** <i>i</i> $x$")
    go(page, "Timeline")
    expect_literal("Timeline", file_name, f"written by {MARKED_UP}")
    go(page, "Review")
    choose(page, "Kind", "New field")
    expect_literal("Review", file_name, f"Kept as “{MARKED_UP}”", f"“Why {MARKED_UP}”")
    page.get_by_role("textbox", name="Reason").fill(MARKED_UP)
    page.get_by_role("button", name="Promote").click()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    page.get_by_role("link", name="History", exact=True).click()
    expect_literal("Review", f" · {MARKED_UP}")
    go(page, "Schemas")
    expect_literal("Contact", f"({MARKED_UP})")


def test_an_import_on_the_demo_is_downloaded_undone_and_brought_back(page, with_demo):
    page.goto("/sources?demo=1")
    page.get_by_role("link", name="Files", exact=True).click()
    page.get_by_role("link", name="tasks.json").click()
    expect(page.get_by_role("heading", name="Imported tasks.json")).to_be_visible()
    settle(page)
    with Memory(demo.demo_path()) as memory:
        file = next(one for one in memory.sources().items if one.name == "tasks.json")
        digest = memory.digest()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the original").click()
        assert download.value.suggested_filename == "tasks.json"
        assert download.value.path().read_bytes() == memory.source_bytes(file.id)

        for outcome in ("Undid: Imported tasks.json", "Took back an undo"):
            before = memory.digest()
            page.get_by_role("button", name="Preview the undo").click()
            expect(page.get_by_role("heading", name="If you undo 1 change")).to_be_visible()
            assert memory.digest() == before
            page.get_by_role("button", name="Undo 1 change").dblclick()
            expect(page.get_by_role("heading", name=outcome)).to_be_visible()
            settle(page)
            assert memory.digest() != before
        assert memory.digest() == digest
        assert memory.changes(kind="undo").total == 2
