"""Records that seem to belong to one person or payee. Approving adds the filing rules that put them there."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

from neotoma_core.errors import NeedsChoice, NeotomaError
from neotoma_core.model.ids import number_of, rule_id, subject_of, suggestion_id
from neotoma_core.model.requests import Edits, Proposal
from neotoma_core.model.values.text import Json, counted, label, quoted
from neotoma_core.model.values.types import elements
from neotoma_core.results import Confidence, Preview, ProposedFiling, ProposedRule, Suggestion, ValueCount
from neotoma_core.review import filing_matches, proposed_rules
from neotoma_core.review.evidence import SAMPLES, samples
from neotoma_core.review.filing.matches import Match, Rule
from neotoma_core.review.kinds.base import Checked, Proposable, Verdicts, cached
from neotoma_core.store import (
    Cache,
    NewRule,
    Outcomes,
    PreservedRow,
    Reader,
    Tracked,
    as_mention,
    chain,
    decision_queries,
    names,
    queries,
    value_queries,
)

_SPELLINGS_SHOWN = 20
_PREVIEWS = Cache[tuple[Preview, int]](16)


class Filing(Proposable):
    is_editable = is_slow = True

    def find(self, reader: Reader) -> Iterable[Suggestion]:
        verdicts = decision_queries.verdicts(reader, "filing")
        key = (self, filing_matches.state_of(reader, "transaction", "message"), tuple(verdicts.items()))
        return cached(key, lambda: _cards(reader, verdicts))

    def check(self, reader: Reader, proposal: Proposal) -> Checked:
        if proposal.payee is None:
            card = proposed_rules.of_conditions(reader, proposal)
            if not card.filing:
                return Checked(card)
            edits = Edits(onto=card.filing.target, name=card.filing.new_company, category=card.filing.category)
            rules = card.filing.rules
            card = next((one for one in self.find(reader) if _filing(one).rules == rules), card)
        else:
            edits = Edits(**proposal.model_dump(include=set(Edits.model_fields)))
            card = self._offered(reader, proposal.payee) or proposed_rules.of_payee(reader, proposal.payee)
            if edits == Edits():
                raise NeotomaError("Say what should differ for this payee: category, name or onto.", code="nothing_new")
        return Checked(_with_edits(reader, card.model_copy(update={"origin": "agent"}), edits), edits=edits)

    def _offered(self, reader: Reader, payee: str) -> Suggestion | None:
        """Return the rules' card that has some id, or the only one that files under some entity or name."""
        found = []
        for card in self.find(reader):
            filing = _filing(card)
            known_as = (filing.target, filing.new_company, filing.labels.get(filing.target or ""))
            if subject_of(payee) == card.subject or label(payee) in map(label, filter(None, known_as)):
                found.append(card)
        if not found and payee.startswith("sug_"):
            raise NeotomaError(f"No filing card {quoted(payee)} waits.", code="no_suggestion")
        return found[0] if len(found) == 1 else None

    def title(self, reader: Reader, card: Suggestion, edits: Edits) -> str:
        if card.rule:
            return card.title
        return _with_edits(reader, card, edits).title

    def preview(self, reader: Reader, card: Suggestion, edits: Edits) -> Preview:
        """Rehearse the approval, which files every record. That is kept until those, or what they name, change."""
        if not card.filing:
            return super().preview(reader, card, edits)
        head, rehearse = chain.head(reader.db), partial(super().preview, reader, card, edits)
        state = filing_matches.state_of(reader, *_types_shown(reader, card.filing))
        key = card.model_dump_json(), edits.model_dump_json(), reader.zone.key, state
        return _renumbered(*_PREVIEWS.get(key, lambda: (rehearse(), head)), head)

    def apply(self, approval: Verdicts, card: Suggestion, edits: Edits) -> Outcomes:
        reader = approval.reader()
        if card.rule:
            if edits != Edits():
                raise NeotomaError("This rule cannot be edited. Approve or reject it as it is.", code="not_editable")
            approval.rules.append(NewRule(card.entity_type, card.rule.where, card.rule.set, advised=approval.log(card)))
            return []
        target = _target(reader, card, edits)
        category = _filing(card).category if edits.category is None else edits.category.strip()
        verdict = approval.log(card, self.title(reader, card, edits))
        given: Json = {"entity_type": "company", "name": target} if isinstance(target, str) else target.id
        for rule in _filing(card).rules:
            values = {rule.field: given} | ({"category": category} if category and rule.field == "counterparty" else {})
            new = NewRule(rule.entity_type, rule.where, values, advised=None if card.origin == "rule" else verdict)
            approval.rules.append(proposed_rules.superseding(reader, new))
        return []


