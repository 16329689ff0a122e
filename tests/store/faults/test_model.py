"""Every write, beside a model that knows only docs/concepts.md and works each answer out from a list of events."""

import os
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest
from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from neotoma_core import Memory, NeotomaError

PICK = st.integers(0, 11)
ROLES = st.sampled_from(["Cook", "Pilot", "Judge"])
PHONES = st.sampled_from(["+4930111111", "+4930222222"])
FIELDS = st.fixed_dictionaries({}, optional={"role": ROLES | st.none(), "phone": PHONES, "motto": ROLES})


@dataclass(eq=False)
class Event:
    kind: str
    entity: str | None = None
    value: object = None
    observation: str | None = None


class Person:
    def __init__(self):
        self.values, self.phones, self.pin, self.links, self.deleted, self.said = {}, set(), None, set(), False, []

    @property
    def role(self):
        return self.pin or self.values.get("role")

    def take(self, event):
        match event.kind:
            case "observe":
                self.values |= event.value
                self.phones |= {event.value["phone"]} if "phone" in event.value else set()
            case "correct" | "pin":
                self.values["role"] = event.value
                self.pin = event.value if event.kind == "pin" else self.pin
            case "release":
                self.pin = None
            case "remove":
                self.phones.discard(event.value)
            case "keep":
                self.phones = set(event.value) if event.value else self.phones
            case "link":
                self.links.add(event.value)
            case "unlink":
                self.links.discard(event.value)
            case "delete" | "restore":
                self.deleted = event.kind == "delete"
        if event.kind in ("observe", "correct", "pin", "keep"):
            self.said.append(event)


class Model:
    def __init__(self):
        self.changes = {}

    def undone(self):
        gone = set()
        for change, events in reversed(self.changes.items()):
            gone |= {event.value for event in events if event.kind == "undo" and change not in gone}
        return gone

    def standing(self, *kinds):
        gone = self.undone()
        events = [event for change, events in self.changes.items() if change not in gone for event in events]
        return [event for event in events if event.kind in kinds or not kinds]

    def survivor(self, entity):
        leads = {event.entity: event.value for event in self.standing("merge")}
        while entity in leads:
            entity = leads[entity]
        return entity

    def owner(self, event):
        homes = {split.observation: split.value for split in self.standing("split")}
        return self.survivor(homes.get(event.observation, event.entity))

    def people(self):
        people = defaultdict(Person)
        for event in self.standing():
            if event.kind in ("link", "unlink"):
                people[self.owner(event)].take(Event(event.kind, value=self.survivor(event.value)))
            elif event.kind in ("delete", "restore") and self.owner(event) != event.entity:
                continue
            elif event.entity and event.kind not in ("merge", "split"):
                people[self.owner(event)].take(event)
        return {entity: person for entity, person in people.items() if person.said}

    def erase(self, entity):
        def is_hers(event):
            if event.kind in ("link", "unlink") and self.survivor(event.value) == entity:
                return True
            return event.entity and event.kind not in ("merge", "split") and self.owner(event) == entity

        self.changes = {change: [one for one in events if not is_hers(one)] for change, events in self.changes.items()}


