"""A filing rule in words, what it would do, and its steps in a provenance chain."""

from collections.abc import Iterable, Mapping

from neotoma_core import wording
from neotoma_core.model.values.text import counted
from neotoma_core.results import Entity, FilingPreview, FilingRule, Provenance
from neotoma_core.ui import address
from neotoma_core.ui.display import Display, actor, change_link, mention
from neotoma_core.ui.markup import Content, Html, joined, tag, text
from neotoma_core.ui.widgets import lines

_SAMPLES = 5


def conditions(where: Iterable[str], names: Mapping[str, str]) -> list[Html]:
    """Return each condition in words."""
    worded = (wording.condition(one, names) for one in where)
    return [tag("div", tag("span.muted", text(field), f" {how} "), text(value)) for field, how, value in worded]


def values(rule: FilingRule, display: Display) -> list[Html]:
    """Return each field that a rule sets, with its value."""
    fields = display.fields(rule.type)
    return [
        tag("div", tag("span.muted", text(wording.label(name)), " "), display.value(one, fields.get(name), rule.names))
        for name, one in rule.set.items()
    ]


def made(rule: FilingRule, display: Display) -> Content:
    """Return who made or approved a rule, and when."""
    when = change_link(rule.change_id, display.moment(rule.recorded_at))
    return f"{wording.approval_of(rule)} by ", actor(rule.actor), " on ", when


def preview(effect: FilingPreview, entity_type: str, display: Display) -> Content:
    """Return how many records a rule would file, and some of those that would change."""
    others = effect.fits - effect.count
    notes = [
        f"{counted(others, 'more fits', 'more fit')}, with a value already." if others else None,
        *(text(f"{line}.") for line in effect.diff),
    ]
    head = tag("strong", f"Files {counted(effect.count, 'record')} now"), ", and any that fit later. "
    rows = [
        (
            joined(" · ", [mention(one.after.id, one.after.name), display.date_of(one.after)]),
            joined(" · ", display.changes(entity_type, one.changes, one.before.names | one.after.names)),
        )
        for one in effect.rows
        if one.before and one.changes
    ]
    return tag("p", head, tag("span.muted", joined(" ", notes)), role="status"), lines(rows[:_SAMPLES])


def steps(entity: Entity, why: Provenance, rule: FilingRule, display: Display) -> list[tuple[str, Content]]:
    """Return the steps by which a rule gave a value: the rule, the text that it matched, and its approval."""
    link = tag("a", f"The rule, which files {counted(rule.count, 'record')}", href=address.to("filing", id=rule.id))
    fields = display.fields(entity.type)

    def matched(name: str, value: object) -> Content:
        words = f"Trace the {display.label(entity.type, name).lower()}"
        trace = tag("a", text(words), href=address.here(field=name, observation=None), data_stay="")
        shown = tag("div", display.value(value, fields.get(name), why.names))
        return shown, None if name == why.field else tag("div.small", trace)

    approval = tag("div.small.muted", text(rule.suggestion)) if rule.suggestion else None
    return [
        ("Filing", (conditions(rule.where, rule.names), tag("div.small", link))),
        *([("Matched", [matched(*pair) for pair in why.matched.items()])] if why.matched else []),
        ("Approval", (tag("div", made(rule, display)), approval)),
    ]
