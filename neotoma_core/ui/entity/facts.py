"""One entity's values, each with its source."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import filterfalse

import streamlit as st

from neotoma_core import Memory, wording
from neotoma_core.model.schema.bookkeeping import is_bookkeeping
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.schema.lens import UNRESOLVED
from neotoma_core.model.values.text import Json, same
from neotoma_core.results import Attribution, Entity, History, Provenance, Step, Timeline, TimelineItem
from neotoma_core.ui import address
from neotoma_core.ui.display import Display, origin
from neotoma_core.ui.entity.travel import When
from neotoma_core.ui.markup import Content, Html, joined, tag, text
from neotoma_core.ui.widgets import heading

_PRESERVED_SHOWN = 5
_LONG_STORY = 100


def without_bookkeeping(timeline: Timeline) -> Timeline:
    """Return a timeline whose items list bookkeeping only where nothing else changed."""

    def trimmed(item: TimelineItem) -> TimelineItem:
        telling = [one for one in item.changes if not is_bookkeeping(one.field)]
        return item.model_copy(update={"changes": telling or item.changes})

    return timeline.model_copy(update={"items": list(map(trimmed, timeline.items))})


@st.cache_resource(max_entries=8, show_spinner=False)
def whole_history(_memory: Memory, revision: str, entity_id: str) -> History:
    """Return all of an entity's history, which is read once for each revision of the store."""
    return _memory.history(entity_id, limit=None)


