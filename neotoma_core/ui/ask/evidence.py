"""Pieces of evidence as dated rows, each with why it was chosen and a way to its source."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from itertools import groupby

from neotoma_core import Memory, wording
from neotoma_core.model.values.text import counted
from neotoma_core.results import Entity, Piece
from neotoma_core.ui import address
from neotoma_core.ui.display import Display, mention, type_badge
from neotoma_core.ui.entity.chat import conversation_of, spoken
from neotoma_core.ui.markup import Content, Html, tag, text
from neotoma_core.ui.widgets import heading


class Evidence:
    """Words the pieces of one answer as the other pages word the same values."""

    def __init__(self, memory: Memory, display: Display) -> None:
        self._memory, self._display = memory, display

    def grouped(self, pieces: Iterable[Piece]) -> Iterator[Html]:
        """Return the pieces in their order, under a heading for the records and one for each conversation."""
        pairs = [(piece, self._memory.get(piece.entity_id, include_deleted=True)) for piece in pieces]
        records = [pair for pair in pairs if pair[1].type != "message"]
        if records:
            yield heading("Records", counted(len(records), "piece"))
            yield self._rows(records)
        # A conversation may have given both the source of a change and a match, and is read best in one piece.
        chats: dict[str | None, list[tuple[Piece, Entity]]] = {}
        for pair in pairs:
            if pair[1].type == "message":
                chats.setdefault(conversation_of(pair[1]), []).append(pair)
        for chat, said in chats.items():
            name = ("In ", mention(chat, said[0][1].names[chat])) if chat else "Messages"
            yield heading(name, counted(len(said), "message"))
            yield self._rows(sorted(said, key=lambda pair: self._when(pair[0])[0] or date.min))

    def _rows(self, pairs: list[tuple[Piece, Entity]]) -> Html:
        def rows() -> Iterator[Html]:
            for day, on_day in groupby(pairs, lambda pair: self._when(pair[0])[0]):
                words = wording.day(day) if day else "No date"
                yield tag("li", tag("time", words), " ", tag("div", (self._row(*pair) for pair in on_day)))

        return tag("ol.evidence", rows())

    def _row(self, piece: Piece, entity: Entity) -> Html:
        day, clock = self._when(piece)
        field, observation = piece.field, None
        time = tag("span.small.muted", clock) if clock else None
        if entity.type == "message":
            speaker, words = spoken(entity, self._display)
            head: Content = tag("strong", mention(entity.id, speaker or "Someone")), " ", time
            body: Content = tag("div.words", text(words))
        else:
            standing = tag("span.pill", "As it stands") if piece.is_current else None
            head = mention(entity.id, entity.name), " ", type_badge(entity.type), time, standing
            details, observation = self._change(piece, entity, day) if piece.kind == "change" else (None, None)
            body = tag("div.details", details or self._values(piece, entity))
        if part := piece.part:
            which = tag("div.small.muted", f"Part {part.number} of {part.total}. The source has all of it.")
            body = tag("div.words", text(piece.body)), which
        source = address.to("entity", id=entity.id, field=field, observation=observation)
        reason = text(piece.reason[:1].upper() + piece.reason[1:])
        why = tag("div.why.small.muted", reason, " · ", tag("a", "Source", href=source))
        return tag("div.piece", tag("div", tag("div", head), body), why)

    def _when(self, piece: Piece) -> tuple[date | None, str]:
        """Return a piece's local day, and its time of day if it has one."""
        try:
            moment = datetime.fromisoformat(piece.at or "")
            local = moment.astimezone(self._display.zone) if moment.tzinfo else moment
        except (ValueError, OverflowError):
            return None, ""
        return local.date(), f"{local:%H:%M}" if ":" in (piece.at or "") else ""

    def _change(self, piece: Piece, entity: Entity, day: date | None) -> tuple[Content, str | None]:
        """Return a change with its observation, or in recall's own words where its day has several."""
        if day:
            found = self._memory.timeline(entity.id, day, day + timedelta(days=1), limit=1, kind="changed")
            if found.total == 1:
                item = found.items[0]
                return self._display.changes(entity.type, item.changes, found.names), item.observation.id
        return text(piece.text), None

    def _values(self, piece: Piece, entity: Entity) -> Iterator[Html]:
        """Return those values and links of an entity that a piece gives."""
        fields = self._display.fields(entity.type)
        values = entity.preserved | entity.fields
        for one in piece.details:
            if one.entity_id:
                yield _detail(wording.label(one.name), mention(one.entity_id, one.text))
            elif one.name in (held := entity.fields if one.kind == "field" else entity.preserved):
                field = fields.get(one.name) if one.kind == "field" else None
                unit = (" ", text(str(values["currency"]))) if one.name == "amount" and "currency" in values else None
                shown = self._display.value(held[one.name], field, entity.names, brief=False)
                yield _detail(self._display.label(entity.type, one.name), shown, unit)


def _detail(name: str, *value: Content) -> Html:
    return tag("span.change", tag("span.muted", text(name)), " ", value)
