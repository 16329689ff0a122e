"""The provenance chain: from a value, through the rule and the observation, to its row or message."""

import csv
import io

from neotoma_core import Memory, wording
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.values.text import as_text, same
from neotoma_core.model.values.types import elements
from neotoma_core.results import Admission, Entity, Evidence, Excerpt, Page, Provenance
from neotoma_core.ui import address
from neotoma_core.ui.display import Display, actor, change_link, decision, quotation, source
from neotoma_core.ui.entity import chat
from neotoma_core.ui.entity.facts import origin_words, shown
from neotoma_core.ui.entity.travel import PRESENT
from neotoma_core.ui.filing import showing as filing
from neotoma_core.ui.markup import Content, Html, joined, tag, text
from neotoma_core.ui.widgets import heading, lines, pager

_OTHERS, _LIKELY = 5, 100
_LONGEST_LINE = 5_000
_OUTCOMES = {
    "current": "wins",
    "agrees": "agrees",
    "superseded": "beaten",
    "overruled": "overruled",
    "preserved": "preserved",
}


def chain(memory: Memory, entity: Entity, name: str, wanted: str | None, display: Display) -> list[Content]:
    """Return why a field has its value, down to the wanted observation, or else the winning one."""
    offset = address.offset(_OTHERS, "said")
    why = memory.why(entity.id, name, limit=offset + _LIKELY)
    if wanted and why.total > len(why.observations) and all(one.id != wanted for one in why.observations):
        why = memory.why(entity.id, name)
    field = display.fields(entity.type).get(why.field)
    said = next((one for one in why.observations if one.id == wanted), next(iter(why.observations), None))
    steps = [_step("Value", _value(why, said if said and said.id == wanted else None, field, display))]
    steps.append(_step("Rule", text(why.explanation)))
    if why.rule:
        steps += [_step(*step) for step in filing.steps(entity, why, why.rule, display)]
    if said:
        steps.append(_step("Observation", _observation(said, why, field, display)))
        if conversion := _conversion(said, why, field):
            steps.append(_step("Conversion", conversion))
    steps += [_step("Merge" if one.kind == "merge" else "Decision", decision(one, display)) for one in why.decisions]
    if why.admitted:
        steps.append(_step("Schema", _admission(why.admitted, entity.type, display)))
    if said:
        steps.append(_step("Actor", _actor(said, display)))
    if said and said.kind != "merge":  # A merge has no record of its own.
        steps.append(_step("Source", _source(memory, said, display)))
    words = (
        "Correct or release"
        if why.field in entity.pinned
        else "Correct or remove"
        if field and field.list
        else "Correct"
    )
    href = address.here(**PRESENT, do="correct", field=why.field, observation=None)
    label = text(display.label(entity.type, why.field).lower() if field else why.field)
    title = heading(("Why this ", label, "?"), tag("a", words, href=href, data_stay="") if field else None)
    others = [one for one in why.observations if one is not said]
    part = Page[Evidence](items=others[offset : offset + _OTHERS], total=max(0, why.total - 1), offset=offset)
    return [title, tag("ol.chain.why", steps), _others(part, why, field, display) if others else None]


def _step(name: str, *content: Content) -> Html:
    return tag("li", tag("div.step", name), tag("div", content))


def _said(one: Evidence, why: Provenance, field: Field | None, display: Display) -> Html:
    field = None if one.outcome == "preserved" else field
    values = one.value if field is None and isinstance(one.value, list) and one.value else [one.value]
    return joined(", ", (display.value(value, field, why.names) for value in values))


def _value(why: Provenance, wanted: Evidence | None, field: Field | None, display: Display) -> Content:
    now = shown(why.value, None if why.policy == "preserved" else field, why.names, display)
    if not wanted or same(wanted.value, why.value):
        return tag("div.value", now)
    then = shown(wanted.value, None if wanted.outcome == "preserved" else field, why.names, display)
    return tag("div.value", then), tag("div.small.muted", "The value now: ", now)


def _verdict(one: Evidence) -> Html:
    return tag("span.pill" if one.outcome == "current" else "span.badge", _OUTCOMES[one.outcome])


