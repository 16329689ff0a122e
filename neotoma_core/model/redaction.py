"""What is left of a log entry once an entity is erased."""

import re
from collections.abc import Collection, Iterable, Mapping
from hashlib import sha256

from neotoma_core.model.history import Refs
from neotoma_core.model.identity import Marks
from neotoma_core.model.schema.lens import Lens, ref_text
from neotoma_core.model.values.text import Json, as_text, fold, quoted, slug, stands_in, unaccented
from neotoma_core.model.values.types import elements, text_key

ERASED = "[erased]"
_SHORTEST_PHONE, _PHONE_ENDING = 7, 8
_PHONE_GAP = r"[\s()./\u2010-\u2015-]{0,3}"


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", unaccented(slug(text)))


def _phone_pattern(phones: Iterable[str]) -> re.Pattern[str] | None:
    """Return what finds some phone numbers in text, however they are spaced and whatever prefix they have."""
    numbers = {re.sub(r"\D", "", re.split(r"[a-z#]", phone.lower())[0]) for phone in phones}
    endings = sorted(number[-_PHONE_ENDING:] for number in numbers if len(number) >= _SHORTEST_PHONE)
    spellings = "|".join(map(_PHONE_GAP.join, endings))
    return re.compile(rf"(?:{spellings})(?!\d)") if endings else None


def _key_of(name: str, fields: Mapping[str, Json], lens: Lens) -> str | None:
    return next((key for key in fields if (field := lens.field(key)) and field.name == name), None)


def speaker_key(fields: Mapping[str, Json], lens: Lens) -> str | None:
    """Return the key under which a message names its speaker: text, but a way of referring to a person."""
    return _key_of("speaker", fields, lens) if lens.type == "message" else None


def has_sender(fields: Mapping[str, Json], lens: Lens) -> bool:
    """Tell whether a message refers to the contact who sent it, which settles who its speaker is."""
    return _key_of("sent_by", fields, lens) is not None


