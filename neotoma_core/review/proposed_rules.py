"""Cards for the filing rules that a model or an agent proposes, and that no rule of ours has found."""

from collections import Counter
from collections.abc import Hashable, Iterator

from neotoma_core.errors import NeotomaError
from neotoma_core.model.filing.rules import Reading, Rule, read_value, settable
from neotoma_core.model.ids import is_entity_id
from neotoma_core.model.requests import Proposal
from neotoma_core.model.schema import evolution
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.text import Json, as_text, counted, quoted
from neotoma_core.model.values.types import is_blank
from neotoma_core.results import ProposedFiling, ProposedRule, ProposedValues, Suggestion, ValueCount
from neotoma_core.review.evidence import SAMPLES, samples
from neotoma_core.review.inference.confidence import confidence
from neotoma_core.review.kinds.base import card_key
from neotoma_core.store import (
    Cache,
    NewRule,
    PreservedRow,
    Reader,
    Tracked,
    filing_evidence,
    filing_queries,
    names,
    queries,
    value_queries,
)

PAYEE = "counterparty"

_MOST = 10
_SPELLINGS_SHOWN = 20
# Each proposal is checked again after every write.
_CARDS, _FITTING = Cache[Suggestion | None](1_000), Cache[list[int]](1_000)


def of_conditions(reader: Reader, proposal: Proposal) -> Suggestion:
    """Return the card of a proposal that has `where` and `set`, or refuse one that would fill nothing."""
    lens, where = reader.lens(proposal.entity_type or "transaction"), proposal.where or []
    given = ({"category": proposal.category} if proposal.category else {}) | (proposal.set or {})
    if not (0 < len(where) <= _MOST and 0 < len(given) <= _MOST and lens.schema):
        cause = f"A filing suggestion needs a payee, or else up to {_MOST} conditions in where and values in set"
        raise NeotomaError(f"{cause}, for a type that has a schema.", code="bad_rule")
    values = dict(_value(reader, lens, key, value) for key, value in given.items())
    if not (fits := _fitting(reader, lens, where)):
        raise NeotomaError(f"No {lens.type} fits {quoted(' and '.join(where))}.", code="fits_nothing")
    if not (lacking := [one for one in fits if values.keys() - one.snapshot.fields.keys()]):
        raise NeotomaError(f"Every {lens.type} that fits has those fields already.", code="nothing_new")
    card = _card(reader, lens, lacking, *where, *sorted(values))
    if lens.type == "transaction" and values.keys() - {"category"} == {PAYEE}:
        payee, category = values[PAYEE], as_text(values["category"]) if "category" in values else None
        target, name = (payee, None) if is_entity_id(payee) else (None, payee)
        card.filing = _filing([where], len(lacking), target, name, category)
        return card
    called = reader.names(value for value in values.values() if is_entity_id(str(value)))
    sets = " and ".join(f"the {key} {quoted(called.get(str(value), value))}" for key, value in values.items())
    card.title = f"Give {counted(len(lacking), lens.type)} {sets}, where {' and '.join(where)}"
    card.rule = ProposedValues(where=where, set=values)
    return card.versioned(values)


def of_payee(reader: Reader, payee: str) -> Suggestion:
    """Return a card for the transactions that a contact or a company has already, and that lack a category."""
    target = names.live(names.resolve(reader.db, reader.entities, payee, ["contact", "company"]))
    lens = reader.lens("transaction")
    card = _CARDS.get((_state(reader, lens), target.id), lambda: _without_category(reader, lens, target))
    if card is None:
        raise NeotomaError(f"{quoted(target.name)} has no transactions without a category.", code="nothing_new")
    return card


def _without_category(reader: Reader, lens: Lens, target: Tracked) -> Suggestion | None:
    payee = target.id
    theirs = map(reader.entities.candidate, filing_evidence.leading_to(reader, lens.type, PAYEE, target.n))
    if not (lacking := [one for one in theirs if "category" not in one.snapshot.fields | one.snapshot.preserved]):
        return None
    # Conditions read only observed values, so a line that a rule has filed is reached by that rule's conditions.
    standing = {rule.number: list(rule.where) for rule in _rules(reader, lens.type)}
    filed_by = sorted({one.snapshot.filed.get(PAYEE, 0) for one in lacking})
    card = _card(reader, lens, lacking, "category", payee)
    card.filing = _filing([standing.get(n, [f"{PAYEE}={payee}"]) for n in filed_by], len(lacking), payee, None, None)
    return card


