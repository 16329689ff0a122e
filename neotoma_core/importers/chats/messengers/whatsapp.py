"""A WhatsApp chat as a phone exports it: stamped lines, without ids or a time zone."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import partial
from itertools import starmap
from typing import TypeAlias

from neotoma_core.importers.chats import turns
from neotoma_core.importers.chats.messengers import timestamps
from neotoma_core.importers.chats.turns import Turn
from neotoma_core.importers.decoding import Text
from neotoma_core.importers.notes.prose import MARKDOWN
from neotoma_core.importers.reading import Format, Overlap, Parsed, Place, Row, Unread, Upload

_SENDER = re.compile(r"([^:\n]{1,100}): ?")
# A notice without a sender can hold a colon too, in the name of a group.
_NO_SENDER = re.compile(r' (?:changed|created|added|removed) |^[^"“”„«]*["“„«][^"“”»]*$')
_ENCRYPTED = re.compile(
    r"(?:Messages|Nachrichten|Los mensajes|Les messages|As mensagens|I messaggi|Berichten)\b.{0,80}"
    r"(?:end-to-end|Ende-zu-Ende|extremo a extremo|bout en bout|ponta a ponta)"
)
_NOTICE = re.compile(
    r"(?i)\b(?:omitted|weggelassen|omitid[oa]|absente?|omis|omess[oa]|ocultad[oa]|weggelaten|deleted|gelöscht"
    r"|added|removed|left|joined|created|changed|pinned|blocked|unblocked|admin|is a contact|security code"
    r"|disappearing|(?:voice|video) call|\w*anruf|hinzugefügt|verlassen|erstellt|geändert|eliminó|supprimé)\b"
)
_ABSENT = re.compile(
    r"(?i)<[^<>\n]{0,30}(?:omitted|ausgeschlossen|ausgelassen|omitid|omis|omess|ocult|weggelaten|медиа|استبعاد"
    r"|pominięto|utelämn|udeladt|utelatt|jätetty|dahil edilmedi|tidak disertakan|省略|メディア|미디어)[^<>\n]{0,30}>"
    r"|(?:image|video|audio|sticker|GIF) omitted|(?:This message was deleted|You deleted this message)\.?"
    r"|Diese Nachricht wurde gelöscht\.?|Missed (?:voice|video) call|(?-i:null)"
)
_ATTACHED = re.compile(
    r"\u200e?<(?:(?i:attached|Anhang|adjunto|pièce jointe|allegato|anexado|bijlage)\s?:\s"
    rf"|[^<>:\n]{{1,30}}:\s(?=\d{{8}}-))[{timestamps.BIDI_CONTROLS}]*([^<>\n]+)>"
    r"|\A\u200e?([^\n]{1,200}\.\w{2,5}) (?:<attached>|\((?i:file attached|Datei angehängt|archivo adjunto|fichier joint"
    r"|file allegato|arquivo anexado|bestand bijgevoegd)\))"
    r"|\A\u200e?([A-Z]{3}-\d{8}-WA\d+\.\w+) \([^()\n]+\)"
)
_EDITED = re.compile(
    r" ?\u200e?<(?:This message was edited|Diese Nachricht wurde bearbeitet|Se editó este mensaje)\.?>$"
)
# These two apply after a message has its id, which earlier versions made with the marker in its text.
_EDITED_TOO = re.compile(
    r"(?i) ?(?:\u200e<[^<>\n]{5,50}>|<(?:Ce message a été modifié|Este mensaje (?:fue|ha sido) editado"
    r"|(?:Esta )?mensagem (?:foi )?editada|Questo messaggio è stato modificato|Dit bericht is bewerkt)\.?>)$"
)
_DELETED = re.compile(
    r"(?i)(?:Ce message a été supprimé|Vous avez supprimé ce message"
    r"|(?:Se eliminó|Eliminaste|Has eliminado) este mensaje"
    r"|Este mensaje (?:fue|ha sido) eliminado|(?:Esta )?mensagem (?:foi )?(?:apagada|eliminada|excluída)"
    r"|(?:Você )?(?:apagou|eliminou|excluiu) es[st]a mensagem|Questo messaggio è stato eliminato"
    r"|Hai eliminato questo messaggio|Dit bericht is verwijderd|Du hast diese Nachricht gelöscht)\.?"
)
_NAMED = re.compile(
    r"(?i)(?:whatsapp[ -]chat (?:with|mit|met|-)|(?:chat|conversa|discussion) (?:de |do )?whatsapp (?:con|com|avec)) "
    r"(.+?)(?: ?\(\d+\))?(?:\.txt|\.zip)?"
)


_Orders: TypeAlias = Mapping[timestamps.Style, bool]


@dataclass
class _Entry:
    """A stamped line with the lines that continue it. A notice has no speaker."""

    stamp: timestamps.Stamp | None
    place: Place
    speaker: str = ""
    text: str = ""
    file: str = ""


def _entries(text: Text) -> Iterator[_Entry]:
    return starmap(_entry, _stamped(text))


def _stamped(text: Text) -> Iterator[tuple[timestamps.Stamp | None, int, list[str]]]:
    """Yield each stamp with the number of its line, and the lines up to the next."""
    stamp, first, lines = None, 1, list[str]()
    styles, senders = set[timestamps.Style](), set[str]()
    for number, line in enumerate(text.lines(), 1):
        found = timestamps.split(line)
        sender = found[1].partition(":")[0][:100] if found else ""
        # A stamp in another style is of a new phone if it goes on in time, and else was pasted from another chat.
        if found and (
            not stamp or found[0].style in styles or timestamps.follows(found[0], stamp, may_guess=sender in senders)
        ):
            styles.add(found[0].style)
            senders.add(sender)
            if stamp or "".join(lines).strip():
                yield stamp, first, lines
            stamp, first, lines = found[0], number, [found[1]]
        else:
            lines.append(line)
    yield stamp, first, lines


def _entry(stamp: timestamps.Stamp | None, first: int, lines: list[str]) -> _Entry:
    whole = "\n".join(lines).rstrip(" \t\n")
    entry = _Entry(stamp, Place(f"line {first}", first, first + whole.count("\n")))
    sender = _SENDER.match(whole)
    if not stamp or not sender or _NO_SENDER.search(sender[1]) or _ENCRYPTED.match(whole):
        return entry
    body = _EDITED.sub("", whole[sender.end() :])
    plain = timestamps.without_bidi(body).strip()
    if attached := _ATTACHED.search(body):
        entry.file = timestamps.without_bidi(attached[attached.lastindex or 0])
        body = (body[: attached.start()] + body[attached.end() :]).strip(timestamps.BIDI_CONTROLS + " \n")
    elif _is_notice(body, plain):
        return entry
    elif _ABSENT.fullmatch(plain.partition("\n")[0]) and (plain[0] == "<" or "\n" not in plain):
        body = body.partition("\n")[2]
    entry.speaker, entry.text = (
        " ".join(timestamps.without_bidi(sender[1]).split()),
        body.lstrip(timestamps.BIDI_CONTROLS),
    )
    return entry


def _is_notice(body: str, plain: str) -> bool:
    """Tell a notice under a sender's name. An iPhone opens those with U+200E, and some messages too."""
    if _ENCRYPTED.match(plain) and (body.startswith("\u200e") or re.search("WhatsApp|Tap|Only people|No one", plain)):
        return True
    return body.startswith("\u200e") and "\n" not in plain and bool(_NOTICE.search(plain))