def _observation(one: Evidence, why: Provenance, field: Field | None, display: Display) -> Content:
    said = tag("div", _said(one, why, field, display), f", as of {display.moment(one.observed_at)}")
    reason = None if one.explanation == why.explanation else text(one.explanation)
    return said, tag("div.small.muted", _verdict(one), " ", reason)


def _conversion(one: Evidence, why: Provenance, field: Field | None) -> Content:
    """Return each form that the value took on its way in, if it took more than one."""

    def form(value: object) -> str:
        names = why.names if field and field.type == "ref" else {}
        return ", ".join(names.get(words, words) for words in map(as_text, elements(value)))

    stages: list[tuple[str, str]] = []
    for stage, words in (("typed", one.typed), ("given", form(one.given)), ("read", form(one.value))):
        if words and not (stages and stages[-1][1] == words):
            stages.append((stage, words))
    parts = ((tag("span.muted", f"{stage} as "), "“", text(words), "”") for stage, words in stages)
    return joined(" → ", parts) if len(stages) > 1 else None


def _admission(admitted: Admission, entity_type: str, display: Display) -> Content:
    name = (text(wording.label(entity_type)), f", version {admitted.version}")
    version = tag("a", name, href=address.to("schemas", type=entity_type))
    if admitted.built_in:
        return version, tag("span.muted", " · the field is built in")
    when = change_link(admitted.change_id, display.moment(admitted.recorded_at))
    return version, tag(
        "div.small.muted", "Field added by ", actor(admitted.actor), " on ", when, ". ", text(admitted.reason)
    )


def _actor(one: Evidence, display: Display) -> Content:
    how = wording.how_said(one)
    verb = "Imported" if one.source.kind == "file" else "Recorded" if how == "written" else how.capitalize()
    return f"{verb} by ", actor(one.actor), " on ", change_link(one.change_id, display.moment(one.recorded_at))


def _source(memory: Memory, one: Evidence, display: Display) -> Content:
    message = chat.in_context(memory, one.source_message, display) if one.source_message else None
    if one.source.kind == "suggestion":
        approval = tag("a", "approved in Review", href=address.to("review", view="history"))
        who = tag("div", text(one.source.name[:1].upper() + one.source.name[1:]), ", and ", approval)
        return who, quotation(one.quote) if one.quote else None, message
    excerpt = _excerpt(memory.excerpt(one.id))
    if one.source.kind == "file":
        return tag("div", source(one.source)), excerpt, message
    record = ("The record as ", origin_words(one))
    return (
        (message, tag("details.small", tag("summary", record), excerpt)) if message else (tag("div", record), excerpt)
    )


def _excerpt(excerpt: Excerpt) -> Html:
    first, last = excerpt.source.line or 0, excerpt.source.last_line or 0

    def line(number: int | None, words: str) -> Html:
        left_out = len(words) - _LONGEST_LINE
        rest = tag("em", f" … and {left_out:,} more characters") if left_out > 0 else None
        style = "li.own" if number and first <= number <= last else "li"
        return tag(style, tag("span.line", str(number or " ") if first else None), text(words[:_LONGEST_LINE]), rest)

    header = io.StringIO()
    csv.writer(header, lineterminator="").writerow(excerpt.header)
    head = line(None, header.getvalue()) if excerpt.header and excerpt.first_line > 1 else None
    rows = (line(number, words) for number, words in enumerate(excerpt.lines, excerpt.first_line))
    return tag("div.excerpt.file" if first else "div.excerpt", tag("ol", head, rows), tabindex="0")


def _others(part: Page[Evidence], why: Provenance, field: Field | None, display: Display) -> Content:
    def item(one: Evidence) -> tuple[Content, Content]:
        link = tag("a", origin_words(one), href=address.here(field=why.field, observation=one.id), data_stay="")
        remark = (f"{display.moment(one.observed_at)} · ", link, " · ", text(one.explanation))
        return (_said(one, why, field, display), " ", _verdict(one)), remark

    return heading("Also said"), lines(map(item, part.items)), pager(part, _OTHERS, "said")
