"""Tells from an entry's JSON text, without parsing it, whether the entry could name an entity."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from neotoma_core.model.ids import entity_ids_in
from neotoma_core.model.redaction.spellings import phone_ending, word_orders, words
from neotoma_core.model.values.text import fold, unaccented

_ESCAPE = re.compile(r"\\(?:u....|.)")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_START = 40
"""How much of a name is looked for. Summaries and keys hold only the start of a long one."""
_MOST_PIECES = 8


class Sieve:
    """Passes every text in which a `Redactor` could find some names, phone numbers or ids, and few others.

    A text that passes holds all the pieces of one of the `sequences`, in their order.
    """

    def __init__(self, names: Iterable[str], phones: Iterable[str], ids: Collection[str]) -> None:
        sought = {tuple(ending) for ending in map(phone_ending, phones) if ending}
        for name in filter(None, map(fold, names)):
            sought.add(tuple(words(name[:_START])[:_MOST_PIECES]))
            sought.update(tuple(order[:_MOST_PIECES]) for order in word_orders(name)[1:])
        self._patterns = [re.compile(r"[\W_]*".join(pieces)) for pieces in sought]
        self._ids = set(ids)
        self.sequences = [*sought, *((one,) for one in ids)]

    def passes(self, text: str) -> bool:
        """Tell whether some JSON text, with its ASCII letters in lower case, may hold one of them."""
        if "\\" in text:
            text = _ESCAPE.sub(" ", text)
        if not text.isascii():
            text = _NOT_ASCII.sub(lambda run: _plain(run[0]), text)
        return any(one.search(text) for one in self._patterns) or not self._ids.isdisjoint(entity_ids_in(text))


@lru_cache(maxsize=1024)
def _plain(run: str) -> str:
    """Fold some letters alone, which is many times faster than folding the text around them too."""
    return unaccented(f"|{run}|")[1:-1]
