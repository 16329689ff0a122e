"""What is left of a log entry once an entity is erased."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from copy import copy
from enum import Enum
from hashlib import sha256
from itertools import chain
from typing import NamedTuple, Self

from neotoma_core.model.history import Refs
from neotoma_core.model.identity import Marks
from neotoma_core.model.ids import entity_ids_in
from neotoma_core.model.redaction.sieve import Sieve
from neotoma_core.model.redaction.spellings import Spellings, texts_in, words
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.schema.lens import Lens, LensField, ref_text
from neotoma_core.model.values.date_roles import occurrence_dates
from neotoma_core.model.values.text import Json, as_text, canonical, fold, quoted, stands_in
from neotoma_core.model.values.types import elements, text_key

ERASED = "[erased]"
ROW, DATE, TITLE = "(row)", "(date)", "(title)"
"""The marks of a tombstone that no field gives: a row of a file, an occurrence's date, and a chat's stand-in title."""


class Share(Enum):
    """How many of the records of a change or a file are about an entity, or refer to it."""

    NONE = 0
    SOME = 1
    ALL = 2


class Known(NamedTuple):
    """What an entity is known by. `shared` are those of its `names` and keys that another of its type has too.

    `kin` gives the names and keys of each other entity that it was ever merged with or split from. `sent` are
    the messages that only a filing rule gives to it, and `speakers` those of their speakers that stand for nobody else.
    `titles` gives the titles that each conversation took from the words of an erased message.
    """

    type: str
    ids: Collection[str]
    names: Collection[str] = ()
    shared: Collection[str] = ()
    phones: Collection[str] = ()
    kin: Mapping[str, Iterable[str]] = {}
    sent: Collection[str] = ()
    speakers: Collection[str] = ()
    titles: Mapping[str, Collection[str]] = {}

    def sieve(self) -> Sieve:
        """Return what passes each entry that a `Redactor` could change or find a name in, whatever its change."""
        return Sieve(chain(self.names, self.speakers, *self.titles.values()), self.phones, {*self.ids, *self.sent})


def erased_key(key: str) -> str:
    """Return what stands for an idempotency key that named an erased entity, so that a retry is still recognised."""
    return key if key.startswith(ERASED) else f"{ERASED} {sha256(key.encode()).hexdigest()[:32]}"


def _key_of(name: str, fields: Mapping[str, Json], lens: Lens) -> str | None:
    return next((key for key in fields if (field := lens.field(key)) and field.name == name), None)


def speaker_key(fields: Mapping[str, Json], lens: Lens) -> str | None:
    """Return the key under which a message names its speaker: text, but a way of referring to a person."""
    return _key_of("speaker", fields, lens) if lens.type == "message" else None


def has_sender(fields: Mapping[str, Json], lens: Lens) -> bool:
    """Tell whether a message refers to the contact who sent it, which settles who its speaker is."""
    return _key_of("sent_by", fields, lens) is not None


class Redactor:
    """Takes an entity out of other entries.

    An id, an address, a phone number or a full name that no other entity has is the entity's wherever it stands. A name
    of one word, or a namesake's, is taken as the entity's only in the labels of a change or a file that is about it.
    `lens_of` gives an entity's lens, and `bound` the refs that bindings add to the entry at each position.
    """

    def __init__(self, known: Known, lens_of: Callable[[str], Lens], bound: Mapping[int, Refs]) -> None:
        self._type, self._ids, self._lens_of, self._bound = known.type, set(known.ids), lens_of, bound
        self._names = sorted(set(map(fold, known.names)) - {""})
        self._own = sorted(set(self._names) - set(map(fold, known.shared)))
        self._sent, self._speakers = set(known.sent), set(map(fold, known.speakers))
        self._names = sorted({*self._names, *self._speakers})
        self._keys, self._own_keys = set(map(text_key, self._names)), set(map(text_key, self._own))
        self._kin = {member: set(map(text_key, theirs)) for member, theirs in known.kin.items()}
        self._certain = Spellings([name for name in self._own if " " in name or "@" in name], known.phones)
        self._possible = Spellings(self._names, known.phones)
        self._titles, self._quoted = (
            known.titles,
            {fold(quoted(one)) for one in chain(self._own, *known.titles.values())},
        )
        self._share = Share.NONE

    def within(self, share: Share) -> Self:
        """Return the redactor for the entries of a change or a file in which the entity has some share."""
        other = copy(self)
        other._share = share
        return other

    def may_mention(self, value: Json) -> bool:
        """Tell whether some JSON holds any of the entity's names, keys or phone numbers, whoever is meant."""
        return self._possible.stand_in(value)

    def part_of_name_in(self, text: str) -> str:
        """Return the first word of the entity's name, such as a surname, that a text holds, or else nothing."""
        parts = {word for name in self._names if "@" not in name for word in words(name) if len(word) > 2}
        return next((word for word in words(text) if word in parts), "")

    def is_speaker(self, text: str) -> bool:
        """Tell whether a text is what chats call the entity, and nobody else."""
        return fold(text) in self._speakers

    def holds_id(self, value: Json) -> bool:
        """Tell whether some JSON holds one of the entity's ids."""
        return not self._ids.isdisjoint(entity_ids_in(" ".join(texts_in(value))))

    def mentions(self, value: Json) -> bool:
        """Tell whether some JSON holds what can only stand for the entity."""
        return self.holds_id(value) or self._certain.stand_in(value)

    def labels(self, text: str) -> bool:
        """Tell whether a label, such as a file's name or a title, names the entity."""
        if self.mentions(text) or any(map(fold(text).__contains__, self._quoted)):
            return True
        if self._share is Share.NONE:
            return False
        said = words(text)
        for name in filter(None, map(words, self._names)):
            is_in = set(said).issuperset(name) or "".join(name) in said
            if is_in and (self._share is Share.ALL or len(name) > 1 or _is_used_as_name(name[0], text)):
                return True
        return False

    def all_or_nothing(self, payload: dict[str, Json]) -> dict[str, Json]:
        """Return a payload as it is or, if it mentions the entity anywhere, only that it was erased."""
        return {"erased": True} if self.mentions(payload) else payload

    def masked(self, payload: dict[str, Json], *parts: str) -> dict[str, Json]:
        """Return a payload in which the labels that name the entity are blanked, at any depth of some parts."""
        return payload | {part: self._blanked(payload[part]) for part in parts if part in payload}

    def _blanked(self, value: Json) -> Json:
        if isinstance(value, list):
            return list(map(self._blanked, value))
        if isinstance(value, dict):
            return {
                f"{ERASED} {place}" if self.labels(key) else key: self._blanked(part)
                for place, (key, part) in enumerate(value.items(), 1)
            }
        return ERASED if isinstance(value, str) and self.labels(value) else value

    def of_outcome(self, outcome: dict[str, Json]) -> dict[str, Json]:
        """Return one entity's part of a receipt without this entity's names."""
        if outcome["id"] in self._ids:
            return {key: outcome[key] for key in ("id", "type", "observation_id")} | {"name": ERASED}
        is_titled = outcome["name"] in self._titles.get(outcome["id"], ())
        if is_titled or (outcome["id"] in self._kin and self._means(outcome["name"], outcome["id"])):
            outcome = outcome | {"name": ERASED}
        if any(map(self.labels, outcome.get("reasons", {}).values())):
            outcome = outcome | {"reasons": dict.fromkeys(outcome["reasons"], ERASED)}
        near = [one for one in outcome.get("near", ()) if one["id"] not in self._ids and one["id"] not in self._titles]
        return outcome | {"near": near} if "near" in outcome else outcome

    def is_proposed(self, proposal: Mapping[str, Json]) -> bool:
        """Tell whether a proposal gives the entity by name, as its subject or as the target of a ref."""
        subjects = proposal.get("entities", [])
        if proposal.get("entity_type") == self._type and self.spells(subjects):
            return True
        fields = (self._lens_of(one).field(proposal.get("field") or "") for one in subjects)
        return any(map(self._may_refer, fields)) and self.spells(proposal.get("value"))

    def _may_refer(self, field: LensField | None) -> bool:
        return bool(field and field.type == "ref" and self._type in (field.definition.targets or [self._type]))

    def _means(self, text: str, target: str) -> bool:
        """Tell whether a resolved text stands for the entity, even if a merge then led it to another."""
        return target in self._ids or (target in self._kin and text_key(text) in self._keys - self._kin[target])

    def spells(self, given: Json) -> bool:
        """Tell whether an unresolved ref is a name that only this entity has, or holds one of its addresses."""
        if isinstance(given, dict | list):
            return any(map(self.spells, given.values() if isinstance(given, dict) else given))
        text = as_text(given)
        return text_key(text) in self._own_keys or any("@" in name and stands_in(name, text) for name in self._own)

    def without_refs(self, payload: dict[str, Json], seq: int, *, keep_empty: bool) -> dict[str, Json]:
        """Return another entity's entry without its refs to this one: resolved, bound later, or neither."""
        lens, bound = self._lens_of(payload["entity"]), self._bound.get(seq, {})
        fields, typed = dict(payload.get("fields", {})), dict(payload.get("typed", {}))
        refs = {key: dict(texts) for key, texts in payload.get("refs", {}).items()}
        is_changed = False
        for key in dict.fromkeys((*refs, *fields)):
            may_name, texts = self._may_refer(lens.field(key)), refs.get(key, {})
            resolved, given = {**texts, **bound.get(key, {})}, elements(fields.get(key))
            gone = {text for text, target in resolved.items() if self._means(text, target)}
            loose = [one for one in given if may_name and ref_text(one) not in resolved and self.spells(one)]
            if gone or loose:
                is_changed = True
                refs[key] = {text: target for text, target in texts.items() if text not in gone}
                fields[key] = [one for one in given if ref_text(one) not in gone and one not in loose]
                typed.pop(key, None)
                if not fields[key]:
                    del fields[key]
        if self._type == "contact" and (speaker := speaker_key(fields, lens)):
            had_sender = has_sender(payload["fields"], lens)
            is_theirs = had_sender or self.spells(fields[speaker])
            if payload["entity"] in self._sent or (is_theirs and not has_sender(fields, lens)):
                is_changed = True
                del fields[speaker]
                typed.pop(speaker, None)
        titles = self._titles.get(payload["entity"])
        if titles and (title := _key_of("title", fields, lens)) and as_text(fields[title]) in titles:
            is_changed = True
            del fields[title]
        if not is_changed:
            return payload
        rest = {key: part for key, part in payload.items() if key not in ("fields", "refs", "typed", "suggestion")}
        parts = {"fields": fields, "refs": {key: texts for key, texts in refs.items() if texts}, "typed": typed}
        if not (keep_empty or parts["fields"] or parts["refs"]):
            return emptied(payload, lens.type)
        return rest | {key: part for key, part in parts.items() if part}


