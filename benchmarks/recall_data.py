"""LoCoMo's conversations between people and BEAM's chats with an assistant, as stores and questions."""

import importlib.util
import json
import re
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from neotoma_core import Memory
from neotoma_core.recall.transcript import terms

LOCOMO = Path(__file__).resolve().parents[2] / "shared" / "data" / "locomo"
BEAM = LOCOMO.with_name("beam")
MODEL = "Xenova/all-MiniLM-L6-v2"
CATEGORIES = {1: "several pieces", 2: "time", 3: "inference", 4: "one piece"}
_ENOUGH = 300


class Case(NamedTuple):
    """A question, with the texts of its evidence, of which some may be an assistant's `replies`."""

    conversation: str
    question: str
    category: int | None
    evidence: tuple[str, ...]
    replies: tuple[str, ...] = ()
    today: date = date(2027, 1, 1)

    def recall_in(self, text: str) -> float:
        """Return the share of the evidence that a text has."""
        return sum(self.is_found(piece, text) for piece in self.evidence) / len(self.evidence)

    def is_found(self, piece: str, text: str) -> bool:
        """Say whether a message stands whole in a text. For BEAM, which has no categories here, 300 characters do."""
        if self.category:
            return piece in text
        piece, text = " ".join(piece.split()), " ".join(text.split())
        return any(piece[start : start + _ENOUGH] in text for start in range(max(len(piece) - _ENOUGH, 0) + 1))


class Corpus(NamedTuple):
    """Files of messages for one store, and the questions to ask of it."""

    name: str
    files: list[Path]
    cases: list[Case]

    def opened(self, folder: Path, *, embeddings: bool) -> Memory:
        """Return its store, which is built unless the folder has it already."""
        memory = Memory(folder / f"{self.name}.db")
        if not memory.search("the", limit=0).total:
            for file in self.files:
                memory.import_file(file)
        memory.settings.update(embeddings=MODEL if embeddings else None)
        memory.consolidate()
        return memory


def has_embeddings() -> bool:
    """Say whether the embeddings extra is installed."""
    return importlib.util.find_spec("onnxruntime") is not None


def records(path: Path) -> list[dict[str, Any]]:
    """Return the lines of a JSON Lines file."""
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def _conversations(folder: Path) -> list[tuple[str, Path, list[dict[str, Any]]]]:
    files = {path.name.split(".")[0]: path for path in sorted(folder.glob("*.messages.jsonl"))}
    return [(name, path, records(folder / f"{name}.questions.jsonl")) for name, path in files.items()]


def separate() -> list[Corpus]:
    """Return each conversation by itself."""
    corpora = []
    for name, path, questions in _conversations(LOCOMO):
        texts = {message["external_id"]: message["text"] for message in records(path)}
        cases = [
            Case(name, q["question"], q["category"], tuple(texts[id_] for id_ in q["evidence"])) for q in questions
        ]
        corpora.append(Corpus(name, [path], cases))
    return corpora


def assisted() -> list[Corpus]:
    """Return each of BEAM's chats by itself."""
    corpora = []
    for name, path, questions in _conversations(BEAM):
        messages, cases = {message["external_id"]: message for message in records(path)}, []
        today = datetime.fromisoformat(max(message["sent_at"] for message in messages.values())).date()
        for q in questions:
            found = [messages[id_] for id_ in q["evidence"]]
            replies = tuple(one["text"] for one in found if one["speaker"] == "assistant")
            cases.append(Case(name, q["question"], None, tuple(one["text"] for one in found), replies, today))
        corpora.append(Corpus(name, [path], cases))
    return corpora


def together() -> list[Corpus]:
    """Return all the conversations as one store."""
    parts = separate()
    return [Corpus("together", [part.files[0] for part in parts], [case for part in parts for case in part.cases])]


def in_bursts(folder: Path) -> list[Corpus]:
    """Return each conversation with every sentence as a message with its own time.

    Of an evidence message, the sentences that share most terms with the answer and the question stay evidence.
    """
    corpora = []
    for name, path, questions in _conversations(LOCOMO):
        lines: list[str] = []
        sentences = {}
        for message in records(path):
            sentences[message["external_id"]] = parts = re.split(r"(?<=[.!?]) +", message["text"])
            for part in parts:
                at = datetime.fromisoformat(message["sent_at"]) + timedelta(seconds=5 * len(lines))
                changed = {"external_id": f"{name}/{len(lines)}", "text": part, "sent_at": at.isoformat()}
                lines.append(json.dumps(message | changed))
        (file := folder / f"{name}.bursts.jsonl").write_text("\n".join(lines), encoding="utf-8")
        cases = []
        for q in questions:
            best = [
                _closest(sentences[id_], wanted)
                for id_ in q["evidence"]
                for wanted in (str(q["answer"]), f"{q['question']} {q['answer']}")
            ]
            cases.append(Case(name, q["question"], q["category"], tuple(dict.fromkeys(best))))
        corpora.append(Corpus(f"{name}.bursts", [file], cases))
    return corpora


def _closest(sentences: list[str], text: str) -> str:
    wanted = set(terms(text))
    return max(sentences, key=lambda sentence: (len(wanted.intersection(terms(sentence))), len(sentence)))