def _title(name: str, speakers: list[str]) -> str:
    named = (found[1] for part in reversed(name.split("/")) if (found := _NAMED.fullmatch(part)))
    return "WhatsApp: " + next(named, ", ".join(speakers[:4]) + " and others" * (len(speakers) > 4))


class _Survey:
    """What a first pass over a chat finds: its speakers, and how it opens."""

    def __init__(self) -> None:
        self.speakers: dict[str, None] = {}
        self._first: tuple[timestamps.Stamp, str, str] | None = None
        self._first_words: tuple[timestamps.Stamp, str, str] | None = None

    def stamps(self, text: Text) -> Iterator[timestamps.Stamp]:
        """Make the pass, and yield each stamp."""
        for stamp, first, lines in _stamped(text):
            if not stamp:
                continue
            yield stamp
            if self._first_words and lines[0].partition(":")[0] in self.speakers:
                continue
            if (entry := _entry(stamp, first, lines)).speaker:
                self.speakers[entry.speaker] = None
                self._first = self._first or (stamp, entry.speaker, entry.file)
                if entry.text.strip() and not entry.file:
                    self._first_words = self._first_words or (stamp, entry.speaker, entry.text)

    def key(self, orders: _Orders) -> str:
        """Return the chat's id: its first words, since file names repeat and media may be left out of an export."""
        if not (opening := self._first_words or self._first):
            return "whatsapp:"
        stamp, speaker, said = opening
        return f"whatsapp:{turns.digest(stamp.moment(orders[stamp.style]), speaker, said)}"


