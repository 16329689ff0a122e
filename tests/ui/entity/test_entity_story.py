import html
import json
import re

import pytest

from neotoma_core.ui.entity.notes import markdown


@pytest.fixture
def ada(put):
    return put("contact", name="Ada Byron", role="Poet", company="Looms", observed_at="2024-01-01")


def follow(visit, page, words):
    """Open the first link of a page whose text starts with some words."""
    for href, inside in re.findall(r'<a [^>]*?href="(\?[^"]*)"[^>]*>(.*?)</a>', page.markup):
        if " ".join(re.sub(r"<[^>]*>", " ", inside).split()).startswith(words):
            return visit("/entity" + html.unescape(href))
    pytest.fail(f"No link starts with {words}.")


def charts(page):
    return [json.loads(one.proto.spec) for one in page.app.get("vega_lite_chart")]


def test_a_person_leads_with_contact_money_and_what_is_open(visit, put, ada):
    put("message", text="See you soon", sent_by=ada, sent_at="2024-03-02T09:00:00Z")
    put("task", title="Send the poem", assignee=ada, due_date="2024-04-01", observed_at="2024-02-01")
    for day, amount in (("2024-01-05", "-1200"), ("2024-04-05", "30")):
        put("transaction", description="Fee", counterparty=ada, date=day, amount=amount, currency="EUR")
    page = visit(f"/entity?id={ada}")
    assert "Last contact 2 Mar 2024" in page.text
    assert "Money in 30.00 EUR Money out 1,200.00 EUR" in page.text
    assert "Open tasks Send the poemOverdue since 1 Apr 2024" in page.text
    [chart] = charts(page)
    assert chart["encoding"]["x"]["scale"]["domain"][-4:] == ["Jan 2024", "Feb 2024", "Mar 2024", "Apr 2024"]
    assert follow(visit, page, "Message 1").markup.count('class="when"') == 1
    then = visit(f"/entity?id={ada}&at=2024-02-15").text
    assert "Last contact None recorded" in then
    assert "Money in None Money out 1,200.00 EUR" in then
    assert "Due 1 Apr 2024" in then
    assert "See you soon" not in then


def test_sums_say_what_they_may_hold_twice_and_what_they_leave_out(visit, memory, agent, put, ada):
    rows = b"Date,Description,Amount,Currency,Payee\n2024-03-04,ADA BYRON LESSON,-40.00,EUR,Ada Byron\n"
    memory.import_file("bank.csv", "transaction", content=rows)
    fee = {"description": "Lesson", "date": "2024-03-03", "amount": "-40", "currency": "EUR", "counterparty": ada}
    agent.store({"entity_type": "transaction", **fee})
    put("transaction", counterparty=ada, amount="lots")
    shown = visit(f"/entity?id={ada}").text
    assert "1 payment may be counted twice" in shown
    assert "Left out of the sums: 1 payment" in shown


def test_a_wikilink_of_a_vault_leads_past_a_persons_note_to_the_person(visit, memory, ada, tmp_path):
    (vault := tmp_path / "vault").mkdir()
    (vault / "Ada Byron.md").write_text("---\naliases: [Countess]\n---\nLikes *engines*.\n")
    (vault / "Monday.md").write_text("Met the [[Countess]].\n")
    memory.import_file(vault)
    assert f'Met the <a href="/entity?id={ada}">Countess</a>' in visit("/entity?id=Monday").markup
    assert "Likes <em>engines</em>." in visit(f"/entity?id={ada}").markup


def test_a_notes_words_in_the_story_have_boxes_and_do_not_repeat_its_title(visit, memory, put, ada):
    memory.link(put("note", title="Plan", text="# Plan\n\n- [x] Oil\n- [ ] Weave"), "mentions", ada)
    assert "Plan ☑ Oil ☐ Weave" in (shown := visit(f"/entity?id={ada}").text)
    assert "Plan Plan" not in shown


def test_the_owner_has_no_last_contact_with_themselves(visit, memory, put, ada):
    memory.settings.update(owner_id=ada)
    put("message", text="Hello", sent_by=ada, sent_at="2024-03-02")
    shown = visit(f"/entity?id={ada}").text
    assert "This is you · Poet · Looms" in shown
    assert "Hello" in shown
    assert "Last contact" not in shown