@dataclass
class Facts:
    """An entity as the page shows it, at some time, with its whole history."""

    memory: Memory
    entity: Entity
    history: History
    when: When
    display: Display
    led_by: str | None = None
    """A field that the page shows in full elsewhere."""

    def changes(self) -> History:
        """Return the history of the values that have ever changed."""
        steps = [step for step in self.history.items if not is_bookkeeping(step.field)]
        changed = {(step.field, step.preserved) for step in steps if step.until}
        items = [step for step in steps if (step.field, step.preserved) in changed]
        return History(items=items, total=len(items), names=self.history.names)

    def most_telling(self) -> str | None:
        """Return the field to explain when none is chosen: the one that has changed most."""
        steps = Counter(step.field for step in self.history.items if not is_bookkeeping(step.field))
        held = (name for name in (*self.entity.fields, *self.entity.preserved) if name in steps)
        return max(held, key=steps.__getitem__, default=None)

    def step(self, name: str, *, preserved: bool) -> Step | None:
        """Return the step of the history that brought a value which the page shows."""
        value = (self.entity.preserved if preserved else self.entity.fields).get(name)
        fitting = (
            step
            for step in reversed(self.history.items)
            if (step.field, step.preserved) == (name, preserved) and self.when.includes(step.observation)
        )
        return next((step for step in fitting if same(step.value, value)), None)

    def said_then(self, name: str) -> Attribution | None:
        """Return the observation behind a value of the past."""
        step = self.step(name, preserved=name not in self.entity.fields) if self.when.day else None
        return step.observation if step else None

    def folded(self, chosen: str | None) -> set[str]:
        """Return the preserved values that are left out until the reader asks for all."""
        telling = filterfalse(is_bookkeeping, self.entity.preserved)
        names = sorted(telling, key=lambda name: name not in self.display.fields(self.entity.type))
        is_short = address.get("all") or len(names) <= _PRESERVED_SHOWN + 1
        return set() if is_short else set(names[_PRESERVED_SHOWN:]) - {chosen}

    def tables(self, chosen: str | None) -> list[Content]:
        """Return the fields and the preserved values, each with a link to its provenance."""
        entity, folded, said = self.entity, self.folded(chosen), Counter[str]()
        for step in self.history.items:
            said[step.field] += 1 + step.repeats
        # Each `why` reads every observation, so the history answers for an entity that has many.
        exact = not (self.when.day or entity.deleted) and max(said.values(), default=0) < _LONG_STORY
        parts: list[Content] = []
        if fields := [self._row(name, chosen, False, exact) for name in filterfalse(is_bookkeeping, entity.fields)]:
            parts += [heading("Fields", "Choose a source to trace its value" * (not entity.deleted))]
            parts += [tag("table.facts", fields)]
        telling = (name for name in entity.preserved if name not in folded and not is_bookkeeping(name))
        if kept := [self._row(name, chosen, True, False) for name in telling]:
            parts += [heading("Preserved values", "Kept as given, outside the schema"), tag("table.facts.kept", kept)]
        if folded or address.get("all"):
            words = f"Show all {len(entity.preserved):,} preserved values" if folded else "Show fewer"
            parts.append(tag("p.more", tag("a", words, href=address.here(all=int(bool(folded))), data_stay="")))
        aside = [self._row(name, chosen, False, exact) for name in filter(is_bookkeeping, entity.fields)]
        aside += [self._row(name, chosen, True, False) for name in filter(is_bookkeeping, entity.preserved)]
        if aside:
            summary = tag("summary", f"Other details and ids ({len(aside)})")
            is_open = "" if chosen and is_bookkeeping(chosen) else None
            parts.append(tag("details.aside", summary, tag("table.facts", aside), open=is_open))
        return parts

    def _row(self, name: str, chosen: str | None, preserved: bool, exact: bool) -> Html:
        entity, label = self.entity, self.display.label(self.entity.type, name)
        step, observation = self.step(name, preserved=preserved), None
        if name in entity.filed and not preserved:
            source: Content = "a filing rule"
        elif exact:
            source = sources(self.memory.why(entity.id, name, limit=1), origin_words)
        elif step:
            repeats = 0 if self.when.day else step.repeats
            source = (origin_words(step.observation), f" and {repeats:,} more" if repeats else None)
            observation = step.observation.id if repeats or (preserved and name in entity.fields) else None
        else:
            source = None
        href = address.here(field=name, observation=observation, said=None, do=None)
        if preserved:
            value, remark = shown(entity.preserved[name], None, {}, self.display), self._reason(name)
        else:
            value = shown(entity.fields[name], self.display.fields(entity.type).get(name), entity.names, self.display)
            value = tag("span.muted", "Shown on this page") if name == self.led_by else value
            remark = "Pinned by your correction" if name in entity.pinned else None
        return tag(
            "tr.chosen" if name == chosen else "tr",
            tag("th", text(label), scope="row"),
            tag("td", tag("div.value", value), tag("div.small.muted", remark) if remark else None),
            tag("td", tag("a", source, href=href, title=f"Trace {label}", data_stay="") if source else None),
        )

    def _reason(self, name: str) -> Content:
        reason = self.entity.reasons.get(name, "")
        link = tag("a", "Review it", href=address.to("review", type=self.entity.type, field=name))
        if reason == UNRESOLVED and not (self.when.day or self.entity.deleted):
            link = tag("a", "Link it", href=address.here(do="resolve", field=name, observation=None))
        return text(reason), " · ", link


def shown(value: Json, field: Field | None, names: dict[str, str], display: Display) -> Html:
    """Return a whole value. A list or a record outside the schema is laid out, one part a line."""
    if not value or not isinstance(value, list | dict) or (field and field.type != "json"):
        return display.value(value, field, names, brief=False)
    if isinstance(value, list):
        return tag("ul.parts", (tag("li", shown(one, None, names, display)) for one in value))
    pairs = (
        tag("div", tag("span.muted", text(key), ": "), shown(one, None, names, display)) for key, one in value.items()
    )
    return tag("div.record", pairs)


def origin_words(said: Attribution) -> Content:
    """Return where an observation came from, without links, to stand inside one."""
    if said.source.kind != "write":
        return joined(", ", [text(said.source.name), said.source.place])
    return f"{wording.how_said(said)} by ", text(wording.actor(said.actor))


def sources(why: Provenance, worded: Callable[[Attribution], Content] = origin) -> Content:
    """Return where a value came from."""
    if why.rule:
        return "a filing rule"
    said = {one.observation.id: one.observation for one in why.elements} or {one.id: one for one in why.observations}
    if why.policy == "default" or not said:
        return "the default"
    return worded(next(iter(said.values()))), f" and {len(said) - 1} more" if len(said) > 1 else None
