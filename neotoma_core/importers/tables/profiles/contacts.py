"""Address books: Google's, Outlook's, Thunderbird's and a person's own."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date

from neotoma_core.importers.tables.evidence.kinds import Column, is_email, is_phone
from neotoma_core.importers.tables.headers import listed_field, name_parts
from neotoma_core.importers.tables.layout import Layout
from neotoma_core.importers.tables.profiles.plain import (
    DETAILS,
    Profile,
    Record,
    Texts,
    add_detail,
    derived_id,
    roles_in,
)
from neotoma_core.importers.tables.words import word, words
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import fold

_NUMBERED = re.compile(r"(?:email|phone|address)\d+(?:type|label|value|valu)|email[23]ad+resse?")
_OWN_WORDS = words("""business street, home street, business fax, home zipcode, primary email, secondary email,
    straße geschäftlich, straße privat, primäre e-mail-adresse, rue (bureau), rue (domicile), calle del trabajo,
    adresse électronique principale, dirección de correo electrónico principal, file as, group membership""")
# Street, postcode, city, region and country, in the order in which they are written.
_ADDRESSES = (
    "address 1 street, address 1 postal code, address 1 city, address 1 region, address 1 country",
    "home street, home street 2, home postal code, home city, home state, home country/region",
    "home street, home city, home state, home zip, home country",
    "home address, home address 2, home zipcode, home city, home state, home country",
    "straße privat, postleitzahl privat, ort privat, bundesland/kanton privat, land/region privat",
    "privat: adresse, privat: adresse 2, privat: plz, privat: stadt, privat: ort, privat: bundesland, privat: land",
    "rue (domicile), code postal (domicile), ville (domicile), dép/région (domicile), pays/région (domicile)",
    "calle de casa, código postal de casa, ciudad de casa, provincia o estado de casa, país o región de casa",
    "business street, business street 2, business postal code, business city, business state, business country/region",
    "work address, work address 2, work zipcode, work city, work state, work country",
    "straße geschäftlich, postleitzahl geschäftlich, ort geschäftlich, region geschäftlich, land/region geschäftlich",
    "rue (bureau), code postal (bureau), ville (bureau), dép/région (bureau), pays/région (bureau)",
    """calle del trabajo, código postal del trabajo, ciudad de trabajo, provincia o estado de trabajo,
        país del trabajo, país o región del trabajo""",
)
_BIRTHS = (
    "birth year, birth month, birth day",
    "geburtsjahr, geburtsmonat, geburtstag",
    "année de naissance, mois, jour",
    "año de nacimiento, mes de nacimiento, día de nacimiento",
)
# Outlook writes these in every row.
_UNSET = {
    *words("normal, unspecified, false, falsch, faux, falso, keine angabe, non spécifié, sin especificar"),
    "0000",
}
_OTHERS = frozenset(words("email, e-mail, mail, phone, telefon, téléphone, teléfono"))
_PLACES = ("street", "house", "postcode", "city", "region", "country")
_NUMBER = words("nr, no, nº, número")
_FULL_NAME = re.compile(r"[^\W\d_][^\d@\s]*(?: [^\d@\s]+){1,4}")
_LABEL = re.compile(r"(.+ \d+) - (?:type|label)", re.IGNORECASE)

# Labels and the parts of names and addresses. Any other column is preserved, so that the owner can promote it.
_BOOKKEEPING = re.compile(
    r"(?i)\d+ - |^(?:home|business|other|work|name|phonetic) |yomi|e-?mail.*(?:type|display name)|^(?:title|suffix)$"
    r"|^(?:file as|group membership|labels|photo|initials|priority|private|privat|sensitivity)$"
    r"|^(?:anrede|titre|tratamiento|suffixe|sufijo)$|^(?:fax|télécopie) |^e-?mail.*(?:typ|angezeigter name)$"
    r"|^(?:type|nom complet) de .*messagerie|^(?:tipo|nombre para mostrar) del? correo"
)
# In place of a colleague's address Outlook writes a path in its directory, and the address in the display name.
_EXCHANGE = re.compile(r"/o=.*/cn=", re.IGNORECASE)
_SHOWN_AS = re.compile(r".*\(([^\s()@]+@[^\s()@]+)\)")


def _shows(layout: Layout, key: str, test: Callable[[str], bool]) -> bool:
    """Tell whether a column holds addresses or numbers that, unlike under `Spouse email`, may be the person's own."""
    is_qualified = len(parts := key.split()) > 1 and not _OTHERS.isdisjoint(map(word, parts))
    return not is_qualified and "fax" not in word(key) and Column(key, layout.sample(key)).holds(test, 0.8)


