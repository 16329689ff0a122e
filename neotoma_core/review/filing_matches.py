"""Reads people, bank lines and speakers from the store, and keeps what is worked out from them until they change."""

import re
from collections.abc import Hashable, Iterator

from neotoma_core.model.payments.spending import Payment
from neotoma_core.model.snapshot import Snapshot
from neotoma_core.model.values.text import Json, label
from neotoma_core.model.values.types import elements
from neotoma_core.review.filing.companies import Company
from neotoma_core.review.filing.lines import Line
from neotoma_core.review.filing.matches import Match, by_target
from neotoma_core.review.filing.payees import Known, Payees
from neotoma_core.review.filing.people import Directory, Person, is_firm
from neotoma_core.review.filing.speakers import Voice, second_addresses, speaker_matches
from neotoma_core.review.filing.words import keys, split
from neotoma_core.store import Cache, Reader, filing_evidence, in_bulk, queries, settings

_NICKNAME = re.compile(r"nick_?names?|alias(es)?|aka|knownas")

_PEOPLE, _KNOWN = Cache[list[Person]](1), Cache[Known](1)
_PAYEES, _PAYEES_WITH_LINKED = Cache[Payees](1), Cache[Payees](1)
_LINES, _MESSAGES = Cache[list[Match]](1), Cache[list[Match]](1)


def state_of(reader: Reader, *types: str) -> Hashable:
    """Return what changes whenever contacts, companies, the owner or the entities of some more types do."""
    stamps = queries.stamps(reader)
    return settings.load(reader.db).owner_id, reader.catalog, *map(stamps.get, ("contact", "company", *types))


@in_bulk()
def matches(reader: Reader) -> list[Match]:
    """Return what could be filed, one match for each person or payee."""
    lines = _LINES.get(state_of(reader, "transaction"), lambda: list(_of_transactions(reader)))
    messages = _MESSAGES.get(state_of(reader, "message"), lambda: list(_of_messages(reader)))
    return by_target([*messages, *lines])


@in_bulk()
def conditions_of_line(reader: Reader, number: int) -> tuple[str, ...]:
    """Return the conditions that catch a transaction, with the others of its payee."""
    payees = _payees(reader, with_linked=True)
    return payees.conditions_of(number) if payees else ()


@in_bulk()
def people(reader: Reader) -> list[Person]:
    """Return the contacts."""
    return _PEOPLE.get(state_of(reader), lambda: _read_people(reader))


def known_senders(reader: Reader) -> list[tuple[Person, Person]]:
    """Return `second_addresses` of the contacts, without reading them all if mail has made none."""
    is_filed = bool(reader.catalog.lens("contact").rules)  # The index then has values that were never observed.
    may_have_any = is_filed or filing_evidence.any_has_only(reader, "contact", "email", besides="name")
    return list(second_addresses(people(reader))) if may_have_any else []


def _read_people(reader: Reader) -> list[Person]:
    rows = list(filing_evidence.observed(reader, "contact", filing_evidence.state_rows(reader, "contact")))
    firms = reader.names(firm for *_, values in rows for firm in _texts(values.fields.get("company")))
    return [_person(entity_id, values, firms) for _, entity_id, values in rows]


def _texts(value: Json) -> tuple[str, ...]:
    return tuple(one for one in elements(value) if type(one) is str)


def _text(value: Json) -> str:
    return " ".join(_texts(value))


def _person(entity_id: str, values: Snapshot, firms: dict[str, str]) -> Person:
    given = values.preserved | values.fields
    details = (line.partition(":")[::2] for line in _text(given.get("other_details")).splitlines())
    named = (_texts(value) for key, value in (*given.items(), *details) if _NICKNAME.fullmatch(label(key)))
    nicknames = tuple(part.strip() for texts in named for text in texts for part in re.split("[,;/]", text))
    phones, emails, firm = _texts(given.get("phone")), _texts(given.get("email")), _text(given.get("company"))
    is_from_mail = bool(emails) and given.keys() <= {"name", "email"}
    role = _text(given.get("role"))
    return Person(
        entity_id, _text(given.get("name")), nicknames, phones, emails, firms.get(firm, firm), role, is_from_mail
    )


