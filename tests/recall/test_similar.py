import pytest


def test_without_a_model_messages_are_ranked_by_words_and_a_note_says_so(memory, put):
    for text in ("The boiler is old.", "The boiler valve leaks.", "Otters swim.", "Trams are slow.", "It rains."):
        put("message", speaker="Ana", text=text)
    put("note", title="Boiler valve")
    found = memory.recall("Does the boiler valve leak?", 50, strategy="similar")
    assert [piece.text for piece in found.pieces] == ["The boiler valve leaks."]
    assert "1 more message did not fit" in found.notes[0]
    assert "BM25" in found.notes[1]


@pytest.mark.parametrize("strategy", ["similar", "themes"])
@pytest.mark.parametrize("question", ["???", '" OR *', "NEAR(a b)", "the", "\u00b4"])
def test_search_syntax_in_a_question_is_plain_text(memory, put, strategy, question):
    put("message", speaker="Ana", text="Otters swim.")
    assert memory.recall(question, strategy=strategy).pieces == []


def test_search_without_a_model_has_no_fields_about_meaning(memory, put):
    put("note", title="Boiler")
    assert set(memory.search("boiler").model_dump()) == {"items", "total", "offset"}
