"""Builds a household's store as a trusting owner would, and scores its everyday questions by kind.

Run as `python -m benchmarks.household FOLDER`.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from neotoma_core import Memory, NeotomaError

BUDGET = 2000
_MOST_CARDS = 500


def build(folder: Path, memory: Memory) -> None:
    """Import the files, store the assistant's records, and take each card but a merge within the address book."""
    plan = json.loads((folder / "household.json").read_bytes())
    address_book: set[str] = set()
    for name, as_of in plan["files"]:
        memory.import_file(folder / "inputs" / name, as_of=as_of)
        address_book = address_book or {one.id for one in memory.find("contact", limit=None).items}
    memory.settings.update(owner_id=memory.get(f"contact:{plan['owner']}").id)
    with Memory(memory.path, actor="assistant", timezone=plan["zone"]) as assistant:
        for call in json.loads((folder / "inputs" / "agent_calls.json").read_bytes()):
            assistant.store(call["records"])
    for _ in range(_MOST_CARDS):
        if not (cards := memory.review.pending(limit=1).items):
            break
        card = cards[0]
        are_namesakes = card.kind == "duplicate" and address_book >= {getattr(e, "id", e) for e in card.entities}
        try:
            memory.review.reject(card.id) if are_namesakes else memory.review.approve(card.id)
        except NeotomaError:
            memory.review.reject(card.id)
    memory.consolidate()


def run(folder: Path) -> None:
    """Print, for each kind of question, how many texts hold the answer and how many a wrong one."""
    if not (folder / "questions.jsonl").is_file():
        print(f"Skipped: {folder} holds no household.")
        return
    plan = json.loads((folder / "household.json").read_bytes())
    asked, right, misleading = Counter[str](), Counter[str](), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch, Memory(Path(scratch, "home.db"), timezone=plan["zone"]) as memory:
        build(folder, memory)
        for case in map(json.loads, (folder / "questions.jsonl").read_bytes().splitlines()):
            text = memory.recall(case["question"], BUDGET, now=plan["now"]).text.lower()
            is_wrong = any(part.lower() in text for part in case["must_not_contain"])
            is_right = not is_wrong and all(part.lower() in text for part in case["must_contain"])
            for kind in (case["kind"], "all"):
                asked[kind] += bool(case["must_contain"])
                right[kind] += bool(case["must_contain"]) and is_right
                misleading[kind] += is_wrong
    print("| Kind | With an answer | Right | Misleading |\n|---|---|---|---|")
    for kind in sorted(asked, key=lambda kind: kind == "all"):
        print(f"| {kind} | {asked[kind]} | {right[kind]} | {misleading[kind]} |")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    run(Path(sys.argv[1]))
