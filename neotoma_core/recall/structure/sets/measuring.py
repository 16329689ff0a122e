"""Works out which figure a set question asks for, once its words are read, or gives up where it would be another."""

import re
from functools import cached_property
from itertools import takewhile

from neotoma_core.model.filters import Condition
from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.schema.lens import LensField
from neotoma_core.model.values.text import word_set
from neotoma_core.recall.structure import grammar, vocabulary
from neotoma_core.recall.structure.grammar import SPENDING
from neotoma_core.recall.structure.sets.narrowing import Narrower
from neotoma_core.recall.structure.sets.query import Narrowing, is_signed
from neotoma_core.recall.structure.sets.timing import Timing
from neotoma_core.recall.text.words import STOP
from neotoma_core.store import Selection

_I_OWE, _I_AM_OWED = (
    re.compile(r"\b(i|we) (still )?owe\b"),
    re.compile(r"\bowe[sd]? (to )?(me|us)\b|\b(am|are|was|were) (i|we) (still )?owed\b"),
)
_IN_ALL = word_set("total altogether average overall all far spend spending")
_I_SPEND = re.compile(r"(?<!was )(?<!were )(?<!am )(?<!are )\b(?:i|we) (?:have |usually )?(spen[dt]|pay|paid)\b")
LENGTHS_OF_TIME = word_set("hours minutes days nights weeks")
_SELLING = word_set("sale sales sold").union(grammar.TAKINGS)
_CHANGE = re.compile(r"\b(lose|lost|gain|gained|(in|de)creased?|risen?|(go|gone|went) (up|down)(?= by| since| in|$))\b")
_QUANTITIES = word_set("quantity qty units pieces count")
_COMES_IN = Condition("amount", ">", "0")


class Measuring(Timing):
    """The steps of the parser that look at the question as a whole."""

    def _settle_figure(self) -> None:
        query = self.query
        named = [name for name in query.mentioned if self.lens.fields[name] in self.numeric]
        if query.operation == "count" and self._counts_a_measure(named):
            query.operation = "sum"
        query.measure = self._measure() if query.operation in ("sum", "average") else self.lens.field("amount")
        if query.operation == "count" and (quantity := self._quantity()):
            query.operation, query.measure = "sum", quantity
        query.measure = query.measure if query.measure in self.numeric else None
        if self.lens.type == "event":
            self._until_now()
        elif self.lens.type == PAYMENT:
            self._as_money_out()
            self._as_a_price()
            self._refuse_two_payees()
        elif self.lens.type == "invoice":
            self._by_who_owes()
        self._refuse_another_sum()

    @cached_property
    def narrower(self) -> Narrower:
        """Reads names and values."""
        return Narrower(self.question, self.lens)

    def _as_money_out(self) -> None:
        """Read a bound or an average without its sign, if those who are named were only ever paid."""
        query = self.query
        bounds = [one for one in query.where if one.field == "amount" and one.text[:1].isdigit()]
        if query.sign or not query.names or not (bounds or query.operation == "average"):
            return
        if is_signed(self.reader, self.lens) and not query.select(self.reader, [*query.named, _COMES_IN]).numbers:
            query.sign, query.where = -1, [below_zero(one) if one in bounds else one for one in query.where]

    def _as_a_price(self) -> None:
        """Read `how much is the rent` as the latest payment, and not as all that there have been."""
        query, question = self.query, self.question
        is_price = re.match(r"how much (is|does)\b", question.text) and not question.has(_IN_ALL)
        if is_price and query.names and query.dated and not (question.span or query.order or query.by):
            query.operation, query.order, query.limit, query.sort = "list", "last", 1, f"-{query.dated.name}"

    def _refuse_two_payees(self) -> None:
        """Give up on names that no payment has together: the Ana of `what did Ana spend at Aldi` is no payee."""
        names = [one for one in self.query.narrowings if not one.is_negated]
        if (
            len(names) > 1
            and all(len(one) == 1 for one in self.query.names)
            and not frozenset.intersection(*(one.numbers for one in names))
        ):
            self.query.unread += [" and ".join(one.label for one in names)]

    def _refuse_another_sum(self) -> None:
        """Give up where the sum is not what was asked: takings or minutes for money spent, or levels for a change."""
        query, question = self.query, self.question
        if query.operation not in ("sum", "average") or not query.measure:
            return
        own = vocabulary.name_words(query.measure.name)
        if (change := _CHANGE.search(question.text)) and not any(vocabulary.means(change[0], word) for word in own):
            query.unread += [change[0]] * (self.lens.type not in question.holders(change[0].split()[-1]))
        spent = _I_SPEND.search(question.text)
        if not spent or self.lens.type in (PAYMENT, "invoice") or question.has({"time", "long", *LENGTHS_OF_TIME}):
            return
        is_sold = not _SELLING.isdisjoint([*vocabulary.name_words(self.lens.type), *own])
        is_price = not {*grammar.PRICES, *SPENDING}.isdisjoint(own) or "" in self.words
        is_for_another = any(map(self.lens.field, grammar.CLIENTS))
        is_named = any(vocabulary.means(one, word) for one in question.words for word in own)
        if not is_named and (is_sold or is_for_another or not is_price or not grammar.UNITS.isdisjoint(own)):
            query.unread.append(spent[1])

    def _by_who_owes(self) -> None:
        """Tell the bills that the owner is to pay from those that they sent, as far as each names its other party."""
        question, owner = self.question, self.question.owner
        is_debt, is_claim = (bool(form.search(question.text)) for form in (_I_OWE, _I_AM_OWED))
        if is_debt == is_claim:
            return

        def naming_another(*names: str) -> set[int]:
            fields = [one.name for name in names if (one := self.lens.field(name))]
            others = [owner.id, owner.name] if owner else []
            ways = ([f"{name}!={value}" for value in ("", *others)] for name in fields)
            return set[int]().union(*(Selection(self.reader, self.lens, way, None).numbers for way in ways))

        sent, received = naming_another(*grammar.CLIENTS, "billed_to"), naming_another("issuer")
        # Where none names a client, the issuer may be the owner's own firm.
        if sent and (other_way := frozenset(sent - received if is_debt else received - sent)):
            label = "not those to a client" if is_debt else "not those that others issued"
            self.query.names.append([Narrowing(label, other_way, is_negated=True)])

    def _counts_a_measure(self, named: list[str]) -> bool:
        """Tell `how many km` from `how many runs`."""
        counted = self.words[self.words.index("many") + 1 :][:1] if "many" in self.words else []
        if not counted or not counted[0] or not self.numeric:
            return False
        unit = self.lens.field("unit")
        is_unit = bool(unit and self.narrower.valued(counted, unit))
        return is_unit or any(one.name in named for one in vocabulary.fields_like(counted[0], self.lens))

    def _quantity(self) -> LensField | None:
        """Return the field to add up for `how many cushions`, where each record is of several."""
        counted = self.words[self.words.index("many") + 1 :] if "many" in self.words else []
        counted = list(takewhile(lambda word: word not in STOP, counted))
        if not counted or "" in counted or self.lens.type not in self.question.holders(counted[-1]):
            return None
        return next((one for one in self.numeric if _QUANTITIES.intersection(vocabulary.name_words(one.name))), None)


def below_zero(bound: Condition) -> Condition:
    return Condition(bound.field, bound.operator.translate(str.maketrans("<>", "><")), f"-{bound.text}")