def _types_shown(reader: Reader, filing: ProposedFiling) -> list[str]:
    """Return the types that a card files, and those to which their refs may lead."""
    lenses, every = [reader.catalog.lens(rule.entity_type) for rule in filing.rules], list(queries.stamps(reader))
    targets = (name for lens in lenses for field in lens.refs for name in field.definition.targets or every)
    return sorted({lens.type for lens in (*lenses, *map(reader.catalog.lens, targets))})


def _renumbered(kept: Preview, then: int, head: int) -> Preview:
    """Return a copy of a preview that was made when the log ended at `then`. A new rule's id is its position."""
    preview = kept.model_copy(deep=True)
    for after in (row.after for row in preview.rows):
        for name, given in after.filed.items():
            if (number := number_of(given, "rul")) > then:
                after.filed[name] = rule_id(number - then + head)
    return preview


def _with_edits(reader: Reader, card: Suggestion, edits: Edits) -> Suggestion:
    """Return a card that offers what approving it with some edits would do."""
    filing, target = _filing(card).model_copy(deep=True), _target(reader, card, edits)
    filing.category = filing.category if edits.category is None else edits.category.strip() or None
    if isinstance(target, str):
        filing.target, filing.new_company, name, entities = None, target, target, card.entities
    else:
        filing.target, filing.new_company = target.id, None
        name = filing.labels.setdefault(target.id, _label(reader, target))
        entities = [as_mention(target), *(one for one in card.entities if one.id != target.id)]
    category = f", as {filing.category}" if filing.category and card.origin != "rule" else ""
    return card.model_copy(
        update={"filing": filing, "entities": entities, "title": _title(filing.counts, name) + category}
    )


def _filing(card: Suggestion) -> ProposedFiling:
    assert card.filing
    return card.filing


def _target(reader: Reader, card: Suggestion, edits: Edits) -> Tracked | str:
    """Return the entity under which a card files with some edits, or the name of the company that it creates."""
    filing = _filing(card)
    if other := edits.model_dump(exclude_none=True).keys() - {"name", "onto", "category"}:
        cause = f"A filing suggestion takes the edits name, onto and category, not {min(other)}."
        raise NeotomaError(cause, code="not_editable")
    if edits.category is not None and "transaction" not in filing.counts:
        raise NeotomaError("A category is for transactions, and this files none.", code="not_editable")
    if edits.name is not None and edits.onto is not None:
        raise NeotomaError("Give either a name for a new company, or an entity to file under.", code="bad_argument")
    if edits.onto is not None:
        types = ["contact"] if "message" in filing.counts else ["contact", "company"]
        return names.live(names.resolve(reader.db, reader.entities, edits.onto, types))
    if edits.name is not None and "message" in filing.counts:
        raise NeotomaError("Messages are filed under a contact, not under a new company.", code="not_editable")
    if edits.name is not None and not edits.name.strip():
        raise NeotomaError("A new company needs a name.", code="bad_argument", argument="name")
    if name := (edits.name or filing.new_company or "").strip():
        return _company_called(reader, name) or name
    if filing.target:
        return reader.live(filing.target)
    options = "; ".join(f"{label} is {entity_id}" for entity_id, label in filing.labels.items())
    raise NeedsChoice(
        f"{card.title} This needs your choice: {options}.",
        code="which_target",
        fix="Approve it with --onto and an id, or reject it.",
        argument="onto",
        choices=list(filing.labels),
        titles=list(filing.labels.values()),
    )


def _company_called(reader: Reader, name: str) -> Tracked | None:
    found = names.called(reader.entities, name, ["company"])
    return next((one for one in found if not one.state.deleted), None)


