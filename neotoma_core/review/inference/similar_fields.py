"""Which existing field or type an unknown name may stand for."""

from rapidfuzz import fuzz

from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.schema.lens import Catalog, Lens, LensField
from neotoma_core.model.values.text import label, slug

# Names that usually, but not always, mean the same. The sure ones are aliases in the schemas themselves.
_SYNONYMS = """birthday birthdate dateofbirth dob born bday geburtstag anniversaire cumpleaños
    duedate due deadline dueby dueon dueat targetdate fällig échéance
    email mail emailaddress workemail personalemail homeemail emailid correo courriel
    phone cell cellphone telefon téléphone teléfono workphone homephone handy phoneno contactnumber
    company org firm firma workplace worksat empresa société
    role job jobtitle occupation profession designation beruf
    address addr street streetaddress adresse dirección anschrift
    notes comment comments remark remarks memo notizen
    website site web link weburl
    tags keywords hashtags label
    assignee owner responsible assigned assignedperson
    priority prio importance urgency
    location where room ort
    attendees invitees people with
    start starts begin begins beginning when startat
    end ends finish finishes until endat
    amount sum total value betrag montant importe
    currency ccy curr cur währung
    counterparty vendor recipient beneficiary paidto
    description desc purpose narration verwendungszweck
    text message msg
    speaker from user
    sentat sent time createdat
    title heading headline
    outcome resolution"""
_FIELDS = [set(line.split()) for line in _SYNONYMS.splitlines()]
_TYPES = {
    "task": "todo todoitem todotask chore actionitem reminder errand followup aufgabe tâche tarea",
    "contact": "person people individual human friend colleague coworker kontakt personne persona contacto",
    "company": "organization organisation org business firm vendor employer corporation firma entreprise empresa",
    "event": "meeting appointment calendarevent calendarentry termin rendezvous réunion evento reunión cita",
    "transaction": "payment expense purchase transfer banktransaction zahlung paiement pago",
    "invoice": "bill rechnung facture factura",
    "note": "memo jotting notiz nota",
    "conversation": "chat thread",
    "message": "msg chatmessage",
    "agreement": "deal",
    "preference": "pref",
    "project": "projekt projet proyecto",
}
SAME = 86
"""From this resemblance, in percent, a name is taken for a misspelling of another."""


def _singular(word: str) -> str:
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s") if len(word) > 3 else word


def _alike(one: str, other: str) -> float:
    """Return how alike two labels are, in percent. Two swapped letters count as a slip."""
    if _singular(one) == _singular(other):
        return 100
    swapped = sum(a != b for a, b in zip(one, other, strict=False)) == 2 and sorted(one) == sorted(other)
    return max(fuzz.ratio(one, other), SAME if swapped and len(one) > 4 else 0)


def like_field(key: str, lens: Lens) -> tuple[LensField | None, float]:
    """Return the field that a key is most like, and how alike they are in percent.

    A key that merely contains a field's name, as `former_company` does, resembles it but is not taken for it.
    """
    wanted, words = label(key), set(slug(key).split("_"))
    synonyms = {name for names in _FIELDS if wanted in names for name in names}
    best: tuple[LensField | None, float] = (None, 0)
    for field in lens.fields.values():
        if field.name == EXTERNAL_ID:
            continue
        score = max(_alike(wanted, label(name)) for name in (field.name, *field.definition.aliases))
        if label(field.name) in synonyms:
            score = max(score, 99)
        elif any(map(str.isdigit, wanted + field.name)) and not field.list:
            score = min(score, SAME - 1)  # `address_2` is a second value, not another spelling.
        if set(field.name.split("_")) < words:
            score = max(score if field.list else 0, SAME - 1)
        best = max(best, (field, score), key=lambda pair: pair[1])
    return best


def like_type(name: str, catalog: Catalog) -> Lens | None:
    """Return the type that an unknown type's name usually means, or misspells."""
    wanted = label(name)
    for known, schema in sorted(catalog.schemas.items()):
        spellings = (label(known), *map(label, schema.aliases))
        synonyms = _TYPES.get(known, "").split()
        if {wanted, _singular(wanted), wanted.removesuffix("es")} & set(synonyms) or any(
            _is_slip(wanted, one) for one in spellings
        ):
            return catalog.lens(known)
    return None


def _is_slip(one: str, other: str) -> bool:
    # Short of a plural or two swapped letters, near names are often other things: a contract is no contact.
    return _alike(one, other) == 100 or (_alike(one, other) >= SAME and sorted(set(one)) == sorted(set(other)))
