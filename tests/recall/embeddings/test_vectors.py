import socket
import sys

import pytest

from neotoma_core import NeotomaError
from neotoma_core.recall.embeddings import embedder, vectors
from neotoma_core.recall.embeddings.embedder import DEFAULT_MODEL


@pytest.fixture
def model(embedding_model):
    return embedding_model


@pytest.fixture
def meaning(memory, model):
    memory.settings.update(embeddings=DEFAULT_MODEL)
    return memory


@pytest.fixture
def offline(monkeypatch):
    """Refuse the network, and list the attempts to reach it."""
    attempts = []

    def refuse(*given, **_):
        attempts.append(given)
        raise OSError("offline")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    return attempts


def cosines(memory, question):
    with memory._session.reading() as reader:
        numbers, found = vectors.similarities(reader, memory.settings.get(), question)
        assert list(numbers) == sorted(numbers)
        return {reader.entities.candidate(int(n)).id: cosine for n, cosine in zip(numbers, found, strict=True)}


def test_there_are_no_similarities_without_the_setting(memory):
    with memory._session.reading() as reader:
        assert vectors.similarities(reader, memory.settings.get(), "dog") is None


@pytest.mark.parametrize("strategy", ["similar", "themes"])
def test_a_message_is_found_by_meaning_with_no_network(meaning, put, offline, strategy):
    dog = put("message", speaker="Ana", text="My dog is ill.")
    put("message", speaker="Ana", text="Share prices fell.")
    embedder._loaded.cache_clear()
    assert meaning.consolidate().vectors == 2
    assert [piece.entity_id for piece in meaning.recall("sick puppy", 40, strategy=strategy).pieces] == [dog]
    assert offline == []


def test_an_edited_message_is_embedded_again_and_a_deleted_one_is_never_returned(meaning, put):
    edited, deleted, kept = (put("message", text=text) for text in ("My dog is ill.", "A cat.", "Prices fell."))
    meaning.consolidate()
    assert cosines(meaning, "sick puppy")[edited] > 0.5
    meaning.correct(edited, "text", "The tram was late.")
    meaning.correct(kept, "subject", "Markets")
    meaning.delete(deleted)
    assert list(cosines(meaning, "sick puppy")) == [kept]
    assert meaning.consolidate().vectors == 2
    assert cosines(meaning, "sick puppy")[edited] < 0.3


@pytest.mark.parametrize("strategy", ["similar", "themes"])
def test_a_message_without_a_vector_is_found_by_its_words(meaning, put, strategy):
    put("message", text="Share prices fell.")
    meaning.consolidate()
    put("message", text="The boiler leaks.")
    found = meaning.recall("boiler", strategy=strategy)
    assert "The boiler leaks." in found.text
    assert any("1 new or changed record" in note for note in found.notes)


def test_a_model_in_a_folder_shares_the_vectors_of_the_same_model_by_name(meaning, put):
    put("message", text="My dog is ill.")
    meaning.consolidate()
    meaning.settings.update(embeddings=str(embedder._folder(DEFAULT_MODEL, False)))
    steps = []
    assert meaning.consolidate(progress=lambda *step: steps.append(step)).vectors == 1
    assert steps == []


def test_search_lists_what_is_close_in_meaning_after_what_holds_the_words(meaning, put):
    close = [put("task", title="See the physician", due_date="2025-03-01"), put("note", title="Nurse at the clinic")]
    worded = put("note", title="Television", text="Record Doctor Who and the football on Saturday")
    put("task", title="Paint the fence")
    meaning.consolidate()
    found = meaning.search("doctor")
    first, *rest = (entity.id for entity in found.items)
    assert (first, set(rest), found.total, found.by_meaning) == (worded, set(close), 3, 2)
    for size in (1, 2):
        pages = [meaning.search("doctor", size, offset) for offset in range(0, 4, size)]
        assert [entity for page in pages for entity in page.items] == found.items
        assert {page.total for page in pages} == {3}
    assert [entity.id for entity in meaning.search("doctor", entity_type="task").items] == close[:1]
    assert meaning.search("").total == 0
    meaning.delete(close[0])
    assert meaning.search("doctor").total == 2
    meaning.settings.update(embeddings=None)
    assert meaning.search("doctor").total == 1


