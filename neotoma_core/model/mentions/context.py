"""Judges by the words beside a name whether it is meant as that name. A wrong mention is worse than a missed one."""

import re
from collections.abc import Collection
from typing import NamedTuple

from neotoma_core.model.mentions.letters import WORD, is_unspaced, plain, words_of
from neotoma_core.model.mentions.names import Form
from neotoma_core.model.mentions.usage import Usage
from neotoma_core.model.values.name_parts import LEADING_TITLES
from neotoma_core.model.values.text import word_set
from neotoma_core.model.values.times import MONTH_NUMBERS, MONTHS

_BESIDE = re.compile(r"([\W_]*)([^\W\d_]*\d*)")
_OPENS = re.compile(r"[.!?:\n¿¡\"“„«(\[•*]| [-–—] ")
_ADDRESS = re.compile(r"\w@\w|://|www\.")
_DETERMINERS = word_set(
    "the an der die das dem den des ein eine einen einem dein mein kein im am zum beim vom el la los las del al un una"
    " le les du une il lo della het een"
)
_RELATIVES = word_set(
    "aunt auntie aunty uncle cousin grandma grandpa tante onkel oma opa oom oncle tia tio abuela abuelo zia zio ji"
)
_SAINTS = word_set("st saint sainte san santa santo sao sankt sint")
_NUMBER_SIGNS = word_set("no nr num number ref inv")
_SHORTEST_BARE_NUMBER = 5


class Beside(NamedTuple):
    """The word on one side of a name, and what stands between the two."""

    gap: str
    word: str

    @classmethod
    def after(cls, text: str) -> "Beside":
        found = _BESIDE.match(text)
        return cls(*found.groups()) if found else cls("", "")

    @classmethod
    def before(cls, text: str) -> "Beside":
        return cls(*(part[::-1] for part in cls.after(text[::-1])))

    @property
    def is_capitalised(self) -> bool:
        return self.word[:1].isupper()

    @property
    def is_relative(self) -> bool:
        return self.gap == " " and plain(self.word) in _RELATIVES

    @property
    def ends_sentence(self) -> bool:
        return not self.word or bool(_OPENS.search(self.gap))


class Context(NamedTuple):
    """What is known of an entity: its type, the words of its own names, and those of others that share one."""

    type: str
    own: Collection[str]
    others: Collection[str]
    usage: Usage

    def means(self, form: Form, before: str, name: str, after: str) -> bool:
        """Tell whether a name between two pieces of text stands for the entity. `after` may start with an ending."""
        if is_unspaced(name[0]):
            return True
        if _ADDRESS.search(re.split(r"\s", before)[-1] + name + re.split(r"\s", after)[0]):
            return False
        # German and Scandinavian genitives, and hasty English ones, have no apostrophe.
        if has_ending := after[:1].isalpha():
            if after[:2] != "s " or not name[-1].isalpha() or words_of(name)[-1] + "s" in self.others:
                return False
            after = "'" + after
        left, right = Beside.before(before), Beside.after(after)
        if form == Form.NUMBER:
            return self._is_number(left, name, right)
        if any(side.gap == "-" and side.is_capitalised for side in (left, right)) and not name.isupper():
            return False
        if name[-1].isdigit() and right.gap in ("-", "/") and right.word.isdigit():
            return False
        if form == Form.WHOLE:
            # In "Eva Ruiz, Ana Vega" the comma parts two people.
            return "," not in name or not any(side.gap == " " and side.word.istitle() for side in (left, right))
        if "," in name or "\n" in name or (has_ending and not self._has_ending(name)):
            return False
        if (plain(left.word) in LEADING_TITLES and left.gap in (" ", ". ", ".")) or left.is_relative:
            return not self._goes_on(right) and (not name.islower() or not self.usage.is_ordinary(name))
        if form != Form.BRAND and (self._goes_on(right) or self._is_end_of_another(form, before, left)):
            return False
        return self._is_written_as_name(form, left, name, right)

    def _has_ending(self, name: str) -> bool:
        return not name.islower() and self.usage.is_name_anywhere(name + "s")

    def _is_number(self, left: Beside, number: str, right: Beside) -> bool:
        """Tell whether digits are a number of their own, and no amount or year that happens to be the same."""
        if any(side.word.isdigit() and side.gap in ".,/-:" for side in (left, right)):
            return False
        if len(number) >= _SHORTEST_BARE_NUMBER:
            return not re.search("[$£€¥₹]", left.gap + right.gap)
        return bool(re.search("[#№°]", left.gap)) or plain(left.word) in (self.type, *_NUMBER_SIGNS)

    def _goes_on(self, right: Beside) -> bool:
        """Tell whether the next word makes a longer name, which is somebody else's."""
        if right.gap != " " or not right.is_capitalised or right.word == "I" or plain(right.word) in self.own:
            return False
        if right.is_relative:
            return False
        return right.word.isupper() or plain(right.word) in self.others or not self.usage.stands_alone(right.word)

    def _is_end_of_another(self, form: Form, before: str, left: Beside) -> bool:
        """Tell whether the word before makes a longer name, which is somebody else's."""
        word = plain(left.word)
        if word in _SAINTS and left.gap in (" ", ". "):
            return True
        if form == Form.SHORTENED or not left.is_capitalised or (word in self.own and len(word) > 1):
            return False
        if len(word) == 1:
            return form == Form.SURNAME and left.gap in (" ", ". ", ".", "'", "’")
        if left.gap != " ":
            return False
        if left.word.isupper() or word in self.others:
            return True
        if not Beside.before(before[: -len(word) - 1]).ends_sentence:
            return form == Form.SURNAME or not self.usage.stands_alone(left.word)
        return form == Form.SURNAME and not self.usage.is_no_name(left.word)

    def _is_written_as_name(self, form: Form, left: Beside, name: str, right: Beside) -> bool:
        usage, words = self.usage, WORD.findall(name)
        if name.lower() == name.upper():  # A script without capitals.
            return True
        if len(words) > 1:
            if any(len(word) == 1 and word.islower() for word in (words[0], words[-1])):
                return False
            return not name.islower() or not all(map(usage.is_ordinary, words))
        if name.islower():
            return not usage.is_ordinary(name)
        if form == Form.BRAND:
            return (name.isupper() and not left.word) or not left.ends_sentence or usage.is_name_anywhere(name)
        if right.gap in ("'", "’") and right.word == "s":
            return True
        is_by_number = any(side.word.isdigit() and len(side.gap) == 1 for side in (left, right))
        if name.title() in MONTHS or (is_by_number and name.lower() in MONTH_NUMBERS):
            return False
        # German capitalises every noun, and many surnames are nouns.
        if form == Form.SURNAME and usage.language == "de":
            return False
        if left.gap == " " and plain(left.word) in _DETERMINERS:
            return not usage.is_ordinary(name)
        return not (left.ends_sentence or name.isupper()) or usage.is_name_anywhere(name)
