import pytest

from neotoma_core import Memory, NeotomaError
from neotoma_core.recall.themes.objective import Objective, Shape

PHRASINGS = [
    f"{opening} allergic to peanuts{ending}"
    for opening in ("I'm", "I am really", "As I said, I'm", "Remember, I am", "By the way, I'm")
    for ending in (".", "!", ", of course.", ", just so you know.")
]


def say(memory, *texts, speaker="Ana", at="2025-03-01T10:00:00Z", chat="Home"):
    given = {"entity_type": "message", "conversation": chat, "speaker": speaker, "sent_at": at}
    return [entity.id for entity in memory.store([{**given, "text": text} for text in texts]).entities]


def facts(memory):
    return [fact for theme in memory.themes(limit=None).items for fact in memory.theme(theme.id).facts]


def episodes(memory):
    return {tuple(message.episode) for fact in facts(memory) for message in fact.messages}


def recalled(memory, question, budget=4000):
    return memory.recall(question, budget, strategy="themes")


def test_there_are_no_themes_before_consolidation(memory):
    say(memory, "The boiler leaks.")
    assert memory.themes().total == 0
    for theme_id in ("thm_1", "boiler", None):
        with pytest.raises(NeotomaError, match="List the themes"):
            memory.theme(theme_id)


def test_facts_are_verbatim_statements_without_questions_or_small_talk(memory):
    say(memory, "Thanks, Ben! Dr. Okafor moved to Leeds.  How are you? The fee is 9.50 euros\nWow, great!")
    memory.consolidate()
    assert {fact.text for fact in facts(memory)} == {"Dr. Okafor moved to Leeds.", "The fee is 9.50 euros"}


def test_repeats_fold_into_one_fact_that_keeps_all_its_messages(memory):
    first = say(memory, *PHRASINGS[:10])
    memory.consolidate()
    later = say(memory, *PHRASINGS[10:], at="2025-04-01T10:00:00Z")
    memory.consolidate()
    [fact] = facts(memory)
    assert [message.id for message in fact.messages] == first + later
    assert (fact.text, fact.messages[0].speaker, fact.messages[0].at) == (PHRASINGS[-1], "Ana", "2025-03-01T10:00:00Z")


def test_equal_words_of_another_speaker_or_about_another_day_are_another_fact(memory):
    say(memory, "I am vegan.", "The plumber comes tomorrow.")
    say(memory, "I am vegan.", speaker="Ben")
    say(memory, "The plumber comes tomorrow.", at="2025-05-01T10:00:00Z")
    assert memory.consolidate().facts == 4


def test_episodes_are_cut_at_a_pause_and_at_a_shift_of_topic(memory):
    boiler = say(memory, "The boiler leaks.", "The boiler needs a valve. Who sells one?", "Try Hansen.")
    trip = say(memory, "Flights to Lisbon are cheap.", "Lisbon has trams.")
    evening = say(memory, "Lisbon flights are booked.", at="2025-03-01T19:00:00Z")
    memory.consolidate()
    assert episodes(memory) == {tuple(boiler), tuple(trip), tuple(evening)}


def test_a_backdated_message_takes_its_place_in_its_episode(memory):
    first = say(memory, "The boiler leaks.")
    last = say(memory, "The boiler is mended.", at="2025-03-01T10:10:00Z")
    memory.consolidate()
    between = say(memory, "The boiler needs a valve.", at="2025-03-01T10:05:00Z")
    memory.consolidate()
    assert episodes(memory) == {(*first, *between, *last)}


def test_facts_link_to_the_entities_that_they_name_and_to_related_facts(memory, put):
    named = [put("contact", name="Marta Silva"), put("project", name="Kitchen renovation")]
    put("contact", name="Will Stone")
    say(memory, "Marta will plan the kitchen renovation.", "The kitchen renovation plan is late.", "Otters swim.")
    memory.consolidate()
    fact = next(fact for fact in facts(memory) if fact.text.startswith("Marta"))
    assert [entity.id for entity in fact.entities] == named
    assert [other.text for other in fact.related] == ["The kitchen renovation plan is late."]


