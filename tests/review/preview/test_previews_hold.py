"""Random stores and changes: every count and sample of a preview is judged by reading the store before and after."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import event, given, settings
from hypothesis import strategies as st

from neotoma_core import Memory, NeotomaError
from neotoma_core.model.values.types import elements

NAMES = ["Jon Smith", "John Smith", "Ada Byron", "Bo Lind", "Cy Oren", "Di Paul", "Ed Quist", "Flo Rey", "Gus Stein"]
KEYS = ["size", "met", "email", "phone", "notes", "company", "birthday"]
TYPES = ["text", "integer", "decimal", "date", "datetime", "email", "phone", "ref", "json"]
MANY = 1_000


def values_for(key):
    """Draw values that every type spells alike, and that no other key is given, so that each can be followed."""
    n = KEYS.index(key) + 1
    one = st.sampled_from([f"{n}001", f"{n}002", f"202{n}-01-05", f"202{n}-03-04", f"a{n}@b.example", f"Firm {n}"])
    return st.one_of(one, one, one, st.lists(one, max_size=3, unique=True), st.none())


FIELDS = st.lists(st.sampled_from(KEYS), min_size=1, max_size=3, unique=True).flatmap(
    lambda keys: st.fixed_dictionaries({key: values_for(key) for key in keys})
)
SHAPES = st.fixed_dictionaries({}, optional={"field_type": st.sampled_from(TYPES), "is_list": st.booleans()}).map(
    lambda edits: edits | ({"targets": ["company"]} if edits.get("field_type") == "ref" else {})
)


class Seen:
    """All that the public reads say of a store."""

    def __init__(self, memory):
        types = memory.schemas.list().items
        self.entities = {one.id: one for kind in types for one in memory.find(kind.name, limit=MANY).items}
        self.fields = {kind.name: memory.schemas.show(kind.name).definition.fields for kind in types if kind.version}
        self.dates = Counter((one.entity_id, one.value) for one in memory.timeline(kind="dated", limit=MANY).items)
        relatives = (other for one in self.entities for other in memory.related(one).items)
        links = ((one.from_id, one.relation, one.to_id) for other in relatives for one in other.links)
        self.links = {link for link in links if link[1] in ("knows", "source_message")}

    def field(self, entity, key):
        fields = self.fields.get(entity.type, {})
        return next((name for name, field in fields.items() if key in (name, *field.aliases)), None)

    def kind(self, entity, name):
        field = self.fields.get(entity.type, {}).get(name)
        return field and (field.type, field.list)


def shown(entity):
    values = (one for value in entity.fields.values() for one in elements(value))
    preserved = (one for value in entity.preserved.values() for one in elements(value))
    return {str(entity.names.get(one, one)) for one in (*values, *preserved)}


def said(entity):
    return entity.type, entity.name, entity.fields, entity.preserved, entity.reasons


def judge(preview, before, after, subjects=None):
    """Hold a preview to what happened. `subjects` are the entities that a decision other than a schema's is about."""
    old, new = before.entities, after.entities
    touched, converted, failures, leaving, overlaps = set(old) - set(new), 0, [], [], 0
    for was, now in ((old[one], new[one]) for one in old if one in new):
        retyped = {name for name in now.fields | now.preserved if before.kind(was, name) != after.kind(now, name)}
        retyped = {name for name in retyped if after.kind(now, name)}
        read = [name for name, value in now.fields.items() if name in retyped or was.fields.get(name) != value]
        failed = [
            (now.id, value, now.reasons[name])
            for name, value in now.preserved.items()
            if name in retyped or (was.preserved.get(name), was.reasons.get(name)) != (value, now.reasons[name])
        ]
        touched |= {now.id} if read or failed or said(was) != said(now) else set()
        converted, failures = converted + len(read), failures + failed
        leaving += [(now.id, value) for value in shown(was) - shown(now)]
        held = {after.field(now, name) for name in was.fields} - {None}
        overlaps += any(after.field(now, key) in held for key in was.preserved if not before.field(was, key))
    assert preview.entities == len(touched | set(subjects or ()))
    assert preview.created == len(set(new) - set(old) - set(subjects or ()))
    assert preview.events == (after.dates - before.dates).total()
    assert preview.lost_events == (before.dates - after.dates).total()
    assert {(one.entity_id, one.value) for one in preview.dated} <= set(after.dates - before.dates)
    assert len(preview.dated) == min(5, len({value for _, value in after.dates - before.dates}))
    if subjects is None:
        assert (preview.converted, preview.unconverted, preview.overlaps) == (converted, len(failures), overlaps)
        assert all((one.entity_id, one.value, one.note) in failures for one in preview.failures)
        assert len(preview.failures) == min(5, len({repr(value) for _, value, _ in failures}))
        assert preview.lost == len(leaving)
        assert {(one.entity_id, one.value) for one in preview.leaving} <= set(leaving)
        assert bool(preview.leaving) == bool(leaving)
    assert len(preview.rows) == min(5, len((touched | set(subjects or ())) & set(new)))
    for row in preview.rows:
        real = new[row.after.id]
        names = {one: name + " (new company)" * (one not in old) for one, name in real.names.items()}
        assert (row.before, row.after) == (old.get(real.id), real.model_copy(update={"names": names}))


