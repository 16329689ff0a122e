"""An agent's write as before and after, under the message that it was traced to."""

from collections.abc import Collection, Iterable

from neotoma_core.model.values.text import counted
from neotoma_core.results import AgentWrite, Effect, QuotedMessage
from neotoma_core.ui.display import Display, mention, type_badge
from neotoma_core.ui.markup import Content, Html, tag, text

_HAPPENS = {"appears": "new", "disappears": "deleted"}


def quotes(messages: Iterable[QuotedMessage]) -> list[Html]:
    """Return each message with its speaker."""
    return [
        tag("blockquote", one.speaker and tag("span.muted", text(one.speaker), ": "), text(one.text))
        for one in messages
    ]


def before_and_after(write: AgentWrite, display: Display, unmade: Collection[str] = ()) -> Html:
    """Return what a write did or would do. The `unmade` entities do not exist yet, and so get no link."""

    def effect(one: Effect) -> Content:
        name = text(one.name) if one.id in unmade else mention(one.id, one.name)
        mark = tag("span.mark", _HAPPENS[one.effect]) if one.effect in _HAPPENS else None
        changes = [tag("div", change) for change in display.changes(one.type, one.changes, write.names)]
        same = tag("div.muted", "No value differs") if one.effect == "changes" and not changes else None
        return tag("li", tag("div", tag("strong", name), " ", type_badge(one.type), mark), tag("div", changes, same))

    more = write.touched - len(write.effects)
    rest = tag("p.small.muted", f"And {counted(more, 'more entity', 'more entities')}.") if more else None
    return tag("div.agent-write", quotes(write.messages), tag("ul", map(effect, write.effects)), rest)
