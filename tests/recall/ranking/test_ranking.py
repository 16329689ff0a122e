from datetime import date

import numpy as np
import pytest

from neotoma_core import Memory
from neotoma_core.recall import ranking, transcript
from neotoma_core.recall.asking import Asked
from neotoma_core.recall.embeddings import vectors

CHATTER = ["Nice weather.", "Ha, true.", "The bus was late again.", "Lunch soon?", "Sounds good.", "Back at my desk."]


def say(memory, *lines, day="2024-03-04", chat="Home"):
    """Store lines such as `Ana: Hello` as one sitting, and return their ids."""
    records = [
        {"entity_type": "message", "conversation": chat, "sent_at": f"{day}T10:00:00Z", "speaker": who, "text": text}
        for who, text in (line.split(": ", 1) for line in lines)
    ]
    return [entity.id for entity in memory.store(records).entities]


def chatter(memory, day="2024-01-02"):
    say(memory, *(f"{('Ana', 'Ben')[n % 2]}: {text}" for n, text in enumerate(CHATTER)), day=day)


def ask(memory, question, budget=4000, shown=()):
    asked = Asked(question, date(2024, 6, 12), memory.settings.get())
    with memory._session.reading() as reader:
        return ranking.evidence(reader, asked, budget, shown)


def texts(section):
    return [piece.text for piece in section.pieces]


def test_messages_are_printed_in_chat_order_under_their_conversation_and_day(memory):
    say(memory, "Ben: The boiler is mended.", day="2024-03-09")
    first, _ = say(memory, "Ana: The boiler leaks.", "Ben: I will call someone.")
    section = ask(memory, "boiler")
    assert section.text == (
        "# Home\n2024-03-04\nAna: The boiler leaks.\nBen: I will call someone.\n2024-03-09\nBen: The boiler is mended."
    )
    assert (section.pieces[0].entity_id, section.pieces[0].at) == (first, "2024-03-04T10:00:00Z")
    assert [piece.reason for piece in section.pieces[:2]] == [
        "shares words with the question",
        "is near a message that matches",
    ]


def test_no_budget_is_exceeded_and_what_is_left_out_is_counted(memory):
    for n in range(6):
        say(memory, f"Ana: Boiler fault {n} came back.", day=f"2024-03-1{n}", chat=f"Chat {n % 2}")
    for budget in range(1, 340, 7):
        section = ask(memory, "boiler", budget)
        assert len(section.text) <= budget
        assert all(text in section.text for text in texts(section))
        left_out = 6 - len(section.pieces)
        assert section.notes == ([transcript.left_out_note(left_out)] if left_out else [])
    assert len(section.pieces) == 6


def test_a_reply_is_found_by_the_question_that_it_answers(memory):
    chatter(memory)
    say(memory, "Ben: Where did you park the van?", "Ana: behind the bakery", "Ben: ok")
    assert "behind the bakery" in texts(ask(memory, "Where did Ana park the van?"))


def test_a_question_that_matches_nothing_gets_nothing(memory):
    assert ask(memory, "boiler").text == ""
    chatter(memory)
    assert ask(memory, "Where is my passport?").text == ""


@pytest.mark.parametrize("who", ["Ana", "Ben"])
def test_the_speaker_who_is_named_comes_first(memory, who):
    say(memory, "Ana: I adopted a parrot.", day="2024-03-01")
    say(memory, "Ben: I adopted a ferret.", day="2024-03-05")
    assert f"{who}: " in ask(memory, f"What did {who} adopt?", 50).text


def test_a_name_is_looked_for_in_the_conversations_of_others(memory):
    say(memory, "Cleo: Morning.", chat="Work")
    say(memory, "Ana: Cleo got promoted.")
    assert "Cleo got promoted." in texts(ask(memory, "Any news of Cleo?"))


@pytest.mark.parametrize("speaker", ["user", "Ana", "Ana Silva"])
def test_i_means_the_owner(memory, put, speaker):
    memory.settings.update(owner_id=put("contact", name="Ana Silva"))
    say(memory, f"{speaker}: I adopted a parrot.", day="2024-03-01")
    say(memory, "Ben: I adopted a ferret.", day="2024-03-05")
    assert texts(ask(memory, "What did I adopt?", 55)) == ["I adopted a parrot."]


@pytest.mark.parametrize(
    ("when", "dish"),
    [("on 4 March 2024", "soup"), ("in April", "rice"), ("on 20.04.2024", "rice"), ("yesterday", "fish")],
)
def test_the_day_that_is_named_comes_first(memory, when, dish):
    for day, cooked in (("2024-03-04", "soup"), ("2024-04-20", "rice"), ("2024-06-11", "fish"), ("2024-08-01", "kale")):
        say(memory, f"Ana: I cooked {cooked}.", day=day)
    assert texts(ask(memory, f"What did Ana cook {when}?", 45)) == [f"I cooked {dish}."]


def test_an_irregular_verb_is_matched(memory):
    chatter(memory)
    say(memory, "Ana: We flew at dawn.")
    assert texts(ask(memory, "Who had to fly?")) == ["We flew at dawn."]