class Scene:
    """A store, with the steps that fill and change it. Each change is previewed, made and judged."""

    def __init__(self, memory, agent, data):
        self.memory, self.agent, self.draw = memory, agent, data.draw

    def pick(self, options):
        if not (options := list(options)):
            raise NeotomaError("There is nothing to choose from.")
        return self.draw(st.sampled_from(options))

    def someone(self):
        return self.pick(one.id for one in self.memory.find("contact").items)

    def field(self):
        fields = self.memory.schemas.show("contact").definition.fields
        return self.pick(name for name, one in fields.items() if {name, *one.aliases} & {*KEYS, "name"})

    def store(self):
        kind, fields = self.pick(["contact"] * 4 + ["pet"]), [self.draw(FIELDS), self.draw(FIELDS)]
        names = self.draw(st.sampled_from([NAMES[:1], NAMES[:1], NAMES[1:2], NAMES[:3], NAMES, NAMES]))
        dated = self.draw(st.sampled_from([{}, {}, {"observed_at": "2020-01-01"}]))
        # All but the last are told the same, so that a few can stand for many.
        records = ({"entity_type": kind, "name": name, **fields[name == NAMES[-1]], **dated} for name in names)
        (self.agent if self.draw(st.booleans()) else self.memory).store(list(records))

    def correct(self):
        key = self.pick(KEYS)
        self.memory.correct(self.someone(), key, self.draw(values_for(key)))

    def link(self):
        self.memory.link(self.someone(), "knows", self.someone())

    def delete(self):
        self.memory.delete(self.someone())

    def _rehearse(self, preview, apply):
        """Return a preview and the store before and after. A refused preview means a refused change."""
        memory = self.memory
        before, traces = Seen(memory), (memory.digest(), memory.revision())
        try:
            result = preview()
        except NeotomaError as refusal:
            result = refusal
        assert (memory.digest(), memory.revision()) == traces
        try:
            receipt = apply()
        except NeotomaError as refusal:
            assert str(refusal) == str(result)
            raise
        assert not isinstance(result, NeotomaError)
        return result, before, Seen(memory), receipt

    def _plan(self, plan):
        schemas = self.memory.schemas
        judge(*self._rehearse(lambda: schemas.preview(plan), lambda: schemas.apply(plan))[:3])

    def _approve(self, card, **edits):
        review = self.memory.review
        *seen, receipt = self._rehearse(
            lambda: review.preview(card.id, **edits), lambda: review.approve(card.id, **edits)
        )
        is_schema = card.definition or card.type_definition
        judge(*seen, None if is_schema else [one.id for one in receipt.entities])

    def add(self):
        self._approve(self.pick(self.memory.review.pending(kind="field").items), **self.draw(SHAPES))

    def alias(self):
        self._approve(self.pick(self.memory.review.pending(kind="field").items), onto=self.field())

    def any_card(self):
        self._approve(self.pick(self.memory.review.pending().items))

    def rename(self):
        self._plan(self.memory.schemas.plan_change("contact", self.field(), name=self.pick(["first", "second"])))

    def retype(self):
        self._plan(self.memory.schemas.plan_change("contact", self.field(), **self.draw(SHAPES)))

    def single(self):
        self._plan(self.memory.schemas.plan_change("contact", self.pick(["email", "phone"]), is_list=False))

    def policy(self):
        merge = self.pick(["earliest", "union", "priority"])
        self._plan(self.memory.schemas.plan_change("contact", self.field(), merge=merge))

    def retire(self):
        self._plan(self.memory.schemas.plan_retire("contact", self.field()))

    def rollback(self):
        versions = self.memory.schemas.versions("contact").items
        self._plan(self.memory.schemas.plan_rollback("contact", self.pick(one.version for one in versions)))

    def merge(self):
        pair = [self.someone(), self.someone()]
        self._approve(self.memory.review.propose("duplicate", entities=pair).suggestion, onto=self.pick(pair))

    def fact(self):
        key, value = self.pick([("company", "Firm 9"), ("birthday", "2029-01-01"), ("notes", "9001"), ("size", "9002")])
        about = self.pick([self.someone(), "Hal Newman"])
        note = self.memory.store({"entity_type": "message", "text": "Hal Newman said so"}).entities[0].id
        details = {"field": key, "value": value, "quote": "said so", "source": note}
        self._approve(self.memory.review.propose("fact", entity_type="contact", entities=[about], **details).suggestion)

    def undo(self):
        memory = self.memory
        change = self.pick(one.id for one in memory.changes().items)
        preview, before, after, _ = self._rehearse(lambda: memory.preview_undo(change), lambda: memory.undo(change))
        old, new = before.entities, after.entities
        both = old.keys() & new.keys()
        relinked = {link for link in before.links ^ after.links if link[0] in both}
        changing = {one for one in both if said(old[one])[2:4] != said(new[one])[2:4]}
        effects = {"disappears": set(), "appears": set(), "changes": set()}
        for item in preview.items:
            effects[item.effect].add(item.id)
            for one in item.changes:
                sides = [(side[item.id].fields, side[item.id].preserved) for side in (old, new)]
                pairs = [(was.get(one.field), now.get(one.field)) for was, now in zip(*sides, strict=True)]
                ends = [{to for *start, to in side.links if start == [item.id, one.field]} for side in (before, after)]
                assert (one.before, one.after) in pairs or ends == [set(one.before or ()), set(one.after or ())]
        assert (effects["disappears"], effects["appears"]) == (old.keys() - both, new.keys() - both)
        # A link that comes or goes with its target need not be listed, since the target is.
        assert effects["changes"] >= changing | {source for source, _, target in relinked if target in both}
        assert effects["changes"] <= changing | {source for source, _, _ in relinked}
        assert (preview.disappear, preview.appear, preview.change) == tuple(map(len, effects.values()))


WRITES = ["store", "store", "store", "correct", "link", "delete"]
CHANGES = ["add", "add", "alias", "any_card", "rename", "retype", "retype", "single", "policy", "retire", "rollback"]
CHANGES += ["merge", "fact", "fact", "undo", "undo"]


@settings(max_examples=max(int(os.environ.get("NEOTOMA_TEST_SEEDS", "0")), 25))
@given(st.data())
def test_every_count_and_sample_of_a_preview_is_what_applying_does(data):
    with (
        TemporaryDirectory() as folder,
        Memory(Path(folder, "memory.db")) as memory,
        Memory(memory.path, "assistant") as agent,
    ):
        scene = Scene(memory, agent, data)
        for options in [["store"]] * 2 + [WRITES] * 3 + [CHANGES, CHANGES, WRITES] * 4:
            with suppress(NeotomaError):
                getattr(scene, step := scene.pick(options))()
                event(step)
