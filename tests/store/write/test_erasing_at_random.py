"""In a store with a messy past, an erase that reads only some entries does what one that reads them all would."""

import json
import re
from types import SimpleNamespace

import pytest

from neotoma_core import Memory
from neotoma_core.store.log import chain
from neotoma_core.store.log.past import Past
from neotoma_core.store.write.erasing import candidates
from tests.store.test_replay import SEEDS, Player

PEOPLE = {"Zoë Quixote": "zq@example.com", "Ana": "a@example.com", "Bo": "b@example.com", "Jan Straße": "j@example.com"}
PHONE = "+44 7700 900123"
SPELLINGS = [*PEOPLE, *PEOPLE.values(), "ZOE\tquixote", "Quixote, Zoë", "Ｂｏ", "JAN\nSTRASSE", "(07700) 900-123"]


class Household(Player):
    """Also imports files and their newer exports, notes and chats, and has an agent whose writes are held."""

    def __init__(self, owner, agent, reviewed, seed):
        super().__init__(owner, agent, seed)
        self.reviewed = reviewed

    def load(self, name, entity_type, lines):
        """Import a file, and return a receipt that names the entities which later turns may edit."""
        report = self.owner.import_file(name, entity_type, content="\n".join(lines).encode())
        found = self.owner.find(entity_type or "note").items[-3:]
        return SimpleNamespace(change_id=report.change_id, entities=found)

    def write(self):
        if self.random.random() < 0.5:
            return super().write()
        pick, name, said = self.pick, self.pick(list(PEOPLE)), self.pick(SPELLINGS)
        some, review = [one for one in PEOPLE if self.random.random() < 0.7], self.owner.review
        people = [f"{one},{PEOPLE[one]},{pick(['CTO', 'CTO', 'CEO'])},Acme,{PHONE * ('Z' in one)}" for one in some]
        tasks = [f"Job of {len(one)},{one},{pick(['open', 'open', 'done'])}" for one in some]
        chat = [f"25/01/2026, 10:0{len(one) % 9} - {one}: Ask {pick(list(PEOPLE))}" for one in some]
        turn = {"type": "user", "sessionId": name, "uuid": name, "message": {"role": "user", "content": f"Hi {name}"}}
        record = pick([{"entity_type": "task", "title": "Rent", "assignee": said}, self.record("contact")])
        key, file = f"{pick([name, 'key'])} {len(self.changes)}", pick(["a.csv", f"For {name}.csv"])
        actions = [
            *[lambda: self.load(file, "contact", ["name,email,role,company,phone", *people])] * 2,
            *[lambda: self.load(file, "task", ["title,assignee,status", *tasks])] * 2,
            lambda: self.load(f"{pick([name, 'Diary'])}.md", None, [f"See [[{pick([*PEOPLE, 'Diary'])}]], {said}"]),
            lambda: self.load(f"WhatsApp Chat with {name}.txt", None, chat),
            lambda: self.load("session.jsonl", None, [json.dumps(turn | {"parentUuid": None})]),
            lambda: self.owner.filing_rules.add("message", [f"speaker={name}"], {"sent_by": PEOPLE[name]}),
            lambda: self.agent.store(record, key),
            lambda: self.reviewed.store(record, key),
            lambda: self.propose(name, said),
            lambda: self.owner.merge(PEOPLE[name], pick(self.owner.find("contact").items or self.entities).id),
            lambda: self.owner.split(name, [pick(self.owner.observations(name).items).id]),
            lambda: review.approve(pick([one.id for one in review.pending(kind="write").items] or ["none"])),
        ]
        return pick(actions if self.entities else actions[:4])()

    def propose(self, name, reason):
        self.agent.review.propose("duplicate", entities=[name, self.pick(self.entities).id], reason=reason)
        return SimpleNamespace(change_id=self.owner.changes(limit=1).items[0].id, entities=[])


def outcome(memory, entity_id, with_messages):
    """Return the preview of an erase, and the earlier entries, the files and the digest that it leaves."""
    preview, head = memory.preview_erase(entity_id, delete_messages=with_messages), chain.head(memory._db)
    memory.erase(entity_id, delete_messages=with_messages)
    return preview, list(chain.entries(memory._db, last=head)), memory.sources(), memory.digest()


def words_in(path):
    return set(re.findall(rb"quixote|strasse|zq@example|900123|diary", path.read_bytes().lower()))


@pytest.mark.parametrize("seed", SEEDS[::5])
def test_erase_equals_reading_the_whole_log_and_replaying_it(memory, agent, tmp_path, monkeypatch, seed):
    memory.agents.set("intern", access="review")
    with Memory(memory.path, actor="intern") as reviewed:
        player = Household(memory, agent, reviewed, seed)
        for turns in (50, 15, 14):
            player.play(turns)
            types = ("contact", player.pick(["contact", "message", "note", "task", "company", "event"]))
            found = [one.id for name in types for one in memory.find(name).items[:4]]
            found = player.pick([found, [one for one in found if len(Past(memory._db).family(one)) > 1]]) or found
            chosen = player.pick(found or [memory.store({"entity_type": "note", "title": "A"}).entities[0].id])
            arguments = chosen, player.pick([True, False])
            memory._db.back_up(copy := tmp_path / f"{turns}.db")
            with Memory(copy) as whole, monkeypatch.context() as patch:
                patch.setattr(candidates, "naming", lambda db, *_: set(db.column("select seq from log")))
                *wanted, _ = outcome(whole, *arguments)
                whole.rebuild(), whole._db.vacuum()
                wanted.append(whole.digest())
                slots = set(whole._db.execute("select type, role, name from slots"))
            assert list(outcome(memory, *arguments)) == wanted
            assert memory.verify().problems == []
            assert {one for one in memory._db.execute("select type, role, name from slots") if one[2]} <= slots
            assert words_in(memory.path) <= words_in(copy)