class Writes(RuleBasedStateMachine):
    def __init__(self, made):
        super().__init__()
        self.folder, self.model, self.numbers, self.made = tempfile.TemporaryDirectory(), Model(), count(), made
        self.memory = Memory(Path(self.folder.name, "memory.db"))
        self.agent = Memory(self.memory.path, actor="assistant")
        self.weights, self.scale = [], 0

    def teardown(self):
        with self.folder, self.memory, self.agent:
            assert self.memory.verify().problems == []

    def note(self, kind, receipt, *events):
        self.model.changes[receipt.change_id] = list(events)
        self.made[kind] += 1

    def pick(self, number, fits=lambda person: not person.deleted):
        people = [pair for pair in self.model.people().items() if fits(pair[1])]
        return people[number % len(people)] if people else (None, None)

    def observe(self, entity, fields):
        receipt = self.agent.store({"entity_type": "contact", "entity_id": entity, **fields})
        [outcome] = receipt.entities
        assert outcome.id == entity or outcome.id not in self.model.people()
        self.note("store", receipt, Event("observe", outcome.id, fields, outcome.observation_id))

    @initialize()
    def start(self):
        for phone in ("+4930111111", "+4930222222", "+4930111111"):
            self.store_new({"phone": phone, "motto": "Cook"})
        self.referred = self.pick(0)[0]
        self.correct(0, "Judge", True)
        # A ref that is older than most observations: an entity keeps a name for it when its own is undone.
        self.agent.store({"entity_type": "task", "title": "Call", "assignee": self.referred})

    @rule(fields=FIELDS)
    def store_new(self, fields):
        self.observe("new", {"name": f"Person {next(self.numbers)}", **fields})

    @rule(number=PICK, fields=FIELDS.filter(bool))
    def store(self, number, fields):
        if entity := self.pick(number, bool)[0]:
            self.observe(entity, fields)

    @rule(role=ROLES, phone=PHONES)
    def import_two_rows_about_one_person(self, role, phone):
        number = next(self.numbers)
        name, email = f"Person {number}", f"p{number}@example.com"
        content = f"name,email,role,phone\n{name},{email},Clerk,{phone}\n{name},{email.upper()},{role},\n"
        report = self.agent.import_file("people.csv", "contact", content=content.encode())
        entity = self.memory.get(email).id
        rows = zip(
            [{"role": "Clerk", "phone": phone}, {"role": role}], self.memory.observations(entity).items, strict=True
        )
        self.note("import", report, *(Event("observe", entity, fields, said.id) for fields, said in rows))

    @rule(kilos=st.sampled_from([80, 81]), is_changed=st.booleans())
    def import_a_growing_file(self, kilos, is_changed):
        """Its first row has a key and may change, and the rest have no key and may be equal."""
        earlier = [event.value for event in self.model.standing("export")]
        self.weights.append(str(kilos))
        self.scale += is_changed
        if earlier:
            self.agent.store({"entity_type": "weight", "external_id": "scale", "kg": "recalibrated"})
        content = f"external_id,kg\nscale,model {self.scale}\n" + "".join(f",{one}\n" for one in self.weights)
        report = self.agent.import_file(f"{len(self.weights)}.csv", "weight", content=content.encode())
        self.note("export", report, Event("export", value=(self.scale, Counter(self.weights))))
        [scale] = [one for one in self.memory.find("weight", limit=None).items if "external_id" in one.preserved]
        is_said = earlier and earlier[-1][0] == self.scale
        assert scale.preserved["kg"] == ("recalibrated" if is_said else f"model {self.scale}")

    @rule(number=PICK, role=ROLES, is_owner=st.booleans())
    def correct(self, number, role, is_owner):
        if entity := self.pick(number)[0]:
            receipt = (self.memory if is_owner else self.agent).correct(entity, "role", role)
            self.note("correct", receipt, Event("pin" if is_owner else "correct", entity, role))

    @rule(number=PICK)
    def release(self, number):
        if entity := self.pick(number, lambda one: one.pin and not one.deleted)[0]:
            self.note("release", self.memory.release(entity, "role"), Event("release", entity))

    @rule(number=PICK)
    def remove(self, number):
        entity, person = self.pick(number, lambda one: one.phones and not one.deleted)
        if entity:
            phone = sorted(person.phones)[number % len(person.phones)]
            self.note("remove", self.agent.remove(entity, "phone", phone), Event("remove", entity, phone))

    @rule(number=PICK)
    def link(self, number):
        source, target = self.pick(number)[0], self.pick(number + 1)[0]
        if source != target:
            self.note("link", self.agent.link(source, "knows", target), Event("link", source, target))

    @rule(number=PICK)
    def unlink(self, number):
        if links := sorted(self.links(), key=lambda link: [list(self.model.people()).index(end) for end in link]):
            source, target = links[number % len(links)]
            self.note("unlink", self.agent.unlink(source, "knows", target), Event("unlink", source, target))

    @rule(number=PICK, step=st.sampled_from([1, -1]))
    def merge(self, number, step):
        (keep, kept), (drop, dropped) = self.pick(number), self.pick(number + step)
        if keep != drop:
            name = self.memory.get(keep).fields.get("name")
            receipt = self.memory.merge(keep, drop)
            self.note("merge", receipt, Event("merge", drop, keep))
            if not self.model.people()[keep].role and (role := kept.role or dropped.role):
                self.model.changes[receipt.change_id].append(Event("correct", keep, role))
            if self.model.people()[keep].phones != (phones := kept.phones | dropped.phones):
                self.model.changes[receipt.change_id].append(Event("keep", keep, phones))
            elif self.memory.observations(keep, limit=None).items[-1].change_id == receipt.change_id:
                self.model.changes[receipt.change_id].append(Event("keep", keep))
            assert self.memory.get(drop).id == keep
            assert name in (None, self.memory.get(keep).fields.get("name"))

    @rule(number=PICK)
    def split(self, number):
        entity, person = self.pick(number, lambda one: len(one.said) > 1 and not one.deleted)
        if entity and (said := [event.observation for event in person.said if event.observation]):
            receipt = self.memory.split(entity, [moved := said[number % len(said)]])
            self.note("split", receipt, Event("split", entity, receipt.entities[0].id, moved))

    @rule(number=PICK)
    def delete(self, number):
        if entity := self.pick(number)[0]:
            self.note("delete", self.agent.delete(entity), Event("delete", entity))

    @rule(number=PICK)
    def restore(self, number):
        if entity := self.pick(number, lambda one: one.deleted)[0]:
            self.note("restore", self.memory.restore(entity), Event("restore", entity))

    @rule(number=PICK)
    def undo(self, number):
        changes = list(self.model.changes)
        change = changes[-1 - number % len(changes)]
        if change == changes[0]:  # The task's ref would keep its name, which the model does not know of.
            return
        if change in self.model.undone() or any(event.kind == "erase" for event in self.model.changes[change]):
            with pytest.raises(NeotomaError, match=r"already undone|cannot be undone"):
                self.memory.undo(change)
            return
        try:
            self.note("undo", self.memory.undo(change), Event("undo", value=change))
        except NeotomaError as refusal:
            builders = self.model.standing("merge", "split", "approve")
            blockers = [name for name, events in self.model.changes.items() if set(events) & set(builders)]
            assert any(f"because {name} " in str(refusal) for name in blockers) or "Bring that back" in str(refusal)

    @rule(number=PICK, kind=st.sampled_from(["store", "rename", "refer", "correct", "delete", "merge", "split"]))
    def write_and_undo(self, number, kind):
        (entity, person), other = self.pick(number), self.pick(number + 1)[0]
        said = [event.observation for event in person.said if event.observation] if entity else []
        if not said or (kind == "merge" and other == entity) or (kind == "split" and len(person.said) < 2):
            return
        writes = {
            "store": lambda: self.agent.store({"entity_id": entity, "role": "Baker", "phone": "+4930333333"}),
            "rename": lambda: self.agent.store({"entity_id": entity, "name": "Renamed", "observed_at": "2020-01-01"}),
            "refer": lambda: self.agent.store({"entity_type": "task", "title": "Visit", "assignee": entity}),
            "correct": lambda: self.memory.correct(entity, "name", "Corrected"),
            "delete": lambda: self.agent.delete(entity),
            "merge": lambda: self.memory.merge(entity, other),
            "split": lambda: self.memory.split(entity, said[:1]),
        }
        digest = self.memory.digest()
        self.memory.undo(writes[kind]().change_id)
        assert self.memory.digest() == digest
        self.made["write and undo"] += 1

    @rule(verdict=st.sampled_from(["approve", "reject"]))
    def decide(self, verdict):
        if self.is_motto_waiting():
            edits = {"field_type": "text"} if verdict == "approve" else {}
            self.note(verdict, getattr(self.memory.review, verdict)("motto", **edits), Event(verdict))

    @rule(number=PICK)
    def erase(self, number):
        if entity := self.pick(number, bool)[0]:
            self.model.erase(entity)
            self.note("erase", self.memory.erase(entity), Event("erase"))

    def is_motto_waiting(self):
        is_held = any("motto" in one.values and not one.deleted for one in self.model.people().values())
        return is_held and not self.model.standing("approve", "reject")

    def links(self):
        live = {entity: one for entity, one in self.model.people().items() if not one.deleted}
        return {(source, target) for source in live for target in live[source].links & live.keys() - {source}}

    @invariant()
    def each_row_of_the_newest_standing_export_is_there_once(self):
        rows = [one.preserved for one in self.memory.find("weight", limit=None).items] if self.weights else []
        exports = [event.value[1] for event in self.model.standing("export")]
        assert Counter(row["kg"] for row in rows if "external_id" not in row) == (exports or [Counter()])[-1]

    @invariant()
    def store_agrees_with_the_model(self):
        place, expected = "fields" if self.model.standing("approve") else "preserved", {}
        for entity, one in self.model.people().items():
            motto = {place: one.values["motto"]} if "motto" in one.values else {}
            expected[entity] = (one.role, bool(one.pin), one.phones, motto, one.deleted)
        live, found = self.memory.find("contact", limit=None).items, {}
        for one in live + self.memory.deleted(limit=None).items:
            motto = {
                part: values["motto"] for part, values in one if part in ("fields", "preserved") and "motto" in values
            }
            found[one.id] = (
                one.fields.get("role"),
                "role" in one.pinned,
                {*one.fields.get("phone", ())},
                motto,
                one.deleted,
            )
        assert found == expected
        relatives = [relative for one in live for relative in self.memory.related(one.id).items]
        links = [link for one in relatives for link in one.links if link.relation == "knows"]
        assert {(link.from_id, link.to_id) for link in links} == self.links()


def test_any_run_of_writes_agrees_with_a_simple_model():
    made = Counter()
    runs = max(int(os.environ.get("NEOTOMA_TEST_SEEDS", 0)), 25)
    # Shrinking a failing run takes minutes.
    chosen = settings(max_examples=runs, stateful_step_count=30, phases=[Phase.generate])
    # Hypothesis leaves out some rules in each run, so one round can miss a kind of write.
    for number in range(10):
        machine = seed(number)(lambda: Writes(made))
        run_state_machine_as_test(machine, settings=chosen)
        if number and len(made) == 17:
            return
    pytest.fail(f"Not every kind of write was made: {made}")
