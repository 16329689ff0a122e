"""The contact that a card describes."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import tzinfo
from itertools import zip_longest

from neotoma_core.importers.one_type import fingerprint, instant_of
from neotoma_core.importers.vcards.syntax import Card, Property
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.times import Unreadable, read_moment

_DAY = re.compile(r"(\d{4}|-)-?(\d\d)-?(\d\d)(?:T.*)?")
_COMPACT = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)(?:T(\d\d):?(\d\d):?(\d\d)(.*))?")
_NO_YEAR = ("-", "0000", "1604")
"""Apple writes 1604 for a year that is not known."""
_JOINER = re.compile(r" ?(?:\\?:){3} ?")
_JOINED = ("EMAIL", "TEL", "ADR", "LABEL", "URL", "CATEGORIES")
_EVERYONE = {"my contacts", "mycontacts"}
_PROFILES = ("IMPP", "SOCIALPROFILE", "X-SOCIALPROFILE", "X-SKYPE", "X-JABBER", "X-TWITTER", "X-AIM", "X-ICQ", "X-MSN")


def details(card: Card) -> dict[str, Json]:
    """Return what a card says about its person."""
    by_name = defaultdict[str, list[Property]](list)
    for one in sorted(card.properties, key=_preference):
        by_name[one.name] += (part for part in _unjoined(one) if part.value.strip("; \n"))
    labels = {one.group: one.text.removeprefix("_$!<").removesuffix(">!$_") for one in by_name["X-ABLABEL"]}

    def texts(*names: str) -> list[str]:
        return _distinct(one.text for name in names for one in by_name[name])

    def labelled(one: Property, text: str) -> str:
        return f"{labels[one.group]}: {text}" if one.group in labels else text

    company, *units = by_name["ORG"][0].parts() if by_name["ORG"] else [""]
    addresses = _distinct(map(_address, by_name["ADR"])) or texts("LABEL")
    is_company = said(card, "X-ABSHOWAS", "KIND").lower() in ("company", "org") or not by_name["EMAIL"]
    relatives = (one for name in ("RELATED", "X-ABRELATEDNAMES", "X-SPOUSE") for one in by_name[name])
    found = {
        "name": " ".join(_first(texts("FN") or map(_name, by_name["N"])).split()) or (is_company and company),
        "email": _distinct(re.sub(r"(?i)^mailto:|^.*<|>$", "", part) for part in _split(by_name["EMAIL"])),
        "phone": _distinct(
            re.sub(r"(?i)^tel:|;phone-context=[^;]*", "", text).replace(";ext=", " x") for text in texts("TEL")
        ),
        "company": company,
        "department": ", ".join(_distinct(units)),
        "other_companies": _distinct(one.parts()[0] for one in by_name["ORG"] if one.parts()[0] != company),
        "role": ", ".join(texts("TITLE") or texts("ROLE")),
        "birthday": _first(map(_day, by_name["BDAY"])),
        "anniversary": _first(map(_day, by_name["ANNIVERSARY"] + by_name["X-ANNIVERSARY"])),
        "other_dates": [labelled(one, _day(one)) for one in by_name["X-ABDATE"]],
        "address": _first(addresses),
        "other_addresses": addresses[1:],
        "notes": "\n\n".join(texts("NOTE")),
        "nickname": ", ".join(texts("NICKNAME")),
        "website": texts("URL"),
        "profiles": texts(*_PROFILES),
        "related": [labelled(one, one.text) for one in relatives],
        "tags": [tag for tag in _split(by_name["CATEGORIES"]) if tag.lower().lstrip("* ") not in _EVERYONE],
    }
    return {key: value for key, value in found.items() if value}


def said(card: Card, *names: str) -> str:
    """Return the text of a card's first property of these names."""
    return _first(one.text for one in card.properties if one.name in names)


def external_id(card: Card, found: dict[str, Json], shared_emails: Collection[str]) -> str | None:
    """Return a card's UID or, where neither an email nor the name alone can stand for it, a derived id."""
    name, emails = found.get("name", ""), [email.lower() for email in found.get("email", ())]
    if uid := re.sub(r"(?i)^urn:uuid:", "", said(card, "UID")):
        # A counter is an id only within its own address book.
        return (
            f"vcard:{uid}-{fingerprint(name or _first(emails))}" if uid.isdigit() and len(uid) < 7 else f"vcard:{uid}"
        )
    if emails:
        return f"vcard:{fingerprint(name, emails[0])}" if any(email in shared_emails for email in emails) else None
    telling = re.sub(r"\D", "", _first(found.get("phone", ()))) or found.get("company") or found.get("address")
    return f"vcard:{fingerprint(name, telling or str(found))}" if telling or not name else None


def revised_at(card: Card, zone: tzinfo) -> str | None:
    """Return the time of a card's last revision, if it has one that can be read."""
    text = said(card, "REV")
    if found := _COMPACT.fullmatch(text):
        text = found.expand(r"\1-\2-\3T\4:\5:\6\7" if found[4] else r"\1-\2-\3")
    with suppress(Unreadable):
        return instant_of(read_moment(text), zone)
    return None


def _preference(one: Property) -> int:
    """Return a property's rank, from 1 for the most preferred. A bare PREF, as before version 4.0, is the first."""
    found = re.search(r'\bPREF\b(?:="?(\d{1,3}))?', one.parameters)
    return int(found[1] or 1) if found else 1000


def _unjoined(one: Property) -> list[Property]:
    """Return the values that Google joins with ` ::: ` in one property, part by part, as a property each."""
    if one.name not in _JOINED or not _JOINER.search(one.value):
        return [one]
    parts = re.split(r"(?<!\\);", one.value) if one.name == "ADR" else [one.value]
    # More parts than an address has are whole addresses, one after the other.
    parts = parts if len(parts) <= 8 else [one.value]
    return [one._replace(value=";".join(some)) for some in zip_longest(*map(_JOINER.split, parts), fillvalue="")]


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")


def _split(properties: list[Property]) -> list[str]:
    return _distinct(part for one in properties for part in one.parts(","))


def _name(one: Property) -> str:
    family, given, middle, _, suffix = [*one.parts(), "", "", "", ""][:5]
    return " ".join(filter(None, (given, middle.replace(",", " "), family, suffix))) or _first(one.parts())


def _address(one: Property) -> str:
    box, extended, street, *rest = [*one.parts(), "", ""]
    return ", ".join(line.strip() for part in (box, street, extended, *rest) for line in part.split("\n") if line)


def _day(one: Property) -> str:
    if not (found := _DAY.fullmatch(one.text)):
        return one.text
    year = "-" if found[1] in _NO_YEAR or f"OMIT-YEAR={found[1]}" in one.parameters else found[1]
    return f"{year}-{found[2]}-{found[3]}"