def _known(reader: Reader) -> Known:
    return _KNOWN.get(state_of(reader), lambda: _read_known(reader))


def _read_known(reader: Reader) -> Known:
    everyone = people(reader)
    # Until its duplicate card is settled, a second address must not make a namesake of its owner.
    twins = {sender for sender, _ in second_addresses(everyone)}
    rows = filing_evidence.state_rows(reader, "company")
    # What a card has created is no evidence, or the order of approvals would matter.
    made = filing_evidence.made_by_filing(reader, (number for number, *_ in rows))
    names = reader.names(entity_id for number, entity_id, _ in rows if number not in made)
    contacts = filing_evidence.observed(reader, "contact", filing_evidence.state_rows(reader, "contact"))
    addresses = (re.split(r"[,\n]", _text(values.fields.get("address"))) for *_, values in contacts)
    towns = (keys(split(part)) for parts in addresses for part in parts[len(parts) > 1 :])
    owner = (owner_id := settings.load(reader.db).owner_id) and reader.entities.get(owner_id)
    return Known(
        people=tuple(one for one in everyone if one not in twins),
        companies=tuple(Company(*pair) for pair in names.items()),
        places=frozenset(town[0] for town in towns if len(town) == 1),
        owner=(owner.survivor or owner.id) if owner else None,
    )


def _has_refs(reader: Reader, entity_type: str, *names: str) -> bool:
    """Tell whether some fields still lead to contacts. The owner may have changed the schema."""
    fields = map(reader.catalog.lens(entity_type).fields.get, names)
    return all(one and one.type == "ref" and "contact" in (one.definition.targets or ["contact"]) for one in fields)


def _payees(reader: Reader, *, with_linked: bool = False) -> Payees | None:
    """Return the payees of the lines. Those that an edit or a source has linked count only `with_linked`."""
    lens = reader.catalog.lens("transaction")
    if not _has_refs(reader, "transaction", "counterparty") or "description" not in lens.fields:
        return None
    if not (rows := filing_evidence.state_rows(reader, "transaction")):
        return None
    cache, known = _PAYEES_WITH_LINKED if with_linked else _PAYEES, _known(reader)
    return cache.get((hash(rows), known), lambda: Payees(_lines(reader, rows, with_linked), known))


def _of_transactions(reader: Reader) -> Iterator[Match]:
    if not (payees := _payees(reader)):
        return
    lens = reader.catalog.lens("transaction")
    takes_companies = "company" in (lens.fields["counterparty"].definition.targets or ["company"])
    contacts = {one.id for one in _known(reader).people}
    for match in payees.matches(filing_evidence.targets(reader, "transaction", "counterparty")):
        if takes_companies or (not match.new_company and match.target in (None, *contacts)):
            yield match


def _lines(reader: Reader, rows: filing_evidence.StateRows, with_linked: bool) -> Iterator[Line]:
    for number, _, (fields, preserved, *_) in filing_evidence.observed(reader, "transaction", rows):
        try:
            payment = Payment(float(fields.get("amount", 0)), _text(fields.get("date")))
        except (TypeError, ValueError):  # The owner has made the amount something other than a number.
            payment = Payment(0, "")
        description = _text(fields.get("description"))
        if party := _text(preserved.get("counterparty")):
            yield Line(number, "counterparty", party, payment, description)
        elif description and (with_linked or "counterparty" not in fields):
            yield Line(number, "description", description, payment)


def _of_messages(reader: Reader) -> Iterator[Match]:
    if not _has_refs(reader, "message", "sent_by", "recipients"):
        return
    voices: dict[tuple[str, str], Voice] = {}
    for conversation, speaker, number, sender, has_recipients in filing_evidence.chat_messages(reader):
        if not (voice := voices.get(key := (conversation, speaker))):
            voice = voices[key] = Voice(conversation, speaker, [], [], [])
        if sender:
            voice.senders.append(sender)
        else:
            voice.without_sender.append(number)
        if not has_recipients:
            voice.without_recipients.append(number)
    if voices:
        yield from speaker_matches(voices.values(), Directory(one for one in _known(reader).people if not is_firm(one)))