def _cards(reader: Reader, verdicts: dict[str, str]) -> Iterator[Suggestion]:
    standing = [one.rule for rules in reader.catalog.rules.values() for one in rules.readings.values()]
    made = {Rule(rule.type, rule.where, field) for rule in standing for field in rule.values}
    categories = {str(rule.values.get("counterparty")): rule.values.get("category") for rule in standing}
    for match in filing_matches.matches(reader):
        # A verdict goes by spellings, which stay as they are when later lines change a payee's name or extent.
        asking = "" if match.target or match.new_company else "which"
        subjects = [suggestion_id("filing", asking, one) for one in sorted(part.subject for part in match.unfiled)]
        # Where the rules stand already, the records that are left are those which the owner has cleared by hand.
        if not made.issuperset(match.rules) and all(verdicts.get(one, "reopened") == "reopened" for one in subjects):
            card_id = next((one for one in subjects if one in verdicts), subjects[0])
            yield _card(reader, card_id, match, categories.get(match.target or ""))


def _card(reader: Reader, card_id: str, match: Match, category: Json) -> Suggestion:
    existing = match.new_company and _company_called(reader, match.new_company)
    target = existing.id if existing else match.target
    entities = [reader.live(one) for one in dict.fromkeys(filter(None, (target, *match.choices)))]
    numbers = {number: part.type for part in match.unfiled for number in part.numbers}
    commonest = sorted(match.unfiled, key=lambda part: (-len(part.numbers), part.text))
    spellings = Counter[str]()
    for part in commonest:
        spellings[part.text] += len(part.numbers)
    filing = ProposedFiling(
        rules=[ProposedRule(entity_type=one.type, where=list(one.where), field=one.field) for one in match.rules],
        counts=dict(Counter(numbers.values()).most_common()),
        target=target,
        new_company=None if target else match.new_company,
        category=category if type(category) is str and "transaction" in numbers.values() else None,
        labels={one.id: _label(reader, one) for one in entities},
    )
    name = filing.labels[entities[0].id] if target else match.new_company
    sources, score = value_queries.count_sources(reader, numbers), match.strength
    # An entity's number is the position of the entry that started it.
    shown = [PreservedRow(min(one.numbers), "", one.text, min(one.numbers)) for one in commonest[:SAMPLES]]
    return Suggestion(
        id=card_id,
        kind="filing",
        origin="rule",
        entity_type=next(iter(filing.counts)),
        title=_title(filing.counts, name) if name else f"Who is {quoted(match.name or commonest[0].text)}?",
        reason=_reason(match, entities, bool(target), len(spellings)),
        impact=len(numbers),
        confidence=Confidence(score=score, entities=len(numbers), sources=sources, share=score, looked_at=len(numbers)),
        entities=[as_mention(one) for one in entities],
        samples=samples(reader, shown),
        values=[ValueCount(value=text, count=count) for text, count in spellings.most_common(_SPELLINGS_SHOWN)],
        filing=filing,
    )


def _label(reader: Reader, entity: Tracked) -> str:
    """Return an entity's name, with the first thing that tells it from a namesake."""
    if len(names.called(reader.entities, entity.name, [entity.lens.type], 2)) < 2:
        return entity.name
    fields = entity.snapshot.fields
    firm = reader.names([str(fields["company"])]).values() if "company" in fields else ()
    details = (*firm, *(one for name in ("role", "email", "phone") for one in elements(fields.get(name))), entity.id)
    return f"{entity.name} ({details[0]})"


def _title(counts: dict[str, int], name: str) -> str:
    return f"File {' and '.join(counted(count, kind) for kind, count in counts.items())} under {quoted(name)}"


def _reason(match: Match, entities: list[Tracked], has_target: bool, spellings: int) -> str:
    ways = f", in {spellings:,} spellings" if spellings > 1 else ""
    if has_target:
        what = "name or number" if entities[0].lens.type == "contact" else "name"
        return f"They go by this {entities[0].lens.type}'s {what}{ways}. Later ones will be filed too."
    if match.new_company:
        return f"This payee recurs{ways}, and will be added as a company. Later lines will be filed too."
    if len(entities) > 1:
        return f"It fits {len(entities)} contacts equally well. Choose one, or reject it."
    return f"It is close to {quoted(entities[0].name)}, but may be someone else. Choose them, or reject it."
