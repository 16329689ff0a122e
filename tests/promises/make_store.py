"""Writes a store with every kind of log entry: `python tests/promises/make_store.py FILE`.

Until the present format is released, remove its store and run this again for each new kind. Pin the digest it prints.
"""

import json
import sqlite3
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

from neotoma_core import Memory

PEOPLE = b"name,email,role,shoe_size\nAna Ruiz,ana@example.com,Tiler,38\nBo Lind,bo@example.com,Cook,44\n"
WITH_ZELDA = b"name,email\nZelda Quixote,zq@example.com\nCy Moss,cy@example.com\n"
BANK = b"date;amount;currency;description;counterparty\n31.01.2026;-1.234,50;EUR;Tiles;RUIZ*A\n"
ADVICE = {"key": "shoe_size", "name": "shoe_size", "type": "integer", "description": "EU size.", "aliases": []}


class Adviser(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        choice = {"message": {"content": json.dumps(ADVICE)}, "finish_reason": "stop"}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice]}).encode())


def review(memory):
    with HTTPServer(("127.0.0.1", 0), Adviser) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        memory.settings.update(llm_url=f"http://127.0.0.1:{server.server_port}/v1", llm_model="stub")
        memory.review.suggest()
        server.shutdown()
    memory.settings.update(llm_url=None, llm_model=None)
    memory.review.approve("shoe_size")


def file(memory):
    rules = memory.filing_rules
    rules.add("message", where=["speaker=Ana"], set={"sent_by": "Ana Ruiz"})
    tiles = rules.add("transaction", where=["description:tile*"], set={"category": "Home"}).rule_id
    rules.edit(tiles, set={"category": "Building"})
    rules.remove(rules.add("transaction", where=["amount<0"], set={"category": "Other"}).rule_id)


def write(memory, agent):
    memory.import_file("people.csv", "contact", content=PEOPLE, as_of="2025-03-01")
    review(memory)
    said = {"external_id": "m1", "conversation": "Kitchen", "speaker": "Ana", "text": "The tiles come on Friday."}
    task = {"title": "Lay tiles", "due_date": "Jan 5, 2027", "tags": ["floor", "red"], "boxes": 12}
    records = [{"entity_type": "message", **said}, {"entity_type": "task", "source_message": "m1", **task}]
    agent.store(records, "first")
    memory.review.reject_each([memory.review.get("boxes")], "Needed once")
    memory.correct("Ana Ruiz", "role", "Foreman"), memory.correct("Bo Lind", "role", "Chef")
    memory.release("Bo Lind", "role"), memory.remove("Lay tiles", "tags", "red")
    memory.import_file("bank.csv", "transaction", content=BANK)
    memory.link_text("transaction", "counterparty", "RUIZ*A", "Ana Ruiz")
    memory.link("Ana Ruiz", "knows", "Bo Lind"), memory.link("Bo Lind", "manages", "Ana Ruiz")
    memory.unlink("Bo Lind", "manages", "Ana Ruiz")
    memory.delete("Bo Lind"), memory.restore("Bo Lind")
    agent.store({"entity_type": "contact", "name": "A. Ruiz", "phone": "+49 30 111111"})
    memory.merge("Ana Ruiz", "A. Ruiz")
    stray = agent.store({"entity_type": "contact", "entity_id": "Bo Lind", "name": "Bea Lind"}).entities[0]
    memory.split(stray.id, [stray.observation_id])
    memory.undo(agent.store({"entity_type": "note", "title": "Junk"}).change_id)
    memory.import_file("more.csv", "contact", content=WITH_ZELDA)
    memory.erase("Zelda Quixote")
    memory.import_file("again.csv", "contact", content=WITH_ZELDA + b"Di Wu,di@example.com\n")
    file(memory)
    rhyme = memory.store({"entity_type": "note", "title": "Rhyme", "text": "Sing of little Bo and her sheep."})
    memory.dismiss_mention("Bo Lind", rhyme.entities[0].id)
    memory.agents.set(agent.actor, access="review")
    agent.store({"entity_type": "task", "title": "Order grout"}), agent.store({"entity_type": "task", "title": "Wait"})
    memory.review.approve(next(one.id for one in memory.review.pending(kind="write").items if "grout" in one.title))
    memory.agents.set(agent.actor, access="write")
    cheap = {"kind": "filing", "where": ["description:tile*"], "set": {"account": "Works"}}
    agent.review.propose_all([cheap], model="stub", read_token=agent.review.material().read_token)
    memory.consolidate()


if __name__ == "__main__":
    with Memory(sys.argv[1], timezone="Europe/Berlin") as memory, Memory(memory.path, "assistant") as agent:
        write(memory, agent)
        print(memory.digest())
    with closing(sqlite3.connect(sys.argv[1])) as db:
        db.execute("vacuum")