def test_themes_keep_topics_apart_hold_at_most_twelve_facts_and_page_by_size(memory):
    for n in range(30):
        say(memory, f"The boiler valve leaked {n} litres.", *[f"Lisbon tram ticket {n + 100} expired."] * (n < 5))
    memory.consolidate()
    found = memory.themes().items
    sizes = [theme.fact_count for theme in found]
    assert (sum(sizes), sizes) == (35, sorted(sizes, reverse=True))
    assert sizes[0] <= 12
    for theme in found:
        assert len({fact.text.split()[0] for fact in memory.theme(theme.id).facts}) == 1
    assert any(theme.fact_count == 5 and "Lisbon" in theme.label for theme in found)
    page = memory.themes(limit=2, offset=1)
    assert (page.items, page.total) == (found[1:3], len(found))


def test_the_objective_is_sparsity_plus_semantics():
    even, uneven = [Shape(6, 0.8, 0.2)] * 2, [Shape(9, 0.5, 0.2), Shape(3, 0.7, 0.2)]
    assert Objective(even).value() == pytest.approx(1 + 0.8)
    assert Objective(even).value(even, uneven) == pytest.approx(144 / (2 * 90) + 0.6)
    assert Objective(even).value(even[:1], [Shape(6, 0.8, 0.9)]) == pytest.approx(1 + 0.4)


@pytest.mark.parametrize("is_consolidated", [True, False])
def test_twenty_phrasings_do_not_crowd_out_another_fact(memory, is_consolidated):
    say(memory, *PHRASINGS, "Penicillin gave me a bad rash in hospital last winter, so the doctor says I am allergic.")
    if is_consolidated:
        memory.consolidate()
    found = recalled(memory, "What am I allergic to?", 300)
    assert "Penicillin" in found.text
    assert found.text.count("peanuts") == 1
    assert "(said 20 times)" in found.text
    assert any("consolidate" in note for note in found.notes) != is_consolidated


def test_a_new_message_is_found_beside_consolidated_ones(memory):
    old = say(memory, "The boiler leaks.")
    memory.consolidate()
    new = say(memory, "The boiler is mended.")
    assert [piece.entity_id for piece in recalled(memory, "boiler").pieces] == old + new


def test_an_answer_comes_with_its_question(memory):
    say(memory, "Where is the spare key?", "Under the blue pot.")
    memory.consolidate()
    assert "Under the blue pot." in recalled(memory, "spare key").text


@pytest.mark.parametrize("how", ["delete", "undo", "edit"])
def test_nothing_of_a_withdrawn_message_shows_before_the_next_consolidation(memory, how):
    say(memory, "The boiler valve leaks.")
    [secret] = say(memory, "The boiler valve hides zirconium.")
    change = memory.changes(limit=1).items[0].id
    memory.consolidate()

    def shown():
        themes = memory.themes()
        return repr((themes, [memory.theme(theme.id) for theme in themes.items], recalled(memory, "boiler valve")))

    assert "zirconium" in shown()
    if how == "edit":
        memory.correct(secret, "text", "Otters swim.")
    else:
        memory.delete(secret) if how == "delete" else memory.undo(change)
    assert "zirconium" not in shown()
    assert secret not in shown()
    assert [theme.fact_count for theme in memory.themes().items] == [1]
    assert memory.consolidate().facts == 1 + (how == "edit")
    assert "zirconium" not in shown()


@pytest.mark.parametrize("budget", [1, 60, 200])
def test_messages_are_whole_within_the_budget_and_the_rest_is_counted(memory, budget):
    say(memory, *(f"The boiler leaked {n} litres." for n in range(20)))
    memory.consolidate()
    found = recalled(memory, "boiler", budget)
    assert len(found.text) <= budget
    assert all(piece.text in found.text for piece in found.pieces)
    assert any(note.startswith(f"{20 - len(found.pieces)} more messages") for note in found.notes)


def test_two_stores_with_the_same_messages_have_the_same_themes(memory, tmp_path):
    with Memory(tmp_path / "other.db") as other:
        for one in (memory, other):
            say(
                one,
                *(f"The {a} is by the {b}." for a in ("cat", "key", "van", "map") for b in ("door", "shed", "gate")),
            )
            one.consolidate()
        assert memory.themes() == other.themes()