@pytest.mark.parametrize(("button", "links"), [("Make a link", 1), ("Dismiss", 0)])
def test_a_mention_is_settled_and_that_is_undone(visit, memory, put, ada, button, links):
    said = put("message", text="Ask Ada Byron about it", speaker="Bo", sent_at="2024-03-02")
    page = visit(f"/entity?id={ada}")
    assert "Bo Mention Ask Ada Byron about it" in page.text
    assert "Bo Mention" not in page.press(button).text
    assert (memory.mentions(ada).total, memory.related(said).total) == (0, links)
    assert "Bo Mention" in page.press("Undo").text


def test_bookkeeping_is_folded_and_only_a_change_is_charted(visit, put):
    bo = put("contact", name="Bo", role="Cook", external_id="x:1", ETag="7", observed_at="2024-01-01")
    page = visit(f"/entity?id={bo}")
    folded = re.search(r'<details class="aside">.*?</details>', page.markup)[0]
    assert re.findall(r'title="Trace (.*?)"', folded) == ["External id", "ETag"]
    assert page.text.count("x:1") == 1
    assert not charts(page)
    put("contact", name="Bo", role="Poet", ETag="8")
    page = visit(f"/entity?id={bo}&field=ETag")
    assert '<details class="aside" open' in page.markup
    [chart] = page.app.get("vega_lite_chart")
    assert b"Cook" in (drawn := chart.proto.SerializeToString())
    assert b"ETag" not in drawn


def test_the_graph_collapses_a_busy_type_and_is_walked(visit, memory, put, ada):
    memory.store([{"entity_type": "task", "title": f"Step {n}", "assignee": ada, "project": "Mill"} for n in range(9)])
    page = visit("/entity?id=Looms")
    for words in ("Contact Ada Byron", "Task 9", "Next", "Task Step 0"):
        assert "Project Mill" not in page.text
        page = follow(visit, page, words)
    assert "Looms › Ada Byron › Task › Step 0" in page.text
    assert "Project Mill" in page.text
    assert "Task 9" in visit("/entity?id=Looms&walk=" + ada + "&walk=nonsense").text


def test_a_chat_of_the_past_ends_on_that_day(visit, memory):
    line = {"entity_type": "message", "conversation": "Tea"}
    memory.store([line | {"text": f"Line {n}.", "sent_at": f"2024-01-{n:02}"} for n in range(1, 27)])
    shown = visit("/entity?id=Tea&at=2024-01-22&messages=2").text
    assert re.findall(r"Line (\d+)\.", shown) == ["21", "22"]


def test_a_note_is_formatted_and_its_wikilink_leads_to_the_linked_entity(visit, put, ada):
    note = put("note", title="Plan", text="# Plan\n\n**Ask** [[Ada Byron#Work|her]] and [[Nobody]]", about=[ada])
    expected = (
        f'<p><strong>Ask</strong> <a href="/entity?id={ada}">her</a> and <span class="unlinked">Nobody</span></p>'
    )
    assert expected in visit(f"/entity?id={note}").markup
    assert expected in visit(f"/entity?id={ada}").markup


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<img src=x onerror=y>", "<p>&lt;img src=x onerror=y&gt;</p>"),
        ("![cat](https://h.invalid/c.png)", '<p><span class="muted">[Image: cat]</span></p>'),
        ("[a](javascript:x) [b](//h.invalid) [c](/settings)", "<p>[a](javascript:x) b c</p>"),
        ("`[[a]] <b>`", "<p><code>[[a]] &lt;b&gt;</code></p>"),
        ("- [x] a", '<ul><li><span class="box">☑</span>a</li></ul>'),
        ("3. a\n4. b", '<ol start="3"><li>a</li><li>b</li></ol>'),
    ],
)
def test_markdown_fetches_nothing_and_runs_nothing(source, expected):
    assert markdown(source, lambda name: None).source == f'<div class="prose" dir="auto">{expected}</div>'


def test_a_web_link_opens_apart_and_deep_nesting_is_flattened():
    built = markdown("[a](https://example.com) " + "*" * 3000 + "b" + "*" * 3000, lambda name: None).source
    assert 'href="https://example.com" title="https://example.com" target="_blank" rel="noopener noreferrer"' in built
    assert 0 < built.count("<strong>") < 50