@pytest.mark.parametrize(("text", "question"), [("明日は東京に行きます", "東京はいつ？"), ("Котёл сломан", "котёл?")])
def test_any_script_is_matched(memory, text, question):
    chatter(memory)
    say(memory, f"Ana: {text}")
    assert texts(ask(memory, question)) == [text]


def test_twenty_phrasings_of_one_fact_do_not_crowd_out_the_rest(memory):
    openings = ["", "As I said, ", "Remember, ", "By the way, ", "Just so you know, "]
    for n in range(20):
        phrasing = f"{openings[n % 5]}I am {('', 'really ', 'very ', 'definitely ')[n // 5]}allergic to peanuts."
        say(memory, f"Ana: {phrasing}", day=f"2024-03-{n + 1:02}")
    others = ["Penicillin gave me a rash, so I am allergic to that as well.", "I am not allergic to peanuts."]
    say(memory, *(f"Ana: {text}" for text in others), day="2024-01-05")
    section = ask(memory, "What is Ana allergic to?", 260)
    assert set(others) < set(texts(section))
    assert len(section.pieces) == 3
    assert "(said 20 times)" in section.text
    assert "Folded 19 messages" in section.notes[0].cause


def test_repeats_beyond_those_that_are_read_at_first_do_not_hide_the_rest(memory):
    say(memory, *["Ana: I am allergic to peanuts."] * 400)
    say(
        memory, f"Ana: {(rare := 'The doctor says the rash means that penicillin is out: allergic.')}", day="2024-01-05"
    )
    assert rare in texts(ask(memory, "Is Ana allergic to peanuts?", 400))


@pytest.mark.parametrize(
    "lines",
    [
        ("Ana: The rent is 900 euros a month.", "Ana: The rent is 950 euros a month."),
        ("Ana: I paid the rent in cash.", "Ben: I paid the rent in cash."),
        ("Ana: I paid the rent today.", "Ana: I paid the rent today."),
    ],
)
def test_messages_that_say_different_things_are_not_folded(memory, lines):
    say(memory, lines[0], day="2024-03-01")
    say(memory, lines[1], day="2024-04-01")
    assert len(ask(memory, "rent").pieces) == 2


def test_a_message_that_is_already_shown_is_left_out(memory):
    shown, _ = say(memory, "Ana: The boiler leaks.", "Ben: The boiler is old.")
    assert texts(ask(memory, "boiler", shown={shown})) == ["The boiler is old."]


def test_recall_follows_writes_corrections_deletions_and_undo(memory):
    (old,) = say(memory, "Ana: The boiler leaks.")
    assert texts(ask(memory, "boiler")) == ["The boiler leaks."]
    with Memory(memory.path) as other:
        change = other.store([{"entity_type": "message", "text": "New boiler ordered."}]).change_id
    assert texts(ask(memory, "boiler")) == ["The boiler leaks.", "New boiler ordered."]
    memory.undo(change)
    memory.correct(old, "text", "The boiler drips.")
    assert texts(ask(memory, "boiler")) == ["The boiler drips."]
    assert memory.verify().ok
    memory.delete(old)
    assert ask(memory, "boiler").text == ""
    assert memory.verify().ok
    memory.restore(old)
    memory.rebuild()
    assert texts(ask(memory, "boiler")) == ["The boiler drips."]


def test_merged_conversations_are_one(memory):
    (one,) = say(memory, "Ana: Where is the key?", chat="Home")
    (other,) = say(memory, "Ben: Under the mat.", chat="House")
    assert texts(ask(memory, "key")) == ["Where is the key?"]
    memory.merge(*(memory.get(message).fields["conversation"] for message in (one, other)))
    assert texts(ask(memory, "key")) == ["Where is the key?", "Under the mat."]
    assert memory.verify().ok


def test_meaning_finds_other_words_and_a_message_without_a_vector_is_still_found(memory, monkeypatch):
    chatter(memory)
    (close,) = say(memory, "Ana: The radiators are stone cold.")
    with memory._session.reading() as reader:
        numbers = np.array(reader.db.column("select entity from messages"))
        cosines = np.where(numbers == reader.entities.known(close).n, 0.6, 0.05)
    say(memory, "Ben: The heating is mended.", day="2024-05-01")
    monkeypatch.setattr(vectors, "similarities", lambda *_: (numbers, cosines))
    assert texts(ask(memory, "heating")) == ["The radiators are stone cold.", "The heating is mended."]


@pytest.mark.parametrize(
    "question",
    ['" OR * NEAR(', "31 February 2024", "999 years ago", "ſummer 2024 ſept 3", "\0", "İ " * 900, "x" * 2000, "I, I’m"],
)
def test_an_odd_question_still_finds_its_word(memory, question):
    say(memory, "Ana: The boiler leaks.")
    memory.store(
        [
            {"entity_type": "message", "text": "old boiler", "sent_at": "0002-01-01"},
            {"entity_type": "message", "speaker": "Bo"},
        ]
    )
    assert "The boiler leaks." in texts(ask(memory, f"boiler {question}"))


def test_a_word_that_was_mistyped_in_a_message_is_found(memory):
    chatter(memory)
    say(memory, "Ana: lost my pasport")
    assert texts(ask(memory, "passport")) == ["lost my pasport"]
