"""Groups the spellings of bank lines into firms.

Spellings are joined first by their words, and then, where the words leave it open, by their payments. In doubt they
stay apart, since two cards for one firm are easily mended and one card for two firms is a wrong link.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from neotoma_core.review.filing.companies import Companies, Company
from neotoma_core.review.filing.lines import Spelling, spending_of
from neotoma_core.review.filing.words import Gap, Words, agreeing, are_alike, first_part, heading, keys

_COMPARED = 40
_MANY_SECOND_WORDS = 5


@dataclass(eq=False)
class Firm:
    """Spellings of one payee, each with the words of its name, and the company in the store that they stand for."""

    names: dict[Spelling, Words]
    company: Company | None = None
    is_bare: bool = False

    def __post_init__(self) -> None:
        self.lead = next(iter(self.names.values()))
        self.count = sum(len(one.lines) for one in self.names)
        self.spending = spending_of(self.names)

    @cached_property
    def some_names(self) -> list[Words]:
        return list(dict.fromkeys(self.names.values()))[:6]

    @cached_property
    def spaced_names(self) -> list[Words]:
        """Its shortest names, but for those in which the first two words are run together."""
        first = min((name[0] for name in self.names.values()), key=lambda word: len(word.key))
        names = (name for name in dict.fromkeys(self.names.values()) if agreeing(name[:1], (first,))[0])
        return sorted(names, key=len)[:_COMPARED]

    @cached_property
    def numbered_share(self) -> float:
        """The part of its lines that have a store number right after a short name, as a chain's do."""
        names = {spelling: first_part(spelling.rest) for spelling in self.names}
        numbered = (one for one, name in names.items() if len(name) < 4 and name[-1].gap == Gap.STORE_NUMBER)
        return sum(len(one.lines) for one in numbered) / self.count


def firms_among(spellings: Iterable[Spelling], companies: Companies, trailing: set[str]) -> list[Firm]:
    """Return the firms that some spellings stand for."""
    same: dict[tuple[tuple[str, ...], tuple[Company, ...]], dict[Spelling, Words]] = defaultdict(dict)
    for spelling in spellings:
        name = _name(spelling.rest, trailing)
        same[keys(name), tuple(companies.starting(spelling.rest, trailing))][spelling] = name
    firms = [Firm(names, known[0] if len(known) == 1 else None) for (_, known), names in same.items()]
    rules = _Rules(firms, trailing)
    firms.sort(key=lambda firm: (-len(firm.lead), -firm.count, keys(firm.lead)))
    firms = _joined(firms, lambda firm: [heading(firm.lead)], rules.have_one_name)
    for _ in range(2):  # A firm that has grown may take in one that its first spelling could not.
        firms.sort(key=lambda firm: (-firm.count, keys(firm.lead)))
        firms = _joined(firms, _starts, rules.are_branches)
    _give_short_companies(firms, companies)
    firms = _joined(firms, lambda firm: [firm.company] if firm.company else [], lambda *_: True)
    for firm in firms:
        firm.is_bare = rules.is_bare(firm)
    return firms


def _name(words: Words, trailing: set[str]) -> Words:
    """Return the words of a line that may be a name. Its second word stays, as it may tell two firms apart."""
    name = first_part(words)
    ends = (at for at in range(2, len(name)) if name[at].key in trailing and len(name[at - 1].key) > 2)
    return name[: next(ends, len(name))]


def _starts(firm: Firm) -> list[str]:
    starts = {start for name in firm.names.values() for start in (name[0].key, heading(name[:1]))}
    return sorted(starts)


def _joined(
    firms: list[Firm], blocks: Callable[[Firm], Sequence[object]], are_one: Callable[[Firm, Firm], bool]
) -> list[Firm]:
    """Merge each firm into the first earlier one that is the same. Only firms that share a block are compared."""
    leaders: dict[object, list[Firm]] = defaultdict(list)
    members: dict[Firm, list[Firm]] = {}
    for firm in firms:
        near = (one for block in blocks(firm) for one in leaders[block][:_COMPARED] + leaders[block][-9:])
        leader = next((one for one in near if _may_be_one(one, firm) and are_one(one, firm)), firm)
        leader.company = leader.company or firm.company
        members.setdefault(leader, []).append(firm)
        for block in blocks(firm) if leader is firm else ():
            leaders[block].append(firm)
    return [
        Firm({key: name for one in some for key, name in one.names.items()}, leader.company) if some[1:] else leader
        for leader, some in members.items()
    ]


def _may_be_one(one: Firm, other: Firm) -> bool:
    return one.company == other.company or not (one.company and other.company)