@pytest.mark.parametrize("fault", ["no folder", "no files", "damaged files", "no extra"])
def test_an_unusable_model_stops_consolidation_but_not_recall_or_search(memory, put, tmp_path, monkeypatch, fault):
    folder = tmp_path / "model"
    if fault != "no folder":
        folder.mkdir()
    if fault in ("damaged files", "no extra"):
        for name in ("tokenizer.json", "model.onnx"):
            (folder / name).write_text("damaged")
    if fault == "no extra":
        monkeypatch.setitem(sys.modules, "onnxruntime", None)
    put("message", text="The boiler leaks.")
    memory.settings.update(embeddings=str(folder))
    with pytest.raises(NeotomaError, match="extra" if fault == "no extra" else "Set embeddings to|extra"):
        memory.consolidate()
    for strategy in ("similar", "themes"):
        found = memory.recall("boiler", strategy=strategy)
        assert "The boiler leaks." in found.text
        assert any("Only words were matched" in note for note in found.notes)
    page = memory.search("boiler")
    assert page.total == 1
    assert "Only words were matched" in page.notes[0]


def test_recall_and_search_never_download_a_model(memory, put, offline):
    pytest.importorskip("huggingface_hub")
    put("message", text="The boiler leaks.")
    memory.settings.update(embeddings="example/absent-model")
    for found in (memory.recall("boiler", strategy="similar"), memory.search("boiler")):
        assert "is not on this machine" in found.notes[0]
    assert offline == []


def test_a_word_of_like_meaning_is_found_deep_in_a_message_about_something_else(meaning, put):
    chores = "The tax forms are posted, the car is booked for its service and the gutters are clear"
    for day, last in enumerate(["the rent is paid", "the puppy is asleep", "the lawn is mown"], 1):
        put("message", speaker="Ana", text=f"{chores}, and {last}.", sent_at=f"2026-03-0{day}T10:00")
    meaning.consolidate()
    [piece] = meaning.recall("What did Ana say of the canine?", 160).pieces
    assert ("puppy" in piece.text, "like meaning" in piece.reason) == (True, True)


def test_an_erase_during_consolidation_leaves_no_word_behind(meaning, put, model, monkeypatch):
    secret, embed = put("message", text="Quixote called."), embedder.Embedder.embed

    def erasing(self, text):
        monkeypatch.setattr(embedder.Embedder, "embed", embed)
        meaning.erase(secret)
        return embed(self, text)

    monkeypatch.setattr(embedder.Embedder, "embed", erasing)
    with pytest.raises(NeotomaError, match="retry"):
        meaning.consolidate()
    meaning.close()
    assert b"quixote" not in meaning.path.read_bytes().lower()


@pytest.mark.parametrize("entity_type", ["message", "note"])
def test_a_passage_is_found_by_meaning_at_the_end_of_a_long_text(meaning, put, entity_type):
    forms = "The quarterly tax forms were posted to the revenue office together with the receipts. " * 4
    pet = "Our dog has been ill since Monday, and the vet wants to keep him in for a night or two. " * 4
    put(entity_type, text="\n\n".join([forms] * 6 + [pet]))
    meaning.consolidate()
    assert [piece.part.number for piece in meaning.recall("sick puppy", 600).pieces] == [7]


def test_a_model_gets_its_prefixes_and_its_token_limit(model, tmp_path):
    folder = tmp_path / "e5-small"
    folder.mkdir()
    for name in ("tokenizer.json", "onnx"):
        (folder / name).symlink_to(embedder._folder(DEFAULT_MODEL, False) / name)
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 12}')
    e5 = embedder.load(str(folder))
    assert e5.key != model.key
    assert e5.embed("dog") @ model.embed("passage: dog") == pytest.approx(1)
    assert e5.question("dog") @ model.embed("query: dog") == pytest.approx(1)
    assert e5.embed("dog " * 12 + "tax") @ e5.embed("dog " * 12 + "rain") == pytest.approx(1)


def test_a_download_fetches_the_tensors_that_lie_beside_a_model(model, tmp_path, monkeypatch):
    fetched = []
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, name: fetched.append(name) or tmp_path / name)
    embedder._download("example/large")
    assert fetched[-2:] == ["onnx/model.onnx_data", "onnx/model.onnx"]
