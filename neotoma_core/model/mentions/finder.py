"""Finds in a text the names, addresses and phone numbers that only one entity has."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property
from itertools import pairwise, product

from neotoma_core.model.mentions import phones
from neotoma_core.model.mentions.context import Context
from neotoma_core.model.mentions.letters import plain, words_of
from neotoma_core.model.mentions.names import Form, Names, Words
from neotoma_core.model.mentions.usage import Usage

_GAP = r"(?:, |\. ?|[ '/&_-]{1,3}|\n)"
_LETTER = r"[^\W_\u0e00-\u109f\u2e80-\U0003ffff]"
_REACH = 60
_MOST_JOINED = 5


class Finder:
    """Finds an entity's `names`, except those that one of the `others` has too or has as part of a longer one."""

    def __init__(self, entity_type: str, names: Names, others: Collection[Names], usage: Usage) -> None:
        shared = {words for other in others for words in other.forms}
        whole = {words for other in others for words, form in other.forms.items() if form == Form.WHOLE}
        # "Ana Ruiz" is the full name of one person, though Ana Ruiz Vega may be called that too.
        self._forms = {words: form for words, form in names.forms.items() if words not in (shared if form else whole)}
        self._emails = names.emails.difference(*(other.emails for other in others))
        self._phones = frozenset(
            phone
            for phone in names.phones
            if len(phones.ending(phone)) == phones.SHORTEST
            and not any(phones.among(phone, other.phones) for other in others)
        )
        own = {word for words in names.forms for word in words if len(word) > 1}
        self._context = Context(entity_type, own, {word for words in shared for word in words}, usage)
        sought = {word for words in self._forms for word in words if len(word) > 1}
        longer = [words for words in shared if len(words) > 1 and sought.intersection(words)]
        # Initials are sought apart, or "Ana y Luis" would be read as Ana Y. and never as Ana.
        spelt_out = [words for words in (*self._forms, *longer) if words in whole or not _has_initial(words)]
        self._sought = [some for some in (spelt_out, [*filter(_has_initial, self._forms)]) if some]
        self._joined = {
            "".join(words): form for words, form in self._forms.items() if form in (Form.WHOLE, Form.NUMBER)
        }
        addresses = "|".join(map(re.escape, sorted(self._emails)))
        self._addresses = re.compile(rf"(?<![\w.+-])(?:{addresses})(?![\w-]|\.\w)")
        self._means = cache(self._judge)

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        # Compiled only if there is a text to read, since that takes longer than all the rest.
        return list(map(_pattern, self._sought))

    def key_phrases(self) -> Iterator[str]:
        """Yield phrases for the full-text index, one of which every text with an email or a phone number holds."""
        yield from self._emails
        for phone in self._phones:
            yield from phones.last_groups(phone)

    def keywords(self) -> set[str]:
        """Return words, one of which every name holds."""
        longest = {max(words, key=len) for words in self._forms}
        return {word for word in longest if not any(other in word for other in longest - {word})}

    def name_phrases(self) -> Iterator[str]:
        """Yield phrases for the full-text index, one of which every text with a name holds."""
        for words in self._forms:
            gaps = [("-", "") if _may_join(*pair) else ("-",) for pair in pairwise(words)]
            for chosen in product(*gaps) if len(words) <= _MOST_JOINED else [["-"] * len(gaps)]:
                phrase = "".join(map(str.__add__, words, (*chosen, "")))
                yield from (phrase, phrase + "s")

    def spells(self, text: str) -> bool:
        """Tell whether a text holds the letters of a name, whatever it means by them."""
        return any(pattern.search(plain(text)) for pattern in self._patterns)

    def find(self, text: str) -> tuple[int, int] | None:
        """Return where a text first names the entity."""
        lower = plain(text)
        for pattern in self._patterns:
            end = 0
            while found := pattern.search(lower, end):
                start, end = found.span()
                # The context is cut to what can matter, so that most places are judged once for many texts.
                before, after = text[start - _REACH if start > _REACH else 0 : start], text[end : end + _REACH]
                cut = before.rfind(" ", 0, -1) + 1
                if self._means(
                    before[cut:] if before[cut : cut + 1].islower() else before,
                    text[start:end],
                    " " if after[:1] == " " and after[1:2].islower() else after[: after.find(" ", 2) + 1 or None],
                ):
                    return start, end
        if self._emails and "@" in text and (address := self._addresses.search(lower)):
            return address.span()
        return phones.find(text, self._phones) if self._phones else None

    def _judge(self, before: str, name: str, after: str) -> bool:
        words = words_of(name)
        form = self._forms.get(words, self._joined.get("".join(words)))
        return form is not None and self._context.means(form, before, name, after)


def _has_initial(words: Words) -> bool:
    return len(words) > 1 and any(len(word) == 1 and word.upper() != word for word in (words[0], words[-1]))


def _may_join(word: str, following: str) -> bool:
    """Tell whether two words are still themselves without a gap, as in `AnaRuiz` and `A17`, but not in `Tom B`."""
    return word.isdigit() != following.isdigit() or (not word.isdigit() and min(len(word), len(following)) > 1)


def _pattern(names: Iterable[Words]) -> re.Pattern[str]:
    """Return a pattern for the longest of some names at each place. An s may follow."""
    choices = []
    for words in sorted(set(names), key=lambda words: (-len(" ".join(words)), words)):
        later = (_GAP + "?" * _may_join(word, following) + following for word, following in pairwise(words))
        rest = (words[0][1:] + "".join(later)).replace("ss", "(?:ss|ß)")
        # Looking behind after the first letter, not before it, lets the search skip ahead to that letter.
        choices.append(f"{words[0][0]}(?<!{_LETTER}.){rest}")
    return re.compile(rf"(?:{'|'.join(choices)})(?:(?=s?(?!{_LETTER}))|(?<!{_LETTER}))")
