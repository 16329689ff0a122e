"""What a story adds up to: contact, money, what is open, and the notes that are attached."""

from datetime import date
from decimal import Decimal

from neotoma_core import wording
from neotoma_core.model.values.text import clip, counted
from neotoma_core.results import Entity, MoneyFlow, Page, Story, StoryItem
from neotoma_core.ui import address
from neotoma_core.ui.display import Display, mention
from neotoma_core.ui.entity import notes
from neotoma_core.ui.entity.story.timeline import channel, link_to
from neotoma_core.ui.entity.travel import When
from neotoma_core.ui.markup import Content, Html, joined, tag, text
from neotoma_core.ui.refusals import explained
from neotoma_core.ui.widgets import heading, notice

_PEOPLE, _NOTES = 8, 2
_BYLINES = {
    "contact": ("role", "company"),
    "project": ("status",),
    "transaction": ("date", "counterparty"),
    "invoice": ("issuer", "status"),
    "event": ("start", "location"),
    "note": ("date",),
}


def subtitle(entity: Entity, story: Story, is_owner: bool, display: Display) -> Content:
    """Return an entity in a line, such as someone's role and firm, or a firm's people."""
    fields = display.fields(entity.type)
    names, amount = _BYLINES.get(entity.type, ()), display.amount_of(entity) if entity.type in _BYLINES else ""
    own = (
        display.value(entity.fields[name], fields.get(name), entity.names) for name in names if name in entity.fields
    )
    people, more = (mention(one.id, one.name) for one in story.people[:_PEOPLE]), len(story.people) - _PEOPLE
    staff = ("With ", joined(", ", people), f" and {more:,} more" * (more > 0)) if story.people else None
    return joined(" · ", ["This is you" * is_owner, amount and tag("strong", text(amount)), *own, staff])


def tiles(story: Story, when: When, *, with_contact: bool) -> Html | None:
    """Return the last and the next contact, and the money of each currency."""
    shown = []
    if with_contact and story.kinds:
        shown += [_contact("Last contact", story.last_contact, "None recorded", when)]
        shown += [_contact("Next contact", story.next_contact, "Nothing planned", when)]
    if story.money:
        shown += [_money("Money in", story.money, "received"), _money("Money out", story.money, "paid")]
    return tag("div.story-tiles", shown) if shown else None


def _tile(name: str, figure: Content, remark: Content) -> Html:
    return tag("div", tag("div.step", name), tag("div.figure", figure), tag("div.small.muted.remark", remark))


def _contact(name: str, item: StoryItem | None, otherwise: str, when: When) -> Html:
    if not item:
        return _tile(name, tag("span.muted.none", otherwise), None)
    words = clip(str(item.entity.fields.get("subject") or item.entity.name), 80)
    figure = (wording.day(item.day), " ", tag("span.small.muted", _distance(item.day, when.today)))
    return _tile(
        name,
        figure,
        ("Mentioned in " if item.quote else (text(channel(item)), " · "), link_to(item.entity, words, when)),
    )


def _distance(day: date, today: date) -> str:
    days = abs((day - today).days)
    if days < 2:
        return "today" if not days else "yesterday" if day < today else "tomorrow"
    size, unit = next(one for one in ((365, "year"), (30, "month"), (7, "week"), (1, "day")) if days >= 2 * one[0])
    return f"{counted(days // size, unit)} ago" if day < today else f"in {counted(days // size, unit)}"


def _money(name: str, flows: list[MoneyFlow], side: str) -> Html:
    sums = [(Decimal(getattr(flow, side)), flow.currency or "") for flow in flows]
    lines = [
        tag("div", f"{amount:,f} ", tag("span.small.muted", text(currency))) for amount, currency in sums if amount
    ]
    return _tile(name, lines or tag("span.muted.none", "None"), None)


def caveats(story: Story) -> Content:
    """Return what the sums leave out, and what they may hold twice."""
    left_out = f"Left out of the sums: {counted(story.money_unreadable, 'payment')} without a readable amount."
    remarks = [*[left_out] * bool(story.money_unreadable), *map(explained, story.notices)]
    return [notice(one, tone="warning") for one in remarks]


def still_open(story: Story, when: When, display: Display) -> Content:
    """Return the open tasks and invoices, each with when it is due."""

    def line(item: StoryItem) -> Html:
        entity, fields = item.entity, display.fields(item.entity.type)
        due, status = entity.fields.get("due_date"), entity.fields.get("status", "open")
        is_late = isinstance(due, str) and due[:10] < str(when.today)
        words = (
            f"{'Overdue since' if is_late else 'Due'} {display.words(due, fields.get('due_date'), {})}" if due else ""
        )
        state = None if status == "open" else display.value(status, fields.get("status"), {})
        amount = display.amount_of(entity)
        remarks = [amount and text(amount), state, words and tag("span.late" if is_late else "span", text(words))]
        return tag("li", link_to(entity, entity.name, when), tag("span.small.muted", joined(" · ", remarks)))

    def section(name: str, page: Page[StoryItem]) -> Content:
        every = address.here(kind=name, mentions=None, story=None)
        more = tag("a", f"{len(page.items)} of {page.total:,}", href=every) if page.total > len(page.items) else None
        return (heading(f"Open {name}s", more), tag("ul.open-items", map(line, page.items))) if page.total else None

    return section("task", story.open_tasks), section("invoice", story.open_invoices)


def attached_notes(story: Story, when: When, display: Display) -> Content:
    """Return the text of the notes that are attached."""
    shown = [one.entity for one in story.notes.items if notes.text_of(one.entity)][:_NOTES]
    cards = [
        tag("article.note", tag("h3", link_to(note, note.name, when)), notes.formatted(note, when, display))
        for note in shown
    ]
    every = address.here(kind="note", mentions=None, story=None)
    more = tag("a", f"{len(shown)} of {story.notes.total:,}", href=every) if story.notes.total > len(shown) else None
    return (heading("Notes", more), cards) if cards else None