def _is_used_as_name(word: str, label: str) -> bool:
    """Tell whether a word has its capital and no number beside it: `Chat with May`, but not `Contacts May 2025`."""
    tokens = ["", *re.findall(r"[^\W\d_]+|\d+", label), ""]
    return any(
        words(token) == [word] and not (token.islower() or before.isdigit() or after.isdigit())
        for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
    )


def emptied(payload: dict[str, Json], entity_type: str) -> dict[str, Json]:
    """Return what stays of an erased entity's entry: its id, which merges and splits in the log refer to."""
    return {"entity": payload["entity"], "type": payload.get("type", entity_type), "erased": True}


def fingerprint(salt: str, field: str, mark: str) -> str:
    """Return the hash by which an erased entity's name or key is known again."""
    return sha256(f"{salt}\n{field}\n{mark}".encode()).hexdigest()[:32]


def row_mark(cells: Mapping[str, Json]) -> str:
    """Return what a row is known by if nothing else identifies it."""
    return canonical({key: value for key, value in cells.items() if value is not None})


def title_mark(fields: Mapping[str, Json]) -> str:
    """Return what a conversation's title is known by: another chat may well start with the same words."""
    return canonical([fields.get(EXTERNAL_ID), fields.get("title")])


def date_marks(fields: Mapping[str, Json]) -> Marks:
    """Return the dates that tell a record of a type without a schema from its namesakes."""
    return {DATE: [one.text for one in dates.values()]} if (dates := occurrence_dates(fields)) else {}


def is_erased(tombstone: dict[str, Json], marks: Marks, lens: Lens) -> bool:
    """Tell whether a record is about an erased entity: by a key, or by its name if nothing else disagrees."""
    known: Mapping[str, Collection[str]] = tombstone["marks"]
    agree = {
        field: any(fingerprint(tombstone["salt"], field, mark) in known[field] for mark in marks[field])
        for field in marks.keys() & known.keys()
    }
    return any(agree.get(key) for key in lens.keys) or (lens.by_name in agree and all(agree.values()))
