"""Decides where a text names an entity. A wrong mention is worse than a missed one."""

import re
from collections.abc import Collection, Iterable
from functools import cache

from neotoma_core.model.mentions import phones
from neotoma_core.model.mentions.letters import WORD, is_unspaced, plain, words_of
from neotoma_core.model.mentions.names import TITLES, Form, Names, Words
from neotoma_core.model.mentions.usage import Usage
from neotoma_core.model.values.times import MONTHS

_GAP = r"(?:, |\. ?|[ '/&-]{0,3}|\n)"
_BEFORE = re.compile(r"([^\W\d_]+|\d+)?([\W_]*)$")
_AFTER = re.compile(r"([\W_]*)([^\W\d_]+|\d+)?")
_OPENS = re.compile(r"[.!?:\n¿¡\"“„«(\[•*]| [-–—] ")
_ADDRESS = re.compile(r"\w@\w|://|www\.")
_REACH = 40
_MONTHS = frozenset(map(str.lower, MONTHS))
_SHORTEST_BARE_NUMBER = 5


class Finder:
    """Finds the names that only one entity has, outside the longer names of `others`."""

    def __init__(self, names: Names, others: Collection[Names], usage: Usage, entity_type: str) -> None:
        self._usage, self._type = usage, entity_type
        self._own_words = {word for words in names.forms for word in words}
        rivals = {words: Form.SURNAME for other in others for words in other.forms}
        rivals |= {words: form for other in others for words, form in other.forms.items() if form == Form.WHOLE}
        # "Ana Ruiz" is the full name of one person, though Ana Ruiz Vega may be called that too.
        self.forms = {
            words: form
            for words, form in names.forms.items()
            if words not in rivals or (form == Form.WHOLE and rivals[words] != Form.WHOLE)
        }
        self.emails = names.emails.difference(*(other.emails for other in others))
        self.phones = [one for one in names.phones if not any(phones.among(one, other.phones) for other in others)]
        self._rival_words = {word for words in rivals for word in words}
        longer = [words for words in rivals if len(words) > 1 and self._own_words.intersection(words)]
        self._by_letters: dict[str, Form | None] = {"".join(words): None for words in longer}
        self._by_letters |= {"".join(words): form for words, form in self.forms.items()}
        self._names = _pattern([*self.forms, *longer])
        addresses = "|".join(map(re.escape, sorted(self.emails)))
        self._emails = re.compile(rf"(?<![\w.+-])(?:{addresses})(?![\w-]|\.\w)") if addresses else None
        self._counts = cache(self._counts_here)

    def find(self, text: str) -> tuple[int, int] | None:
        """Return where a text first names the entity."""
        lower = plain(text)
        for found in self._names.finditer(lower) if self.forms else ():
            start, end = found.span()
            before, after = text[max(start - _REACH, 0) : start], text[end : end + _REACH]
            if self._counts(before, text[start:end], after, bool(found["s"])):
                return start, end
        if self._emails and "@" in text and (address := self._emails.search(lower)):
            return address.span()
        return phones.find(text, self.phones) if self.phones else None

    def _counts_here(self, before: str, name: str, after: str, has_s: bool) -> bool:
        words = words_of(name[:-1] if has_s else name)
        form = self._by_letters.get("".join(words))
        if form is None or not words:
            return False
        previous, gap_before = _BEFORE.search(before).groups("")  # type: ignore[union-attr]
        gap_after, following = _AFTER.match(after).groups("")  # type: ignore[union-attr]
        if is_unspaced(name[0]):
            return True
        if _ADDRESS.search(before[_start(before) :] + name + after.partition(" ")[0].partition("\n")[0]):
            return False
        if form == Form.NUMBER:
            return self._is_number(name, previous, gap_before, gap_after, following)
        if (gap_before == "-" and previous[:1].isupper()) or (gap_after in ("-", ".") and following.isdigit()):
            return False
        if has_s and (gap_after != " " or words[-1] + "s" in self._rival_words or not name[-2].isalpha()):
            return False
        is_joined = gap_after == "-" and following[:1].isupper()
        if form == Form.WHOLE:
            # In "Ruiz, Ana Vega" the comma parts two people.
            return not is_joined and not ("," in name and self._is_named(gap_after, following, previous, gap_before))
        opens = not previous or bool(_OPENS.search(gap_before))
        is_titled = plain(previous) in TITLES and gap_before in (" ", ". ", ".")
        if "," in name or "\n" in name or not self._is_written_as_name(name, words, opens and not is_titled, has_s):
            return False
        if form == Form.BRAND:
            return True
        if is_joined or (words[0] in _MONTHS and len(words) == 1 and gap_after[:1] not in ("'", "’") and not is_titled):
            return False
        if gap_after == " " and not has_s and self._continues(following, form):
            return False
        if is_titled:
            return True
        if self._is_continued(before, previous, gap_before, form):
            return False
        return not (form == Form.SURNAME and len(words) == 1 and self._usage.capitalises_nouns)

    def _is_named(self, gap_after: str, following: str, previous: str, gap_before: str) -> bool:
        return (gap_after == " " and following.istitle()) or (gap_before == " " and previous.istitle())

    def _is_number(self, number: str, previous: str, gap_before: str, gap_after: str, following: str) -> bool:
        """Tell whether digits are a number of their own, and no amount or year that happens to be the same."""
        if (previous.isdigit() and gap_before in ".,/-:") or (following.isdigit() and gap_after in ".,/-:"):
            return False
        if len(number) >= _SHORTEST_BARE_NUMBER:
            return not re.search("[$£€¥₹]", gap_before + gap_after)
        return bool(re.search("[#№º°]", gap_before)) or plain(previous) in (self._type, "no", "nr", "ref", "inv")

    def _is_written_as_name(self, name: str, words: Words, opens: bool, has_s: bool) -> bool:
        if name.lower() == name.upper():
            return True
        if len(words) > 1:
            return all(len(word) > 1 or word.isupper() for word in WORD.findall(name)) and not (
                name.islower() and all(map(self._usage.is_ordinary, words))
            )
        if name.islower():
            return not has_s and self._usage.is_name(words[0])
        return not ((opens or name.isupper()) and self._usage.is_ordinary(words[0] + "s" * has_s))

    def _continues(self, following: str, form: Form) -> bool:
        """Tell whether the next word makes a longer name, which is somebody else's."""
        if not following[:1].isupper() or following == "I" or (word := plain(following)) in self._own_words:
            return False
        return following.isupper() or word in self._rival_words or not self._usage.stands_alone(word)

    def _is_continued(self, before: str, previous: str, gap: str, form: Form) -> bool:
        """Tell whether the word before makes a longer name, which is somebody else's."""
        if not previous[:1].isupper() or ((word := plain(previous)) in self._own_words and len(word) > 1):
            return False
        if len(previous) == 1:
            return form == Form.SURNAME and gap in (" ", ". ", ".", "'", "’") and (previous != "I" or gap != " ")
        if gap != " ":
            return False
        earlier, earlier_gap = _BEFORE.search(before[: -len(previous) - 1]).groups("")  # type: ignore[union-attr]
        if previous.isupper():
            return form != Form.SHORTENED
        if earlier and not _OPENS.search(earlier_gap):
            return form != Form.SHORTENED
        return form == Form.SURNAME and not self._usage.is_ordinary(word)


def _start(before: str) -> int:
    return max(before.rfind(" "), before.rfind("\n")) + 1


def _pattern(names: Iterable[Words]) -> re.Pattern[str]:
    """Return a pattern for the longest of some names at each place, with the s of a genitive that has no apostrophe."""
    ordered = sorted(set(names), key=lambda words: (-len("".join(words)), words))
    either = "|".join(_GAP.join(map(re.escape, words)).replace("ss", "(?:ss|ß)") for words in ordered)
    letter = r"[^\W_\u0e00-\u109f\u2e80-\U0003ffff]"
    return re.compile(rf"(?<!{letter})(?:{either})(?P<s>s)??(?!{letter})")
