"""The meaning of single words. A message's vector blurs its details, so `puppy` in a long message is matched apart."""

from collections.abc import Iterable, Sequence

import numpy as np

from neotoma_core.recall.embeddings.embedder import Embedder, Floats
from neotoma_core.recall.transcript import STOP_WORDS, words
from neotoma_core.store import Database
from neotoma_core.store import vectors as stored

_LONGEST = 24
_FEW_WORDS = 20


def vocabulary(text: str) -> tuple[str, ...]:
    """Return the words of a text that get a vector."""
    said = dict.fromkeys(words(text))
    return tuple(word for word in said if word not in STOP_WORDS and len(word) <= _LONGEST and word.isalpha())


def made(db: Database, model: Embedder, texts: Iterable[str]) -> dict[str, bytes]:
    """Return the vectors of those words of some texts that the store has none for."""
    wanted = {word for text in texts for word in vocabulary(text)}
    with db.transaction():
        new = wanted - stored.word_vectors(db, model.key, wanted).keys()
    return {word: encoded(model, word) for word in sorted(new)}


def cosines(db: Database, model: Embedder, asked: Sequence[str], said: Sequence[str]) -> Floats:
    """Return how close each said word, a row, is to each asked word. One with no vector is close only to itself."""
    known = stored.word_vectors(db, model.key, {*asked, *said})
    known |= {word: encoded(model, word) for word in asked if word not in known}
    rows = [row for row, word in enumerate(said) if word in known]
    joined = b"".join(known[word] for word in (*asked, *(said[row] for row in rows)))
    matrix = np.frombuffer(joined, dtype="<f2").astype(np.float32).reshape(-1, model.size)
    # All single words lie near one another, so what they share is taken out. Few words say little of what that is.
    matrix -= matrix.sum(axis=0) / (len(matrix) + _FEW_WORDS)
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True).clip(min=1e-6)
    found = np.zeros((len(said), len(asked)), dtype=np.float32)
    found[rows] = matrix[len(asked) :] @ matrix[: len(asked)].T
    return found


def encoded(model: Embedder, text: str) -> bytes:
    """Return a text's vector as it is stored."""
    return model.embed(text).astype("<f2").tobytes()
