"""Finds the rules that an entity fits without trying each of them."""

from collections.abc import Iterable, Mapping, Sequence

from neotoma_core.model.filing.conditions import Test
from neotoma_core.model.snapshot import Snapshot
from neotoma_core.model.values.phrases import Phrase, joined
from neotoma_core.model.values.text import as_text
from neotoma_core.model.values.types import Key

_HEAD = 3


def anchor(tests: Iterable[Test]) -> Test | None:
    """Return the condition that narrows a rule's records best, if any asks for a value or a text."""
    narrowing = (
        test
        for test in tests
        if not test.is_negative and test.text and test.operator in (":", "~", "=") and test.field.type != "datetime"
    )
    return min(narrowing, key=lambda test: (test.operator == "=", test.field.type == "ref"), default=None)


class _Anchors:
    """The conditions that use one operator on one field, each with its rule's number."""

    def __init__(self, sample: Test) -> None:
        self._sample = sample
        self._keys: dict[Key, list[int]] = {}
        self._needles: list[tuple[str, int]] = []
        self._phrases: dict[str, list[tuple[Phrase, int]]] = {}
        self._lengths: set[int] = set()

    def add(self, test: Test, number: int) -> None:
        for key in test.keys:
            self._keys.setdefault(key, []).append(number)
        if test.needle:
            self._needles.append((test.needle, number))
        for phrase in test.phrases:
            self._phrases.setdefault(phrase.letters[:_HEAD], []).append((phrase, number))
            self._lengths.add(min(_HEAD, len(phrase.letters)))

    def met(self, observed: Snapshot) -> list[int]:
        found: list[int] = []
        for value in self._sample.values(observed):
            if self._keys:
                found += self._keys.get(self._sample.key(value), ())
            elif self._needles:
                searched = self._sample.searched(value)
                found += [number for needle, number in self._needles if needle in searched]
            else:
                letters, edges = text = joined(as_text(value))
                found += [
                    number
                    for length in self._lengths
                    for start in edges
                    for phrase, number in self._phrases.get(letters[start : start + length], ())
                    if letters.startswith(phrase.letters, start) and phrase.stands_in(text)
                ]
        return found


class RuleIndex:
    """Rules' conditions by number. Each rule is looked up by one of them, and the rest are then tried."""

    def __init__(self, rules: Mapping[int, Sequence[Test]]) -> None:
        self._anchors: dict[tuple[str, str], _Anchors] = {}
        self._unanchored: list[int] = []
        self._rest: dict[int, list[Test]] = {}
        for number, tests in rules.items():
            if first := anchor(tests):
                self._anchors.setdefault((first.field.name, first.operator), _Anchors(first)).add(first, number)
            else:
                self._unanchored.append(number)
            self._rest[number] = [test for test in tests if test is not first]

    def fitting(self, observed: Snapshot) -> list[int]:
        """Return the numbers of the rules that fit, the highest first."""
        numbers = set(self._unanchored)
        for anchors in self._anchors.values():
            numbers.update(anchors.met(observed))
        rest = self._rest
        return [n for n in sorted(numbers, reverse=True) if not rest[n] or all(one.fits(observed) for one in rest[n])]
