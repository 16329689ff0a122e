import json
import os
import shutil
import subprocess
import sys
from datetime import date

import pytest

NOW = "2025-06-18"
STRATEGIES = ("structured", "themes", "similar")
EVERYTHING = """
import json, sys
from neotoma_core import Memory, demo
with Memory(sys.argv[1]) as memory:
    memory.rebuild()
    memory.consolidate()
    ways = ("structured", "themes", "similar")
    texts = [memory.recall(q, strategy=way, now=sys.argv[2]).text for q in demo.QUESTIONS for way in ways]
    print(json.dumps([*texts, memory.brief(now=sys.argv[2]).text, memory.themes(limit=None).model_dump_json()]))
"""


def test_another_process_with_another_hash_seed_gives_the_same_text(tmp_path, demo_of):
    path = shutil.copy(demo_of(day := date(2026, 12, 23)), tmp_path)
    command = [sys.executable, "-c", EVERYTHING, path, str(day)]
    first, second = (
        json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed})) for seed in "12"
    )
    assert first[0]
    assert first == second


@pytest.mark.parametrize("how", ["delete", "undo", "erase"])
def test_new_message_is_recalled_at_once_and_a_withdrawn_one_nowhere(memory, put, how):
    chat = {"conversation": "Home", "speaker": "user", "sent_at": f"{NOW}T09:00"}
    put("message", text="The boiler valve leaks.", **chat)
    memory.consolidate()
    receipt = memory.store([{"entity_type": "message", "text": "The boiler valve hides zirconium.", **chat}])
    secret = receipt.entities[0].id
    put("project", name="Boiler", status="open", source_message=secret)

    def texts():
        found = [memory.recall("boiler valve", strategy=way, now=NOW) for way in STRATEGIES]
        questions = ("When did I last mention the boiler?", "messages from user", "How is the boiler?")
        found += [memory.recall(question, now=NOW) for question in questions]
        return [*map(repr, found), memory.brief(now=NOW).text]

    def themes():
        return repr([memory.theme(theme.id) for theme in memory.themes().items])

    assert all("zirconium" in text for text in texts())
    memory.consolidate()
    assert "zirconium" in themes()
    getattr(memory, how)(receipt.change_id if how == "undo" else secret)
    assert not any("zirconium" in text for text in (*texts(), themes()))
    memory.consolidate()
    assert not any("zirconium" in text for text in (*texts(), themes()))
    assert (memory.why("Boiler", "status").value, memory.verify().problems) == ("open", [])
