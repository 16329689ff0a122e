"""Matches bank lines to contacts and to firms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from neotoma_core.review.filing.boilerplate import strip_prefixes, trailing_words
from neotoma_core.review.filing.companies import Companies, Company
from neotoma_core.review.filing.conditions import Catch, Search, rules_for
from neotoma_core.review.filing.firms import firms_among
from neotoma_core.review.filing.lines import Line, Spelling, by_spelling
from neotoma_core.review.filing.matches import Match, Unfiled
from neotoma_core.review.filing.names import agreed_name, capitalised, phrases
from neotoma_core.review.filing.people import Directory, Fit, Naming, Person, is_firm, telling_word
from neotoma_core.review.filing.words import Words, first_part, keys, written

STRENGTHS = {Fit.WHOLE: 1.0, Fit.SHORTENED: 0.9, Fit.INITIAL: 0.8, Fit.LOOKALIKE: 0.5}
_RECURRING = 2


class Known(NamedTuple):
    """What the store knows besides the lines: people, companies, the words of their towns, and the owner's id."""

    people: tuple[Person, ...] = ()
    companies: tuple[Company, ...] = ()
    places: frozenset[str] = frozenset()
    owner: str | None = None


class _Payee(NamedTuple):
    """Lines that go together, and a match that has yet to get its rules and records."""

    catches: list[Catch]
    match: Match