class _Rules:
    """The tests of whether two groups of spellings are one firm."""

    def __init__(self, firms: list[Firm], trailing: set[str]) -> None:
        self._trailing = trailing
        seconds = ((firm.lead[0].key, word.key) for firm in firms for word in firm.lead[1:2])
        pairs = {(first, second[:3]) for first, second in seconds if second not in trailing}
        self._second_words = Counter(first for first, _ in pairs)

    def have_one_name(self, one: Firm, other: Firm) -> bool:
        """Tell whether one name is the other, cut short or spaced otherwise."""
        here, there = agreeing(one.lead, other.lead)
        if here == len(one.lead) and there == len(other.lead):
            return True
        is_cut = (here == len(one.lead) or there == len(other.lead)) and _is_long(one.lead[:here], other.lead[:there])
        # The longer name may be a sister firm, such as a supermarket's phone network.
        return is_cut and (min(one.count, other.count) < 2 or not one.spending.is_billed_otherwise(other.spending))

    def are_branches(self, one: Firm, other: Firm) -> bool:
        """Tell whether names that start alike and then differ are one firm's."""
        names = [(a, b, *agreeing(a, b)) for a in one.some_names for b in other.some_names]
        a, b, here, there = max(names, key=lambda pair: pair[2] + pair[3])
        if not here or (here == 1 and len(a[0].key) < 2) or not one.spending.is_like(other.spending):
            return False
        is_bill = one.spending.is_steady or other.spending.is_steady
        if any(self._ends_after(*pair) for pair in names) or (is_bill and _is_long(a[:here], b[:there])):
            return True
        if is_bill and one.spending.shares_an_amount(other.spending):
            return True
        if max(here, there) > 1 or Gap.STAR in (a[0].gap, b[0].gap):
            return False
        bare = [self.is_bare(firm) for firm in (one, other)]
        if not any(bare) and self._second_words[a[0].key] >= _MANY_SECOND_WORDS:
            return False  # The first word may be a prefix that was not found.
        if self._later_word(one, other) or self._later_word(other, one):
            return True
        if any(firm.company and not is_bare for is_bare, firm in zip(bare, (one, other), strict=True)):
            return False
        if any(name[0].gap == Gap.DOMAIN for firm in (one, other) for name in firm.spaced_names):
            return True
        if not any(bare):
            return all(firm.count > 2 and firm.numbered_share > 0.75 for firm in (one, other))
        # A town is written one way, where a sister firm's name comes in several spellings.
        branch = other if bare[0] else one
        return all(bare) or len({one.rest for one in branch.names}) == 1 or branch.numbered_share >= 0.5

    def _ends_after(self, one: Words, other: Words, here: int, there: int) -> bool:
        """Tell whether two names agree in so much that what follows can only be a town or a remark."""
        is_ended = any(not rest or rest[0].key in self._trailing for rest in (one[here:], other[there:]))
        return _is_long(one[:here], other[:there]) and (is_ended or sum(len(word.key) > 2 for word in one[:here]) > 2)

    def is_bare(self, firm: Firm) -> bool:
        """Tell whether a firm's first word is a name by itself."""
        return any(len(name) == 1 or name[1].key in self._trailing for name in firm.spaced_names)

    @staticmethod
    def _later_word(one: Firm, other: Firm) -> bool:
        """Tell whether one's second word comes later in the other's lines, as the town of a branch does."""
        seconds = [name[1] for name in one.some_names if len(name) > 1 and len(name[1].key) > 3]
        later = [word for spelling in islice(other.names, _COMPARED) for word in spelling.rest[1:] if len(word.key) > 3]
        return any(are_alike(second, word) for second in seconds for word in later)


def _is_long(one: Words, other: Words) -> bool:
    """Tell whether the part in which names agree is more than one word and a particle, or is like `J MARLOWE`."""
    is_respaced = len(one) != len(other) and len("".join(keys(one))) > 7
    has_initial = len(one) > 1 and len(one[0].key) == 1 and len(one[1].key) > 4
    return is_respaced or has_initial or any(sum(len(word.key) > 2 for word in name) > 1 for name in (one, other))


def _give_short_companies(firms: list[Firm], companies: Companies) -> None:
    """Give a company of one word, which no firm has yet, to the largest that starts with that word."""
    taken = {firm.company for firm in firms}
    for firm in sorted(firms, key=lambda firm: (firm.spending.is_steady, -firm.count)):
        found = [] if firm.company else companies.of_one_word(firm.lead)
        if len(found) == 1 and found[0] not in taken and (firm.count > 1 or len(firm.lead) < 3):
            firm.company = found[0]
            taken.add(found[0])
