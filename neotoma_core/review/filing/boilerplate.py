"""Finds the words that a bank or a payment processor puts around a payee's name, from how they are used.

Words are a prefix if what follows them is a payee elsewhere, or if many unrelated things follow them. A word is
trailing, as a town is, if it follows the names of different payees. A word with a colon that does so is a label, as
in `FROM: NORVIK REF: RENT`.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from neotoma_core.model.payments.spending import are_mixed
from neotoma_core.model.values.name_parts import LEGAL_FORMS, TITLES
from neotoma_core.review.filing.lines import Spelling, spending_of
from neotoma_core.review.filing.words import Gap, Words, agreeing, first_part, heading, keys

_ROUNDS = 6
_LONGEST_PREFIX = 10
_COMPARED = 20
_CODES = ("pos", "eftpos", "ach", "dd", "sepa")
"""Prefixes that a short statement may have before one payee only, where their use cannot show them."""

Prefix = tuple[str, ...]
IsKnown = Callable[[Spelling, int], bool]
"""Tells whether the name of a contact or a company starts at a place in a spelling."""


def strip_prefixes(spellings: Sequence[Spelling], is_known: IsKnown) -> set[Prefix]:
    """Move each spelling's `start` past its prefixes, and return them. One that is found helps to show the next."""
    prefixes: set[Prefix] = set()
    _end_names_at_labels(spellings)
    for _ in range(_ROUNDS):
        for spelling in spellings:
            spelling.start += len(spelling.rest) > 1 and spelling.rest[0].key in TITLES
        if not (found := _Round(spellings, is_known, prefixes).prefixes()):
            break
        for spelling, length in found.items():
            prefixes.add(keys(spelling.rest[:length]))
            spelling.start += length
    _start_after_labels(spellings)
    for spelling in spellings:
        spelling.start += _code_length(spelling.rest)
    return prefixes


def _code_length(words: Words) -> int:
    """Return how many words at the start are a payment scheme's code, as in `POS DEBIT NORVIK`."""
    if len(words) < 2 or words[0].key not in _CODES:
        return 0
    return 2 if words[2:] and words[1].key in ("debit", "credit", "purchase") else 1


def _end_names_at_labels(spellings: Sequence[Spelling]) -> None:
    """Put a break before each label."""
    after: dict[str, set[str]] = defaultdict(set)
    for before, word in (pair for one in spellings for pair in pairwise(one.words) if pair[1].has_colon):
        after[word.key].add(before.key)
    labels = {key for key, words in after.items() if len(words) > 2}
    for spelling in spellings if labels else ():
        words = list(spelling.words)
        for place, word in enumerate(spelling.words[1:]):
            if word.has_colon and word.key in labels:
                words[place] = words[place]._replace(gap=max(words[place].gap, Gap.BREAK))
        spelling.words = tuple(words)


def _start_after_labels(spellings: Sequence[Spelling]) -> None:
    """Where the payee follows a label in most lines that have it first, take it to do so in the others too."""
    ends: dict[str, dict[Spelling, int]] = defaultdict(dict)
    for spelling in spellings:
        places = (at for at, word in enumerate(spelling.words[:-1]) if word.has_colon)
        if (place := next(places, None)) is not None:
            ends[spelling.words[place].key][spelling] = place + 1
    for some in ends.values():
        if 2 * sum(spelling.start >= end for spelling, end in some.items()) > len(some):
            for spelling, end in some.items():
                spelling.start = max(spelling.start, end)


def _grouped(spellings: Iterable[Spelling], depth: int) -> dict[str, list[Spelling]]:
    groups = defaultdict(list)
    for spelling in spellings:
        if spelling.start + depth < len(spelling.words):
            groups[spelling.words[spelling.start + depth].key].append(spelling)
    return groups


