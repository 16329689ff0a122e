"""vCard 2.1 to 4.0: a contact for each card."""

import re
from collections.abc import Iterator

from neotoma_core.importers.decoding import Text
from neotoma_core.importers.folded_lines import read_folded
from neotoma_core.importers.one_type import is_plain_id, type_among
from neotoma_core.importers.reading import Format, LocalId, Parsed, Row, Unread, Upload
from neotoma_core.importers.vcards import contacts
from neotoma_core.importers.vcards.syntax import Card, cards
from neotoma_core.model.values.text import counted, fold

_BEGIN = re.compile(r"(?i)\s*begin ?: ?vcard\s")


def _fits(upload: Upload) -> bool:
    return bool((_BEGIN.search if upload.suffix in ("vcf", "vcard") else _BEGIN.match)(upload.start[:2000]))


def _read(upload: Upload) -> Parsed:
    type_among(("contact",), "a vCard file", upload)
    return read_folded("vcard", upload, _rows)


def _rows(upload: Upload) -> Iterator[Row | Unread]:
    shared, faults = _shared_emails(upload.text), []
    for card in cards(upload.text):
        if isinstance(card, Unread):
            yield card
        elif contacts.said(card, "KIND", "X-ADDRESSBOOKSERVER-KIND").lower() == "group":
            yield Unread(card.place, "it is a group, not a person.", is_meant=True)
        elif not (found := contacts.details(card)):
            yield Unread(card.place, "it holds no name, email, phone or other detail that can be read.")
        else:
            faults += card.faults
            keys = {
                "external_id": contacts.external_id(card, found, shared),
                "observed_at": contacts.revised_at(card, upload.options.zone),
            }
            given = {key: value for key, value in keys.items() if value}
            typed = contacts.said(card, "BDAY")
            is_reread = typed != found.get("birthday", typed)
            uid = contacts.said(card, "UID")
            local = LocalId(f"vcard:{uid}") if uid and is_plain_id(uid) else None
            record = {"entity_type": "contact"} | found | given
            yield Row(record, card.place, {"birthday": typed} if is_reread else {}, id_hint=local)
    if faults:
        upload.warnings.append(
            f"{counted(len(faults), 'line')} within cards could not be read, the first being line {faults[0]}. "
            "The rest of each card was read."
        )


def _shared_emails(text: Text) -> set[str]:
    """Return the addresses that stand on the cards of several people, such as a family's."""
    owners: dict[str, str] = {}
    shared = set()
    for found in (contacts.details(card) for card in cards(text) if isinstance(card, Card)):
        name = fold(found.get("name", ""))
        for email in map(str.lower, found.get("email", ())):
            if owners.setdefault(email, name) != name:
                shared.add(email)
    return shared


FORMAT = Format(_fits, _read)