def _rows(text: Text, title: str, orders: _Orders, zone: tzinfo, key: str) -> Iterator[Row | Unread]:
    return turns.conversation_rows(key, title, None, _turns(text, key, orders, zone))


def _probes(text: Text, orders: _Orders, keys: Collection[str]) -> dict[str, list[str]]:
    """Return the ids that two people's first messages would have in each chat. One person may send to many at once."""
    heard: dict[str, dict[str, str]] = {key: {} for key in keys}
    waiting = set(heard)
    for entry in _entries(text) if keys else ():
        if entry.stamp and entry.speaker and entry.text.strip() and not entry.file:
            said = (entry.stamp.moment(orders[entry.stamp.style]), entry.speaker, entry.text)
            # A stored chat may start in the middle of this one.
            if (opened := f"whatsapp:{turns.digest(*said)}") in heard:
                heard[opened] = {}
                waiting.add(opened)
            for key in [key for key in waiting if entry.speaker not in heard[key]]:
                heard[key][entry.speaker] = f"whatsapp:{turns.digest(key, *said)}:1"
                waiting -= {key} if len(heard[key]) == 2 else set()
    return {key: list(ids.values()) for key, ids in heard.items() if len(ids) == 2}


def _turns(text: Text, key: str, orders: _Orders, zone: tzinfo) -> Iterator[Turn | Unread]:
    seen, last = Counter[str](), 0.0
    for entry in _entries(text):
        if not entry.stamp:
            yield Unread(entry.place, "it stands before the first message.")
        elif not (moment := entry.stamp.moment(orders[entry.stamp.style])):
            yield Unread(entry.place, f"{entry.stamp.typed} is no date and time.")
        elif not entry.speaker or _DELETED.fullmatch(entry.text):
            yield Unread(entry.place, "it is a notice from WhatsApp.", is_meant=True)
        else:
            digest = turns.digest(key, moment, entry.speaker, entry.text)
            seen[digest] += bool(entry.text.strip() or entry.file)
            sent_at = moment.replace(tzinfo=zone)
            # When clocks go back an hour comes twice, and only the order of the lines tells which is meant.
            sent_at = sent_at.replace(fold=sent_at.timestamp() < last - 120)
            last, files = sent_at.timestamp(), [entry.file] if entry.file else []
            said = _EDITED_TOO.sub("", entry.text)
            yield Turn(f"whatsapp:{digest}:{seen[digest]}", entry.place, entry.speaker, said, sent_at, files)


def _read(upload: Upload) -> Parsed:
    """Read a chat, having decided whether its days or its months come first."""
    text, survey = upload.text, _Survey()
    orders = timestamps.day_orders(survey.stamps(text), upload.options.day_first, upload.name)
    day_first = next((order for style, order in orders.items() if not style.is_year_first), all(orders.values()))
    choices = {"day_first": day_first, "zone": str(upload.options.zone)}
    rows = partial(_rows, text, _title(text.name, [*survey.speakers]), orders, upload.options.zone)
    overlap = Overlap("whatsapp:", partial(_probes, text, orders), rows)
    return replace(turns.parsed("whatsapp", upload, rows(survey.key(orders))), choices=choices, overlap=overlap)


def _fits(upload: Upload) -> bool:
    lines = re.split(r"[\r\n]+", upload.start.lstrip(), maxsplit=200)[:200]
    is_named = bool(re.search(r"(?i)whatsapp[^/]*\.txt$|_chat\.txt$", upload.name))
    if not any(map(timestamps.split, lines[: 5 if is_named else 1])):
        return False
    rests = [found[1] for line in lines if (found := timestamps.split(line))]
    # A program's log has such stamps too, with a level in the place of a sender.
    senders = [rest.partition(":")[0] for rest in rests if re.match(r"[^:;\t]{1,100}:(?:\s|$)", rest)]
    levels = [one for one in senders if re.search(r"\b(?:INFO|DEBUG|WARN|WARNING|ERROR|TRACE|FATAL)\b", one)]
    return is_named or (upload.suffix not in ("log", *MARKDOWN) and len(senders) > 2 * len(levels))


FORMAT = Format(_fits, _read)
