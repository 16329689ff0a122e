import os

import pytest

from neotoma_core.store.log import chain

URL = os.environ.get("NEOTOMA_TEST_LLM_URL")

COLUMNS = {
    "shoe_sz": ["42", "38", "44"],
    "dob": ["1990-04-02", "1985-11-30", "1972-01-15"],
    "addr1": ["10 Elm", "22 Oak Road", "7 Mill Lane"],
    "fav_food": ["ramen", "pizza", "dal"],
    "linkedin": ["https://example.com/in/ana", "https://example.com/in/bo", "https://example.com/in/cy"],
    "hrly_rate": ["85.50", "120.00", "64.25"],
}
NOTES = ["Ana Silva is a surgeon.", "Lunch was fun. Bo Lind works at Northwind now.", "Cy Park lives at 4 Pine Street."]


@pytest.mark.skipif(not URL, reason="set NEOTOMA_TEST_LLM_URL to an OpenAI-compatible server to ask a real model")
def test_real_model_gives_valid_suggestions_and_changes_nothing(memory, put, monkeypatch, capsys):
    monkeypatch.setenv("NEOTOMA_LLM_URL", URL)
    monkeypatch.setenv("NEOTOMA_LLM_MODEL", os.environ.get("NEOTOMA_TEST_LLM_MODEL", "small"))
    for n, name in enumerate(["Ana Silva", "Bo Lind", "Cy Park"]):
        put("contact", name=name, **{key: values[n] for key, values in COLUMNS.items()})
    put("books", title="Emma", pgs="474")
    notes, digest = [put("note", title=f"Note {n}", text=text) for n, text in enumerate(NOTES)], memory.digest()

    advised = memory.review.suggest(notes, suggestions=[card.id for card in memory.review.pending().items])

    replies = [entry.payload["reply"] for entry in chain.entries(memory._db) if entry.kind == "consultation"]
    with capsys.disabled():
        print(f"\n{advised.calls} calls: {advised.total} valid suggestions, {len(advised.dropped)} dropped")
        for card in advised.items:
            print("  valid:", card.keys, card.advice[-1].summary)
        for dropped in advised.dropped:
            print("  dropped:", dropped.subject, dropped.reason)
    assert (advised.warnings, advised.calls, len(replies)) == ([], 10, 10)
    assert all(replies)
    assert advised.total >= 1
    assert memory.digest() == digest
    assert memory.verify().ok
