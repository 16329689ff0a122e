import threading
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from neotoma_core import Memory, NeotomaError
from neotoma_core.paths import ROOT
from neotoma_core.ui import jobs
from neotoma_core.ui.jobs import banner
from neotoma_core.ui.jobs.running import Job

PEOPLE = b"name,email\nAda,ada@example.com\n"


@pytest.fixture
def start(memory):
    """Give a function that starts a job for which no page waits, and holds it at its first progress."""
    gate, started = threading.Event(), []

    def begin(work, kind="write"):
        reached = threading.Event()

        def hold(done, total):
            jobs.advance(1, 4)
            reached.set()
            assert gate.wait(60)
            jobs.advance(done, total)

        job = Job(memory, jobs.Task("Importing", lambda own: work(own, hold), lambda done, _: str(done), kind), [])
        started.append(job)
        job.begin()
        assert reached.wait(60)
        return SimpleNamespace(job=job, finish=lambda: (gate.set(), job.join()))

    yield begin
    gate.set()
    for job in started:
        job.join()


def importing(own, hold):
    return f"{own.import_file('people.csv', 'contact', content=PEOPLE, progress=hold).created} came in"


def holding_the_lock(own, hold):
    with own._db.transaction(write=True):
        hold(1, 2)


def test_every_page_shows_a_job_and_then_its_outcome_until_that_is_dismissed(visit, start):
    running = start(importing)
    page = visit("/browse")
    assert "Importing…You can go to other pages meanwhile.25%" in page.text
    running.finish()
    assert all("Importing · finished 1 came in" in one.text for one in (page.run(), visit("/settings")))
    assert "Importing" not in page.press("Dismiss").text + visit("/settings").text


@pytest.mark.parametrize(
    ("error", "said"), [(NeotomaError("The disk is full."), "disk is full"), (KeyError(), "It failed")]
)
def test_a_failure_is_an_outcome_too(visit, start, error, said):
    def failing(_, hold):
        hold(1, 2)
        raise error

    start(failing).finish()
    assert said in visit("/").text.partition("Importing · stopped")[2]


@pytest.mark.parametrize("is_finished", [True, False])
def test_an_export_that_was_begun_before_any_programs_erase_is_not_offered(visit, memory, put, start, is_finished):
    def exporting(_, hold):
        hold(1, 2)
        return jobs.Download("all.jsonl", b"Ada")

    put("contact", name="Ada")
    running = start(exporting, "read")
    if is_finished:
        running.finish()
        assert "all.jsonl" in visit("/filing").text
    memory.erase("Ada")
    running.finish()
    assert "all.jsonl" not in visit("/filing").text
    with pytest.raises(NeotomaError, match="before an erase"):
        banner._content(running.job, running.job.result())


def test_an_erase_keeps_its_own_outcome(visit, put, start):
    put("contact", name="Ada")
    start(lambda own, hold: hold(1, 2) or own.erase("Ada").summary).finish()
    assert "Erased a contact" in visit("/filing").text


def test_a_write_meanwhile_is_refused_and_can_be_made_afterwards_as_it_was_typed(visit, memory, put, start):
    put("task", title="Paint")
    page = visit("/entity?id=Paint&do=edit").set("text_input", "Title", "Paint the hall")
    running = start(holding_the_lock)
    assert "busy with a long operation" in page.press("Save").text
    running.finish()
    page.press("Save")
    assert memory.find("task").items[0].name == "Paint the hall"


def test_an_approval_waits_its_turn_but_a_check_need_not(visit, memory, put, start):
    put("contact", name="Ada", hat="red"), put("contact", name="Bo", hat="blue")
    running = start(holding_the_lock)
    page = visit("/review").press("Promote")
    assert "busy with a long operation" in page.text
    assert "No entry was altered" in visit("/settings?view=checks").press("Quick check").run().text
    running.finish()
    page.press("Promote")
    assert memory.get("Ada").fields["hat"] == "red"


def test_an_upload_meanwhile_is_kept_and_previewed_afterwards(visit, memory, start):
    page, running = visit("/sources?view=import"), start(holding_the_lock)
    page.app.file_uploader[0].set_value(("a.vcf", b"BEGIN:VCARD\nVERSION:3.0\nFN:Ada\nEND:VCARD\n", "text/vcard"))
    assert "A preview has to wait" in page.run().text
    assert "busy with a long operation" in page.press("Import").text
    running.finish()
    assert "Ada" in page.run().text
    assert "1 added" in page.press("Import").text


def test_a_preview_that_no_page_waits_for_is_given_up_without_a_word(visit, start):
    running = start(importing, "preview")
    page = visit("/filing")
    running.finish()
    with pytest.raises(NeotomaError, match="given up"):
        running.job.result()
    assert "Importing" not in page.text + page.run().text


def test_the_owner_can_leave_an_approval_and_is_told_its_outcome_elsewhere(page, memory, put):
    put("contact", name="Ada", hat="red"), put("contact", name="Bo", hat="blue")
    page.goto("/review")
    expect(page.locator(".preview")).to_be_visible()
    with Memory(memory.path) as other, other._db.transaction(write=True):
        page.get_by_role("button", name="Promote").click()
        expect(page.locator(".running")).to_contain_text("Approving")
        page.get_by_role("link", name="Filing", exact=True).click()
        expect(page.get_by_text("No filing rules yet")).to_be_visible()
        expect(page.locator(".running")).to_be_visible()
    expect(page.get_by_role("link", name="See the change")).to_be_visible()
    assert memory.get("Ada").fields["hat"] == "red"


def test_decisions_are_not_held_for_ever_if_streamlit_stops_saying_whether_it_runs(browser):
    with browser.new_context() as context:
        (page := context.new_page()).set_content('<div class="stApp st-key-promote-1"><button>Promote</button></div>')
        page.add_script_tag(path=ROOT / "neotoma_core/ui/assets/neotoma.js")
        assert page.evaluate("document.querySelector('button').click(), 'deciding' in document.documentElement.dataset")
        expect(page.locator("html[data-deciding]")).to_have_count(0)
