import pytest

from tests.hooks.test_captured_turns import hear, said, take_in

TURNS = [("user", "Quixote " + "is a very private matter, " * 4), ("assistant", "I see"), ("user", "Thanks")]


@pytest.mark.parametrize("bring", [hear, take_in])
@pytest.mark.parametrize("count", [1, 2])
def test_erasing_a_first_message_takes_the_title_that_it_gave_its_chat_for_good(memory, bring, count):
    bring(memory, TURNS)
    ids = {one.fields["text"].strip(): one.id for one in memory.find("message").items}
    memory.erase([ids[text.strip()] for _, text in TURNS[:count]])
    take_in(memory, [*TURNS, ("user", "More")])
    [chat] = memory.find("conversation").items
    assert ("title" in chat.fields, len(said(memory)), memory.verify().problems) == (False, 4 - count, [])
    assert not any(one.has_bytes for one in memory.sources().items)
    memory.close()
    assert b"quixote" not in memory.path.read_bytes().lower()


def test_erasing_a_first_message_leaves_the_title_of_another_chat_that_starts_alike(memory):
    hear(memory, [("user", "Fix it")])
    memory.erase(memory.find("message").items[0].id)
    take_in(memory, [("user", "Fix it")], "codex")
    assert sorted(one.fields.get("title", "") for one in memory.find("conversation").items) == ["", "Fix it"]
