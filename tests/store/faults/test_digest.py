import os
import subprocess
import sys

STORY = r"""
import sys
from neotoma_core import Memory
with Memory(sys.argv[1], timezone="Europe/Berlin") as memory:
    people = "name,email,joined,tags\nIŞIL İnce,I@example.com,3 March 1980,b\nStraße,s@example.com,1 May 1990,a\n"
    memory.import_file("people.csv", "contact", content=people.encode())
    memory.import_file("bank.csv", "transaction", content=b"date;amount;counterparty\n31.01.2026;-1.234,50;Shop\n")
    memory.store([
        {"entity_type": "event", "title": "Tea", "start": "2026-03-29 00:30", "attendees": ["Straße", "Bo", "Cy"]},
        {"entity_type": "task", "title": "Call", "due_date": "1 Oct 2026", "tags": list("qwertz"), "odd": {"b": 1}},
    ])
    memory.review.approve("joined", field_type="date")
    memory.link("Bo", "knows", "Straße"), memory.merge("Cy", "i@example.com"), memory.erase("Straße")
    print(memory.digest())
with Memory(sys.argv[2]) as memory:
    memory.rebuild()
    print(memory.digest())
"""


def test_digest_is_the_same_in_any_zone_locale_and_hash_seed(memory, put, tmp_path):
    put("event", title="İftar", start="2026-03-29 00:30", attendees=["Ana", "Bo"])
    (script := tmp_path / "story.py").write_text(STORY, "utf-8")
    answers = set()
    for seed, (zone, locale) in enumerate([("UTC", "C.UTF-8"), ("Pacific/Kiritimati", "C"), ("America/Adak", "tr_TR")]):
        place = {"TZ": zone, "NEOTOMA_TIMEZONE": zone, "LC_ALL": locale, "PYTHONHASHSEED": str(seed), "PYTHONUTF8": "0"}
        command = [sys.executable, script, tmp_path / f"{seed}.db", memory.path]
        answers.add(tuple(subprocess.check_output(command, env=os.environ | place, text=True).split()))
    [(_, rebuilt)] = answers
    assert rebuilt == memory.digest()