class Payees:
    """The payees of some lines. They are worked out from every line, filed or not, so no approval changes them."""

    def __init__(self, lines: Iterable[Line], known: Known) -> None:
        spellings = by_spelling(lines)
        senders = [Company("", one.name) for one in known.people if is_firm(one)]
        self._companies, self._owner = Companies([*known.companies, *senders]), known.owner
        directory = Directory(one for one in known.people if not is_firm(one))
        namings = ((one, self._person_in(one.words, directory)) for one in spellings)
        self._namings = _without_remarks({spelling: naming for spelling, naming in namings if naming})
        prefixes = strip_prefixes(spellings, self._is_known)
        rest = [one for one in spellings if one not in self._namings and one.rest and keys(one.rest) not in prefixes]
        rest = [one for one in rest if len("".join(keys(first_part(one.rest)))) > 1]
        self._payees = [*self._of_people(), *self._of_firms(rest, trailing_words(rest, known.places))]
        self._phrases = dict.fromkeys(spellings, "")
        self._phrases |= {catch.spelling: catch.also or catch.phrase for one in self._payees for catch in one.catches}
        self._search = Search((catch.phrase for one in self._payees for catch in one.catches), spellings)

    def _person_in(self, words: Words, directory: Directory) -> Naming | None:
        """Return whom a line names, unless that is the owner, or comes after a company that they do not work for."""
        naming = directory.named_in(words)
        if not naming or [one.id for one in naming.people] == [self._owner]:
            return None
        firms = {one.firm for one in naming.people}
        before = (self._companies.starting(words[at : naming.start]) for at in range(naming.start))
        return None if any(found and found[0].name not in firms for found in before) else naming

    def _is_known(self, spelling: Spelling, place: int) -> bool:
        naming = self._namings.get(spelling)
        return (naming is not None and naming.start == place) or bool(self._companies.starting(spelling.words[place:]))

    def _of_people(self) -> Iterator[_Payee]:
        catches: dict[tuple[tuple[str, ...], bool], list[Catch]] = defaultdict(list)
        for spelling, naming in self._namings.items():
            name, also = spelling.words[naming.start : naming.end], ""
            others = (*spelling.words[: naming.start], *spelling.words[naming.end :])
            told = {one: word for one in naming.people if (word := telling_word(others, one, naming.people))}
            if len(naming.people) > 1 and len(told) == 1:
                naming, also = naming._replace(people=tuple(told)), next(iter(told.values())).text
            key = (tuple(one.id for one in naming.people), naming.is_sure)
            catches[key].append(Catch(spelling, written(name), also))
        for (ids, is_sure), some in catches.items():
            named = [self._namings[catch.spelling] for catch in some]
            fit = min(one.fit for one in named) if is_sure else Fit.LOOKALIKE
            choices = tuple(dict.fromkeys(person.id for one in named for person in one.people))
            match = Match([], [], ids[0] if is_sure else None, choices=choices, strength=STRENGTHS[fit])
            yield _Payee(some, match._replace(name=some[0].phrase))

    def _of_firms(self, spellings: list[Spelling], trailing: set[str]) -> Iterator[_Payee]:
        firms = firms_among(spellings, self._companies, trailing)
        names = [agreed_name(firm, trailing) for firm in firms]
        taken = Counter(map(keys, names))
        for firm, short in zip(firms, names, strict=True):
            name = short if taken[keys(short)] == 1 else agreed_name(firm, ())
            catches = [Catch(*pair) for pair in phrases(firm, name)]
            similar = tuple(one.id for one in self._companies.resembling(firm.lead)[:3])
            if firm.company and firm.company.id:
                yield _Payee(catches, Match([], [], firm.company.id))
            else:
                clean = firm.company.name if firm.company else capitalised(name)
                yield _Payee(catches, Match([], [], new_company=clean, choices=similar, strength=0.9))

    def conditions_of(self, number: int) -> tuple[str, ...]:
        """Return the conditions of the rule that catches a line, or none if no payee was found in it."""
        for catches, _ in self._payees:
            for own in (one for one in catches if any(line.number == number for line in one.spelling.lines)):
                alike = [one for one in catches if (one.spelling.field, one.also) == (own.spelling.field, own.also)]
                rules = rules_for(alike, self._search, self._phrases)
                return (rules_for([own], self._search, self._phrases) if rules[1:] else rules)[0].where
        return ()

    def matches(self, filed: Mapping[int, str | None]) -> Iterator[Match]:
        """Yield a match for each payee that has lines to file. `filed` gives the payee, if any, of the other lines."""
        for catches, match in self._payees:
            lines = [line.number for catch in catches for line in catch.spelling.lines]
            waiting = sum(number not in filed for number in lines)
            if not waiting or (match.new_company and len(lines) < _RECURRING):
                continue
            # Where most of a payee's lines have gone, by an earlier card or by hand, its other spellings go too.
            for target, count in Counter(filter(None, map(filed.get, lines))).most_common(1):
                if count >= waiting and (match.target or match.new_company):
                    match = match._replace(target=target, new_company=None)
            own = [one for one in catches if _is_for(one.spelling, match.target, filed)]
            unfiled = [
                Unfiled(
                    "transaction", spelling.subject, min(line.text for line in left), [line.number for line in left]
                )
                for spelling, *_ in own
                if (left := [line for line in spelling.lines if line.number not in filed])
            ]
            yield match._replace(rules=rules_for(own, self._search, self._phrases), unfiled=unfiled)


def _without_remarks(namings: dict[Spelling, Naming]) -> dict[Spelling, Naming]:
    """Drop a name that is only a remark, as in `TO: SCHOOL REF: ANA RUIZ`, where far more people follow `TO:`."""
    labels = {
        one: [word.key for word in one.words[: naming.start] if word.has_colon] for one, naming in namings.items()
    }
    people: dict[str, set[Person]] = defaultdict(set)
    for spelling, before in labels.items():
        for own in before[-1:]:
            people[own].update(namings[spelling].people)
    return {
        spelling: namings[spelling]
        for spelling, before in labels.items()
        if not any(len(people[earlier]) > 2 * len(people[before[-1]]) for earlier in before[:-1])
    }


def _is_for(spelling: Spelling, target: str | None, filed: Mapping[int, str | None]) -> bool:
    """Tell whether some line of a spelling waits or has a target. If none does, the owner has filed it elsewhere."""
    return any(filed.get(line.number, target) == target for line in spelling.lines)