class _Round:
    """One pass of the search for prefixes, over the lines without those found so far."""

    def __init__(self, spellings: Sequence[Spelling], is_known: IsKnown, known: set[Prefix]) -> None:
        self._is_known, self._by_first = is_known, _grouped(spellings, 0)
        self._last_words, self._pairs = {one[-1] for one in known}, {one[0] for one in known if len(one) == 2}
        self._headings = {heading(one.rest) for one in spellings if len("".join(keys(one.rest[:2]))) > 8}
        self._later: set[str] = set()
        self._at_end: dict[str, set[str]] = defaultdict(set)
        for spelling in spellings:
            rest = spelling.rest
            self._later.update(keys(rest[1:]))
            for word in rest[1:][-2:]:
                self._at_end[word.key].add(rest[0].key)

    def prefixes(self) -> dict[Spelling, int]:
        """Return the length of the prefix of each spelling that has one."""
        found: dict[Spelling, int] = {}
        for group in self._by_first.values():
            unknown = [one for one in group if not self._is_known(one, one.start) or one.rest[0].gap == Gap.STAR]
            self._search(unknown, 1, found)
        return found

    def _search(self, group: list[Spelling], depth: int, found: dict[Spelling, int]) -> None:
        """Judge the `depth` words with which some spellings start, or else the longer runs that start with them."""
        starred = [one for one in group if one.rest[depth - 1].gap == Gap.STAR]
        if starred and self._is_processor(starred, depth):
            found.update(dict.fromkeys(starred, depth))
            group = [one for one in group if one not in found]
        if not (followers := _grouped(group, depth)):
            return
        if self._is_prefix(group, followers, depth):
            found.update((one, depth) for some in followers.values() for one in some)
        elif depth < _LONGEST_PREFIX:
            for some in followers.values():
                self._search(some, depth + 1, found)

    def _is_processor(self, starred: list[Spelling], depth: int) -> bool:
        """Tell `SQ *BAKERY` from a firm that puts its product after the star, and often its own name again."""
        name, followers = starred[0].rest[depth - 1].key, _grouped(starred, depth)
        if any(name in keys(one.rest[depth:]) for one in starred):
            return name in followers
        is_seen = any(key in self._by_first or self._is_payee(some, depth) for key, some in followers.items())
        is_seen = is_seen or any(heading(one.rest[depth:]) in self._headings for one in starred)
        return is_seen or len(followers) > 2 or (depth == 1 and len(name) <= 3)

    def _is_prefix(self, group: list[Spelling], followers: dict[str, list[Spelling]], depth: int) -> bool:
        first = group[0].rest[0].key
        payees = sum(self._is_payee(some, depth) for some in followers.values())
        # A name also stands alone, or comes after the prefixes of some lines and not of others.
        is_name = sum(map(len, followers.values())) < len(group) or (
            depth == 1 and len({keys(one.words[: one.start]) for one in group}) > 1
        )
        is_name = is_name or (depth == 1 and first in self._later and payees < len(followers) < 8)
        if payees > 1 and 8 * payees >= len(followers):
            return True
        if is_name:
            return False
        if payees and 4 * payees >= len(followers):
            return True
        # A short code and a number, and then only what starts like other lines.
        is_code = depth == 1 and len(first) <= 3 and followers.keys() <= self._by_first.keys()
        if is_code and all(one.rest[0].gap >= Gap.STORE_NUMBER and first_part(one.rest[1:])[1:] for one in group):
            return True
        # Beside POS DEBIT, ACH DEBIT is a prefix too, and then so is ACH CREDIT.
        if depth == 2 and len(followers) > 1 and group[0].rest[1].key in self._last_words:
            return True
        if depth == 2 and first in self._pairs and all(_may_be_payee(one.rest[2:], len(followers)) for one in group):
            return True
        own = [some for key, some in followers.items() if len(self._at_end.get(key, ())) < 3]
        enough = 3 if depth > 1 or len(first) <= 3 else 4
        if len(own) < max(enough, len(followers) / 2):
            return False
        # The followers may be the towns of a chain's branches, but hardly if towns follow them in turn.
        later = Counter(key for some in own for key in {word.key for one in some for word in one.rest[depth + 1 :]})
        have_towns = any(count > 1 and len(key) > 3 for key, count in later.items())
        return are_mixed([spending_of(some) for some in own], 2.5 if have_towns else 5)

    def _is_payee(self, group: list[Spelling], depth: int) -> bool:
        """Tell whether what follows `depth` words is someone known, or is how other lines of like payments start."""
        if any(self._is_known(one, one.start + depth) for one in group[:_COMPARED]):
            return True
        key = group[0].rest[depth].key
        if key == group[0].rest[0].key or len(self._at_end.get(key, ())) > 2:
            return False
        others = self._by_first.get(key, [])[:_COMPARED]
        if group[0].rest[depth - 1].has_colon:  # Someone known, who is not the payee here, is named in a remark.
            others = [other for other in others if not self._is_known(other, other.start)]
        return any(
            _is_same_name(first_part(one.rest[depth:]), first_part(other.rest))
            and one.spending.is_income == other.spending.is_income
            and (one.spending.count == 1 or other.spending.count == 1 or one.spending.is_like(other.spending))
            for other in others
            for one in group[:_COMPARED]
        )


def _may_be_payee(words: Words, followers: int) -> bool:
    """Tell whether words that follow a likely prefix are more than the end of a name that starts with it."""
    return followers > 1 or len(first_part(words)) > 1


def _is_same_name(one: Words, other: Words) -> bool:
    agree = max(agreeing(one, other))
    return agree > 1 or (len(one[0].key) > 3 and len(other) == 1)


def trailing_words(spellings: Iterable[Spelling], places: Iterable[str]) -> set[str]:
    """Return the words that end a name: legal forms, and towns or remarks that come after several payees."""
    after: dict[str, set[str]] = defaultdict(set)
    apart = set(places)
    for spelling in spellings:
        rest = spelling.rest
        for word in rest[1:]:
            after[word.key].add(rest[0].key)
        apart.update(keys(rest[len(first_part(rest)) :]))
    # A word such as "cafe" also follows several names, but is never set apart from them by a number.
    shared = {key for key, names in after.items() if len(names) > (1 if key in apart else 2 if len(key) < 4 else 5)}
    shared -= {key for key in shared if len(key) == 1}
    return shared | LEGAL_FORMS | set(places)