def reached_by(reader: Reader, card: Suggestion) -> set[int]:
    """Return the entities that fit a rule which a card would add."""
    conditions = [card.rule.where] if card.rule else [one.where for one in card.filing.rules] if card.filing else []
    return {one.n for where in conditions for one in _fitting(reader, reader.lens(card.entity_type), where)}


def _state(reader: Reader, lens: Lens) -> Hashable:
    """Return what changes whenever a type's entities or the rules do."""
    return lens.type, queries.stamps(reader).get(lens.type), reader.catalog, reader.zone.key


def superseding(reader: Reader, new: NewRule) -> NewRule:
    """Return a rule as the next version of a standing one, if it only adds values to that."""
    for rule in _rules(reader, new.type):
        if list(rule.where) == new.where and all(new.values.get(key) == one for key, one in rule.values.items()):
            return new._replace(replaces=rule.number)
    return new


def _rules(reader: Reader, entity_type: str) -> Iterator[Rule]:
    standing = reader.catalog.rules.get(entity_type)
    return (one.rule for one in (standing.readings.values() if standing else ()))


def _value(reader: Reader, lens: Lens, key: str, given: Json) -> tuple[str, Json]:
    """Return a field's name and a value that it can take. A payee that does not exist yet stays a name."""
    if not isinstance(given, str | int | float) or is_blank(given) or len(as_text(given)) > 100:
        raise NeotomaError(f"The rule must give {quoted(key)} one short value.", code="bad_rule")
    if not lens.field(key):
        return evolution.field_name(key), given
    field = settable(lens, key)
    if field.type != "ref":
        read_value(field, given, reader.zone)
        return field.name, given
    return field.name, _target(reader, lens, field, as_text(given).strip())


def _target(reader: Reader, lens: Lens, field: LensField, text: str) -> str:
    types = field.definition.targets
    if not names.by_id_or_name(reader.db, reader.entities, text, types):
        if (lens.type, field.name) == ("transaction", PAYEE) and not is_entity_id(text):
            return text
        raise NeotomaError(f"{quoted(text)} names nothing that {field.name} can lead to.", code="no_entity")
    return names.live(names.resolve(reader.db, reader.entities, text, types)).id


def _fitting(reader: Reader, lens: Lens, where: list[str]) -> list[Tracked]:
    reading = Reading(Rule(0, 0, lens.type, tuple(where), {}, zone=reader.zone), lens, {}, {})
    if reading.problems:
        raise NeotomaError(reading.problems[0], code="bad_condition")
    numbers = _FITTING.get((_state(reader, lens), *where), lambda: filing_queries.fitting(reader, reading))
    return list(map(reader.entities.candidate, numbers))


def _filing(
    conditions: list[list[str]], count: int, target: str | None, name: str | None, category: str | None
) -> ProposedFiling:
    rules = [ProposedRule(entity_type="transaction", where=where, field=PAYEE) for where in conditions]
    counts = {"transaction": count}
    return ProposedFiling(rules=rules, counts=counts, target=target, new_company=name, category=category, labels={})


def _card(reader: Reader, lens: Lens, records: list[Tracked], *subject: str) -> Suggestion:
    spellings, first = Counter(one.name for one in records), {one.name: one.n for one in reversed(records)}
    # An entity's number is the position of the entry that started it.
    shown = [PreservedRow(first[name], "", name, first[name]) for name, _ in spellings.most_common(SAMPLES)]
    sources = value_queries.count_sources(reader, (one.n for one in records))
    return Suggestion(
        **card_key("filing", lens, lens.type, *subject),
        title="",
        reason="",
        impact=len(records),
        confidence=confidence(len(records), sources, 1.0, len(records)),
        samples=samples(reader, shown),
        values=[ValueCount(value=text, count=count) for text, count in spellings.most_common(_SPELLINGS_SHOWN)],
    )
