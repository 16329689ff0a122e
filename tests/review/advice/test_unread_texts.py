import json

import pytest

from neotoma_core.review.advice.texts import PART


@pytest.fixture
def texts(memory):
    records = [{"entity_type": "message", "speaker": "Bo", "text": f"Line {n}. " * 20} for n in range(12)]
    records.append({"entity_type": "note", "title": "Long", "text": "".join(f"{n:05}." for n in range(PART // 2))})
    return [one.id for one in memory.store(records).entities]


def pages(memory, size):
    offset = 0
    while offset is not None:
        yield (page := memory.review.material(offset, size=size))
        offset = page.next_offset


def test_texts_count_as_read_only_once_their_token_comes_back_and_until_that_is_undone(memory, agent, texts):
    before, page = memory.review.unread(), agent.review.material()
    assert (before.texts, page.unread, memory.review.unread()) == (13, before, before)
    vetted = agent.review.propose_all(read_token=page.read_token)
    assert (vetted.texts_read, memory.review.unread().texts, agent.review.material().texts) == (13, 0, [])
    assert agent.review.propose_all(read_token=page.read_token).change_id is None
    memory.erase(texts[0])
    assert (memory.rebuild().changed, memory.verify().ok, memory.review.unread().texts) == (0, True, 0)
    memory.undo(vetted.change_id)
    assert memory.review.unread().texts == 12


def test_pages_are_bounded_and_miss_nothing_while_their_texts_are_marked_and_cards_are_advised(memory, texts, put):
    put("contact", name="Ana", **{f"key_{letter}": f"{letter} " * 9 for letter in "abcdefghijklmnopqrst"})
    cards, shown, read = [], [], 0
    for page in pages(memory, 5_000):
        assert len(json.dumps([page.schemas, page.cards, page.texts])) < 5_100
        advice = [{**one, "name": f"new_{one['field']}"} for one in page.cards if "advised" not in one]
        advice = [{key: one[key] for key in ("kind", "entity_type", "field", "name")} for one in advice]
        read += memory.review.propose_all(advice, read_token=page.read_token).texts_read
        cards, shown = cards + page.cards, shown + page.texts
    long = "".join(one["text"] for one in shown if one.get("title") == "Long")
    assert all(f"{n:05}." in long for n in range(PART // 2))
    assert ({one["id"] for one in shown}, read, len({one["id"] for one in cards})) == (set(texts), 13, 20)


def test_text_that_is_written_after_its_page_was_shown_stays_unread(memory, put):
    put("note", title="Plan", text="Old."), put("note", title="Other", text="Same.")
    token = memory.review.material().read_token
    memory.correct("Plan", "text", "New."), put("message", text="Later.")
    assert memory.review.propose_all(read_token=token).texts_read == 1
    memory.correct("Other", "date", "2026-01-01")
    assert [one["text"] for one in memory.review.material().texts] == ["New.", "Later."]
    memory.correct("Other", "text", "Changed.")
    assert memory.review.unread().texts == 3


@pytest.mark.parametrize("token", ["all", "r1-999-999-000000"])
def test_invented_token_marks_nothing_and_says_so(memory, texts, token):
    vetted = memory.review.propose_all(read_token=token)
    assert (vetted.change_id, "not a read token" in vetted.warnings[0]) == (None, True)
