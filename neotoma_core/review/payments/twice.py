"""The card for a payment that someone recorded and the bank also lists, and what its merge keeps."""

from collections.abc import Iterator

from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.payments.twice import Pair
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.text import Json, counted, fold
from neotoma_core.results import Confidence, Suggestion
from neotoma_core.review import merge_titles
from neotoma_core.review.evidence import samples
from neotoma_core.review.kinds.base import card_key
from neotoma_core.store import Imported, PreservedRow, Reader, Tracked, as_mention, twice

_THE_BANKS = ("date", "amount", "currency", "account", EXTERNAL_ID)
_SHARED = {
    "payee": "to the same payee",
    "words": "with a word in common",
    "nothing": "though their words have nothing in common",
}


def cards(reader: Reader) -> Iterator[Suggestion]:
    """Yield a card for each pair, with the bank's line first, as the one to keep."""
    for pair in twice.pairs(reader):
        listed, recorded = both = [reader.entities.candidate(one.n) for one in (pair.listed, pair.recorded)]
        yield Suggestion(
            **card_key("duplicate", listed.lens, *sorted((listed.id, recorded.id))),
            title=merge_titles.offered(reader, listed, recorded),
            reason=_reason(pair),
            impact=2,
            confidence=Confidence(score=pair.score, entities=2, sources=2, share=pair.score, looked_at=2),
            entities=[as_mention(one) for one in both],
            samples=[sample for one in both for sample in samples(reader, [PreservedRow(one.n, "", one.name, one.n)])],
        )


def _reason(pair: Pair) -> str:
    amount = f"{abs(pair.listed.amount):,f} {pair.listed.currency or ''}".strip()
    when = f"{counted(abs(pair.days), 'day')} {'later' if pair.days > 0 else 'earlier'}" if pair.days else "that day"
    sign = " The signs differ: if one is a refund of the other, reject this." if pair.signs_differ else ""
    return f"A payment of {amount} was recorded, and the bank lists one {when}, {_SHARED[pair.agreement]}.{sign}"


def kept(reader: Reader, one: Tracked, other: Tracked) -> dict[str, Json]:
    """Return the values that a merge of a bank's line and a record must end with. Any other merge has none."""
    if one.lens.type != PAYMENT:
        return {}
    imported = Imported(reader.db)
    if twice.is_listed(one, imported) == twice.is_listed(other, imported):
        return {}
    sides = (one, other) if twice.is_listed(one, imported) else (other, one)
    listed, recorded = (side.snapshot.observed.fields for side in sides)
    values = listed | recorded | {name: listed[name] for name in _THE_BANKS if name in listed}
    # The bank's wording stays in front, so that filing rules, today's and later ones, still fit.
    theirs, own = listed.get("description"), recorded.get("description")
    if type(theirs) is str and type(own) is str:
        values["description"] = theirs if fold(own) in fold(theirs) else f"{theirs} · {own}"
    if "other_details" in listed and type(own := recorded.get("other_details")) is str:
        values["other_details"] = f"{listed['other_details']}\n{own}"
    return {name: value for name, value in values.items() if one.lens.fields[name].merge != "union"}
