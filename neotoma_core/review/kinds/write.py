"""An agent's write that is held for review, or that was queued and then failed. Approving makes it as the agent's."""

import json
from collections.abc import Iterable

from neotoma_core.model import ids
from neotoma_core.model.requests import Edits
from neotoma_core.model.values.text import Json, clip, counted
from neotoma_core.model.values.times import from_micros
from neotoma_core.results import Advice, AgentWrite, Preview, ProposedWrite, QuotedMessage, Suggestion
from neotoma_core.review.inference.confidence import confidence
from neotoma_core.review.kinds.base import SuggestionKind, Verdicts
from neotoma_core.review.preview import rehearsed
from neotoma_core.store import Outcomes, Reader, Writer, agent_writes, as_mention, changes, held

_SHOWN = 20


class Write(SuggestionKind):
    def find(self, reader: Reader) -> Iterable[Suggestion]:
        """Yield a card for each held write, to the owner alone."""
        pending = [] if reader.db.screen else held.waiting(reader.db)
        return [_card(reader, one, pending) for one in pending]

    def preview(self, reader: Reader, card: Suggestion, edits: Edits) -> Preview:
        writes: list[AgentWrite] = []

        def make(writer: Writer) -> Outcomes:
            def describe() -> Outcomes:
                after, made = Reader(writer.db, reader.zone), changes.approved_in(writer.db, writer.number)
                writes.extend(agent_writes.described(after, number) for number in made.values())
                return []

            outcomes = self.carry_out(writer, card, edits)
            writer.following[writer.next_seq] = describe
            return outcomes

        return rehearsed(reader, card.title, make).model_copy(update={"writes": writes})

    def apply(self, approval: Verdicts, card: Suggestion, edits: Edits) -> Outcomes:
        writer = approval.writer
        for one in held.named(writer.db, [*(card.write.after if card.write else ()), card.id]):
            if one.entry.seq not in writer.following:
                held.release(writer, one, writer.next_seq)
                approval.log(card.model_copy(update={"id": one.entry.suggestion, "entity_type": one.entry.type}))
        return []


def _card(reader: Reader, one: held.Waiting, pending: list[held.Waiting]) -> Suggestion:
    entry, actor = one.entry, one.author.actor
    earlier = held.built_on(one, pending) if entry.after else []
    reason = f"You review what {actor} writes. This counts only once you approve it."
    if entry.refusal:
        reason = f"It was queued while the store was busy, and then failed. {entry.refusal} Approving tries it again."
    if earlier:
        reason += f" It builds on {counted(len(earlier), 'earlier write')}, which approving it approves too."
    messages, title, sure = _messages(reader, one), f"{actor}: {entry.summary}", confidence(1, 1, 1.0, 1)
    title += " (failed)" if entry.refusal else ""
    return Suggestion(
        id=entry.suggestion,
        kind="write",
        origin="agent",
        by=actor,
        entity_type=reader.catalog.lens(entry.type).type,
        title=title,
        reason=reason,
        impact=len(entry.entities),
        confidence=sure,
        advice=[Advice(origin="agent", by=actor, summary=title, reason="", edits={}, confidence=sure, demo=False)],
        entities=[as_mention(known) for known in map(reader.entities.surviving, entry.entities[:_SHOWN]) if known],
        quote=messages[0].text if messages else None,
        write=ProposedWrite(
            change_id=ids.change_id(entry.in_change),
            action=entry.action,
            said_at=from_micros(one.at),
            messages=messages,
            after=[other.entry.suggestion for other in earlier],
            refusal=entry.refusal or None,
            given=_given(one) if entry.refusal and entry.arguments else None,
        ),
    )


def _given(one: held.Waiting) -> str:
    """Return a write's arguments as JSON text, with a store's records as their author gave them."""
    given = one.entry.arguments
    if one.entry.action == "store":
        drafts, links = one.request.arguments
        own = ({"entity_type": draft.type, "entity_id": draft.entity_id} for draft in drafts)
        given = [{k: v for k, v in keys.items() if v} | d.fields for keys, d in zip(own, drafts, strict=True)] + links
    return json.dumps(given, ensure_ascii=False)


def _messages(reader: Reader, one: held.Waiting) -> list[QuotedMessage]:
    """Return the messages that a held `store` or turn brings or names as its source."""
    if one.entry.action == "turn":
        _, speaker, text, *_ = one.entry.arguments
        return [QuotedMessage(id=None, speaker=speaker, text=clip(text, agent_writes.QUOTED))]
    if one.entry.action != "store":
        return []
    drafts = one.request.arguments[0]
    brought: list[dict[str, Json]] = [draft.fields for draft in drafts if draft.type == "message"]
    found = [
        QuotedMessage(
            id=None, speaker=str(said.get("speaker") or ""), text=clip(str(said["text"]), agent_writes.QUOTED)
        )
        for said in brought
        if said.get("text")
    ]
    return [*found, *agent_writes.quoted(reader, {draft.source_message for draft in drafts} - {None})][:_SHOWN]