def has_people(layout: Layout) -> bool:
    """Tell whether a table's rows start with a full name and have an email or phone of their own, but no money."""
    columns = [*layout.evidence.columns.values()]
    own = [one for one in columns if len(one.distinct) == len(one.filled) > 1]
    is_reached = any(_shows(layout, one.key, test) for one in own for test in (is_email, is_phone))
    is_log = any(one.kind == "number" and one.marks for one in columns)
    return is_reached and not is_log and columns[0] in own and columns[0].holds(_is_name, 1)


def _is_name(cell: str) -> bool:
    return bool(_FULL_NAME.fullmatch(cell)) and cell.split()[-1][0].isupper()


class Contacts(Profile):
    """Makes one address and one birthday of their parts, and keeps an address book's labels as one text."""

    entity_type = "contact"

    @classmethod
    def is_certain(cls, keys: Sequence[str]) -> bool:
        return any(_NUMBERED.fullmatch(word(key)) or word(key) in _OWN_WORDS for key in keys)

    @staticmethod
    def is_likely(keys: Sequence[str], lens: Lens) -> bool:
        roles = roles_in(keys, lens.type).keys()
        fields = {field.name for key in keys if (field := lens.field(key) or listed_field(key, lens))}
        is_named = "name" in fields or not roles.isdisjoint(("name", "first", "last"))
        return roles >= {"first", "last"} or (is_named and not fields.isdisjoint(("email", "phone")))

    def map_columns(self) -> None:
        by_word = {word(key): key for key in reversed(self.free())}
        groups = ([by_word.get(part, "") for part in words(group)] for group in _BIRTHS)
        self._birth = next((keys for keys in groups if all(keys)), [])
        self.taken |= dict.fromkeys(self._birth, "birthday")
        self._addresses: list[list[str]] = []
        self._labels: Texts = {}
        self._half: Texts = {}
        self._is_book = self.is_certain(self.layout.keys)
        if self._is_book:
            groups = ([by_word.get(part, "") for part in words(group)] for group in _ADDRESSES)
            self._addresses = [keys for keys in groups if any(keys[1:])]
            # Two programs share some headers, and the one with the most is the file's.
            self._addresses = [
                keys
                for keys in self._addresses
                if not any(set(keys) - {""} < set(other) - {""} for other in self._addresses)
            ]
            # Spanish Outlook's home phone.
            self.fields |= {by_word["particular"]: "phone"} if "particular" in by_word else {}
            self.taken |= {key: DETAILS for keys in self._addresses for key in keys if key}
        super().map_columns()
        self._address = self.feeding("address")
        if not self._is_book:
            self._map_own_list()
        self._parts = name_parts(self.free(), self.lens) if self._is_book else []
        self.taken |= dict.fromkeys(self._parts, "name")
        self._name = self.feeding("name")
        for key in self.free() if self._is_book else ():
            if _BOOKKEEPING.search(key) and not (self.lens.field(key) or listed_field(key, self.lens)):
                self.taken[key] = DETAILS
                if found := _LABEL.fullmatch(key):
                    self._labels[key] = by_word.get(word(f"{found[1]} value"), "")
        lens_fields = {key: self.lens.field(key) or listed_field(key, self.lens) for key in self.free()}
        fields = {key: field.name for key, field in lens_fields.items() if field} | self.fields
        self._emails, self._phones = ([key for key in fields if fields[key] == one] for one in ("email", "phone"))
        self._telling = [*self.feeding("company"), *self._address]
        self._sharing: dict[str, set[str]] = {}

    def _map_own_list(self) -> None:
        """Find the address and the name in a list that a person made."""
        if "street" in self.roles:
            keys = self.layout.keys
            after = [key for key in keys[keys.index(self.roles["street"][0]) + 1 :][:1] if word(key) in _NUMBER]
            self.roles |= {"house": after} if after else {}
            self._addresses = [[self.roles[role][0] for role in _PLACES if role in self.roles]]
        halves = {role: self.roles[role][0] for role in ("first", "last") if role in self.roles}
        named = self.roles.get("name", [""])[0]
        if len(halves) == 1 and word(named) == "name" and len(name_parts(self.layout.keys, self.lens)) == 1:
            self._half = {role: key for role, key in halves.items() if key not in self.chosen}
        for field, test in (("email", is_email), ("phone", is_phone)):
            if not any((fed := listed_field(key, self.lens)) and fed.name == field for key in self.layout.keys):
                self.guess(field, (key for key in self.unknown() if _shows(self.layout, key, test)))
        if not halves:
            unknown = (key for key in self.unknown() if key == self.layout.keys[0])
            self.guess("name", (key for key in unknown if all(map(_FULL_NAME.fullmatch, self.layout.sample(key)))))

    def _complete_name(self, record: Record, typed: Texts, raw: Texts) -> None:
        """Join `Name` to a first or a last name beside it, unless it holds that already."""
        for role, key in self._half.items():
            named = self.roles["name"][0]
            if named in raw and key in raw and word(raw[key].split()[0]) not in map(word, raw[named].split()):
                parts = (raw[key], raw[named]) if role == "first" else (raw[named], raw[key])
                record[named], typed[named] = " ".join(parts), " | ".join(parts)

    def _identifiers(self, raw: Texts) -> tuple[str, str]:
        """Return what an address book's entry would be matched by, and what tells it from others that share that."""
        if not self._is_book or not raw.keys().isdisjoint(("external_id", "entity_id")):
            return "", ""
        name = " ".join(raw[key] for key in self._name if key in raw) or " ".join(raw.get(k, "") for k in self._parts)
        if email := next((raw[key].partition(":::")[0] for key in self._emails if key in raw), ""):
            return fold(email), fold(name)
        phones = (re.sub(r"\D", "", raw[key].partition(":::")[0]) for key in self._phones if key in raw)
        return fold(name), next(phones, "") or next((raw[key] for key in self._telling if key in raw), "")

    def see(self, raw: Texts) -> None:
        shared, own = self._identifiers(raw)
        if own:
            self._sharing.setdefault(shared, set()).add(own)

    def _replace_paths(self, record: Record, typed: Texts, raw: Texts) -> None:
        for key in self._emails:
            if _EXCHANGE.match(raw.get(key, "")):
                at = self.layout.keys.index(key)
                shown = (_SHOWN_AS.fullmatch(raw.get(one, "")) for one in self.layout.keys[at + 1 : at + 3])
                if found := next(filter(None, shown), None):
                    record[key], typed[key] = found[1], raw[key]

    def finish(self, record: Record, typed: Texts, raw: Texts) -> None:
        shared, own = self._identifiers(raw)
        if own and (not shared or len(self._sharing[shared]) > 1):
            record["external_id"] = derived_id("contacts", shared, own)
        self._replace_paths(record, typed, raw)
        self._complete_name(record, typed, raw)
        raw = dict(raw)
        for key, labelled in self._labels.items():
            if key in raw and labelled in raw and labelled not in self.taken:
                raw[key] = f"{raw[key].removeprefix('* ')} ({raw[labelled]})"
        for key in self.taken:
            if key in raw and word(raw[key]) in _UNSET and self.taken[key] == DETAILS:
                del record[key]
        for key in self.free() if self._is_book else ():
            if key in record and word(raw.get(key, "")) in _UNSET and not self.lens.field(key):
                del record[key]
        address = next((parts for keys in self._addresses if (parts := [key for key in keys if key in raw])), [])
        super().finish(record, typed, raw)
        if names := [key for key in self._parts if key in raw]:
            if record.keys().isdisjoint(self._name):
                record["name"], typed["name"] = (joint.join(raw[key] for key in names) for joint in (" ", " | "))
            for key in names:
                add_detail(record, key, raw[key])
        if address and record.keys().isdisjoint(self._address):
            record["address"] = ", ".join(raw[key] for key in address)
        if any(parts := [raw.get(key, "") for key in self._birth]):
            typed["birthday"] = " | ".join(parts)
            parts = [part.removesuffix(".0") for part in parts]
            record["birthday"] = f"{parts[0] or '-'}-{parts[1]:0>2}-{parts[2]:0>2}"
            with suppress(ValueError, OverflowError):
                record["birthday"] = date(*map(int, parts)).isoformat() if len(parts[0]) == 4 else record["birthday"]