class Redactor:
    """Takes an entity, known by its ids and by the names and keys that it had, out of other entries.

    `kin` gives the names and keys of each other entity that it was ever merged with or split from, `lenses` the lens
    of every entity, and `bound` the refs that bindings add to the entry at each position.
    """

    def __init__(
        self,
        entity_type: str,
        ids: Collection[str],
        names: Iterable[str],
        kin: Mapping[str, Iterable[str]],
        phones: Iterable[str],
        lenses: Mapping[str, Lens],
        bound: Mapping[int, Refs],
    ) -> None:
        self._type, self._ids, self.names = entity_type, set(ids), sorted(set(map(fold, names)) - {""})
        self._keys = set(map(text_key, self.names))
        self._kin = {member: set(map(text_key, theirs)) for member, theirs in kin.items()}
        self._phones, self._lenses, self._bound = _phone_pattern(phones), lenses, bound
        self._spellings = [words for words in map(_words, self.names) if words]

    def mentions(self, value: Json) -> bool:
        """Tell whether some JSON holds one of the entity's ids, names, keys or phone numbers."""
        if isinstance(value, dict | list):
            return any(map(self.mentions, [*value, *value.values()] if isinstance(value, dict) else value))
        text = as_text(value)
        if self._phones and self._phones.search(text):
            return True
        return any(one in text for one in self._ids) or any(stands_in(name, text) for name in self.names)

    def _labels(self, text: str) -> bool:
        """Tell whether a label names the entity, also as `ruiz_ana.vcf` or `AnaRuiz2` do, or as a title cuts a name."""
        words = set(_words(text))
        is_spelt = any(words.issuperset(name) or "".join(name) in words for name in self._spellings)
        return is_spelt or self.mentions(text) or any(quoted(name) in fold(text) for name in self.names)

    def all_or_nothing(self, payload: dict[str, Json]) -> dict[str, Json]:
        """Return a payload as it is or, if it mentions the entity anywhere, only that it was erased."""
        return {"erased": True} if self.mentions(payload) else payload

    def masked(self, payload: dict[str, Json], *parts: str) -> dict[str, Json]:
        """Return a payload in which those of some text parts that name the entity are blanked."""
        return payload | {part: ERASED for part in parts if self._labels(payload.get(part) or "")}

    def of_outcome(self, outcome: dict[str, Json]) -> dict[str, Json]:
        """Return one entity's part of a receipt without this entity's names."""
        if outcome["id"] in self._ids:
            return {key: outcome[key] for key in ("id", "type", "observation_id")} | {"name": ERASED}
        if outcome["id"] in self._kin and self._means(outcome["name"], outcome["id"]):
            outcome = outcome | {"name": ERASED}
        if self.mentions(outcome.get("reasons", {})):
            outcome = outcome | {"reasons": dict.fromkeys(outcome["reasons"], ERASED)}
        near = [one for one in outcome.get("near", ()) if one["id"] not in self._ids]
        return outcome | {"near": near} if "near" in outcome else outcome

    def _means(self, text: str, target: str) -> bool:
        """Tell whether a resolved text stands for the entity, even if a merge then led it to another."""
        return target in self._ids or (target in self._kin and text_key(text) in self._keys - self._kin[target])

    def _spells(self, given: Json) -> bool:
        """Tell whether an unresolved ref is one of the entity's names, or holds one of its addresses."""
        if isinstance(given, dict):
            return any(map(self._spells, given.values()))
        text = as_text(given)
        return text_key(text) in self._keys or any("@" in name and stands_in(name, text) for name in self.names)

    def without_refs(self, payload: dict[str, Json], seq: int, *, keep_empty: bool) -> dict[str, Json]:
        """Return another entity's entry without its refs to this one: resolved, bound later, or neither."""
        lens, bound = self._lenses[payload["entity"]], self._bound.get(seq, {})
        fields, typed = dict(payload.get("fields", {})), dict(payload.get("typed", {}))
        refs = {key: dict(texts) for key, texts in payload.get("refs", {}).items()}
        is_changed = False
        for key in dict.fromkeys((*refs, *fields)):
            field, texts = lens.field(key), refs.get(key, {})
            may_name = (
                field
                and field.type == "ref"
                and (self._type in field.definition.targets or not field.definition.targets)
            )
            resolved, given = {**texts, **bound.get(key, {})}, elements(fields.get(key))
            gone = {text for text, target in resolved.items() if self._means(text, target)}
            loose = [one for one in given if may_name and ref_text(one) not in resolved and self._spells(one)]
            if gone or loose:
                is_changed = True
                refs[key] = {text: target for text, target in texts.items() if text not in gone}
                fields[key] = [one for one in given if ref_text(one) not in gone and one not in loose]
                typed.pop(key, None)
                if not fields[key]:
                    del fields[key]
        if self._type == "contact" and (speaker := speaker_key(fields, lens)):
            had_sender = has_sender(payload["fields"], lens)
            if not has_sender(fields, lens) and (had_sender or self._spells(fields[speaker])):
                is_changed = True
                del fields[speaker]
                typed.pop(speaker, None)
        if not is_changed:
            return payload
        rest = {key: part for key, part in payload.items() if key not in ("fields", "refs", "typed", "suggestion")}
        parts = {"fields": fields, "refs": {key: texts for key, texts in refs.items() if texts}, "typed": typed}
        if not (keep_empty or parts["fields"] or parts["refs"]):
            return emptied(payload, lens.type)
        return rest | {key: part for key, part in parts.items() if part}


def emptied(payload: dict[str, Json], entity_type: str) -> dict[str, Json]:
    """Return what stays of an erased entity's entry: its id, which merges and splits in the log refer to."""
    return {"entity": payload["entity"], "type": payload.get("type", entity_type), "erased": True}


def fingerprint(salt: str, field: str, mark: str) -> str:
    """Return the hash by which an erased entity's name or key is known again."""
    return sha256(f"{salt}\n{field}\n{mark}".encode()).hexdigest()[:32]


def is_erased(tombstone: dict[str, Json], marks: Marks, lens: Lens) -> bool:
    """Tell whether a record is about an erased entity: by a key, or by its name if nothing else disagrees."""
    known: dict[str, list[str]] = tombstone["marks"]
    agree = {
        field: any(fingerprint(tombstone["salt"], field, mark) in known[field] for mark in marks[field])
        for field in marks.keys() & known.keys()
    }
    return any(agree.get(key) for key in lens.keys) or (lens.by_name in agree and all(agree.values()))
