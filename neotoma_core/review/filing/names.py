"""Makes a firm's clean name, and the phrases that catch its lines, out of its spellings."""

from collections import Counter
from collections.abc import Container, Iterator

from neotoma_core.model.values.name_parts import LEGAL_FORMS
from neotoma_core.review.filing.firms import Firm
from neotoma_core.review.filing.lines import Spelling
from neotoma_core.review.filing.words import Word, Words, agreeing, first_part, keys, split, written

_LONGEST_NAME = 4


def agreed_name(firm: Firm, trailing: Container[str]) -> Words:
    """Return the words on which a firm's spellings agree, each in its longest form, less any `trailing` ones."""
    counts: Counter[Words] = Counter()
    for spelling, name in firm.names.items():
        counts[name] += len(spelling.lines)
    lead = max(counts, key=lambda name: (counts[name], len(name), name))
    words, shortest = list(lead[:_LONGEST_NAME]), 1
    for name in sorted({first_part(spelling.rest) for spelling in firm.names}):
        here, there = agreeing(lead, name)
        if here and (there < len(name) or here == 1):
            del words[here:]
        if here > there:  # Elsewhere these words are written as one.
            shortest = max(shortest, here)
        for place, word in enumerate(name[: min(here, len(words))] if here == there else ()):
            words[place] = max(words[place], word, key=_fullness)
    if firm.spending.is_steady and len(words) > 1 and words[1].key not in LEGAL_FORMS:
        shortest = max(shortest, 2)  # A bill has no branch, so a town is part of its name.
    while len(words) > shortest and words[-1].key in trailing and len(words[-2].key) > 2:
        words.pop()
    return tuple(words[:-1] if len(words) > 2 and len(words[-1].key) < 3 else words)


def _fullness(word: Word) -> tuple[int, bool, bool, bool]:
    return len(word.key), not word.text.isascii(), not (word.text.isupper() or word.text.islower()), word.text.isupper()


def capitalised(name: Words) -> str:
    """Return a name with one capital to a word, unless the bank wrote it with care or it looks like initials."""
    texts, has_lower = [], any(word.text.islower() for word in name)
    for place, (text, key, *_) in enumerate(name):
        stands_out = len(name) == 1 or has_lower or not text.isalpha()
        is_short = (len(key) < 3 and not place) or (len(key) < 4 and stands_out)
        is_initials = text.isupper() and text.isascii() and (is_short or set(key).isdisjoint("aeiouy"))
        is_plain = (text.isupper() or text.islower()) and not is_initials
        texts.append("-".join(map(str.capitalize, text.split("-"))) if is_plain else text)
    return " ".join(texts)


def phrases(firm: Firm, agreed: Words) -> Iterator[tuple[Spelling, str]]:
    """Yield each spelling with its phrase: as much of the firm's name as it has, and a star if that is cut short."""
    whole = split(firm.company.name) if firm.company else agreed
    is_alone = len(agreed) == 1 and (firm.is_bare or len({keys(name[:2]) for name in firm.names.values()}) > 2)
    cut: dict[Spelling, Words] = {}
    for spelling, name in firm.names.items():
        length = agreeing(name, whole)[0]
        # A first word by itself would also catch a sister firm, unless the lines themselves have no more.
        cut[spelling] = name[: max(length, 1 if is_alone else 2)]
    longer = {keys(name) for name in (*cut.values(), *(whole[:end] for end in range(len(whole) + 1)))}
    starts = {
        (*name[:-1], name[-1][:end])
        for name in longer
        if len(name) > 1
        for end in range(2 if name[2:] else 3, len(name[-1]))
    }
    for spelling, name in cut.items():
        yield spelling, written(name) + "*" * (keys(name) in starts)
