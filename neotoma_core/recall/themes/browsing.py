"""Themes and their facts for a person to walk through. All text is read from messages as they are now."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import orjson

from neotoma_core.errors import NotFound
from neotoma_core.model import ids
from neotoma_core.model.values.text import fold
from neotoma_core.model.values.times import from_micros, instant_text
from neotoma_core.recall import transcript
from neotoma_core.recall.text.repeats import NUMBERS
from neotoma_core.results import Fact, FactSummary, Mention, Page, Telling, Theme, ThemeSummary
from neotoma_core.store import Reader, Told, Window, queries, theme_tables

_LABEL_TERMS = 3
_MOST_RELATED = 5
_SHORTEST_NAME = 3
_CAPITAL = re.compile(r"(?<=[\w,] )\w+")
_FIX = "List the themes again: consolidation and deletions change them."

_sizes: dict[tuple[int | None, int | None], list[tuple[int, ...]]] = {}


def themes(reader: Reader, window: Window) -> Page[ThemeSummary]:
    """Return a page of the themes, largest first."""
    key = theme_tables.stamp(reader.db), queries.stamps(reader).get("message")
    if (sizes := _sizes.get(key)) is None:
        _sizes.clear()
        sizes = _sizes[key] = theme_tables.theme_sizes(reader.db)
    named = labels(reader, [number for number, _ in sizes[window.slice]])
    items = [ThemeSummary(id=f"thm_{n}", label=named[n], fact_count=size) for n, size in sizes[window.slice]]
    return Page[ThemeSummary](items=items, total=len(sizes), offset=window.offset)


def theme(reader: Reader, theme_id: str) -> Theme:
    """Return a theme with its facts."""
    number = ids.number_of(theme_id, "thm", _FIX)
    if not (told := theme_tables.tellings(reader.db, "theme", [number])):
        raise NotFound(f"There is no theme thm_{number}. {_FIX}", code="no_theme", theme_id=theme_id)
    own = _summaries(reader, told)
    pairs = theme_tables.related(reader.db, own)
    others = _summaries(reader, theme_tables.tellings(reader.db, "fact", (other for _, other in pairs)))
    episodes = theme_tables.episodes_of(reader.db, (one.message for one in told))
    messages = {message.number: message for message in transcript.load(reader, episodes)}
    names = _names(reader, " ".join(fact.text for fact in own.values()))
    facts = [
        Fact(
            **summary.model_dump(),
            messages=[
                Telling(
                    id=messages[n].id,
                    speaker=messages[n].speaker,
                    at=instant_text(from_micros(messages[n].sent_at)),
                    episode=[messages[beside].id for beside in episodes[n]],
                )
                for n in dict.fromkeys(one.message for one in told if one.fact == fact)
            ],
            entities=[entity for pattern, entity in names if re.search(pattern, summary.text)],
            related=[others[other] for one, other in pairs if one == fact and other in others][:_MOST_RELATED],
        )
        for fact, summary in own.items()
    ]
    return Theme(id=f"thm_{number}", label=labels(reader, [number])[number], fact_count=len(facts), facts=facts)


def labels(reader: Reader, numbers: Iterable[int]) -> dict[int, str]:
    """Return, for some themes, the words that weigh most in their facts."""
    by_theme: dict[int, list[Told]] = defaultdict(list)
    for told in theme_tables.tellings(reader.db, "theme", numbers):
        by_theme[told.theme].append(told)
    return {number: _label(reader, _summaries(reader, told)) for number, told in by_theme.items()}


def _label(reader: Reader, facts: dict[int, FactSummary]) -> str:
    weights: dict[str, float] = defaultdict(float)
    for stored in theme_tables.terms_of(reader.db, facts):
        for term, weight in orjson.loads(stored).items():
            weights[term] += weight
    spellings: dict[str, str] = {}
    for word, _ in Counter(word for fact in facts.values() for word in transcript.words(fact.text)).most_common():
        for term in transcript.terms(word):
            spellings.setdefault(term, word)
    uses = Counter(term for fact in facts.values() for term in set(transcript.terms(fact.text)))
    names = {word.lower(): word for fact in facts.values() for word in _CAPITAL.findall(fact.text) if word.istitle()}
    written = Counter(re.findall(r"\w+", " ".join(fact.text for fact in facts.values())))
    names |= {word.lower(): word for word, count in written.items() if count > 1 and word.lower() not in written}
    terms = [term for term in spellings if weights[term]] or list(spellings)
    terms = [term for term in terms if _is_telling(spellings[term])] or terms
    # What several facts share comes first; of the rest, names and long words say most.
    terms.sort(
        key=lambda term: (
            -uses[term],
            -weights[term] if uses[term] > 1 else -len(spellings[term]) - 4 * (spellings[term] in names),
        )
    )
    return ", ".join(dict.fromkeys(names.get(spellings[term], spellings[term]) for term in terms[:_LABEL_TERMS]))


def _is_telling(word: str) -> bool:
    return word not in NUMBERS and not word[0].isdigit() and (len(word) > 2 or not word.isascii())


def _summaries(reader: Reader, told: list[Told]) -> dict[int, FactSummary]:
    latest = {one.fact: one for one in told}
    texts = {message.number: message.text for message in transcript.load(reader, (t.message for t in latest.values()))}
    return {
        fact: FactSummary(id=f"fact_{fact}", theme_id=f"thm_{t.theme}", text=texts[t.message][t.start : t.stop])
        for fact, t in latest.items()
    }


def _names(reader: Reader, text: str) -> list[tuple[str, Mention]]:
    """Return patterns for the entities that a text may name: by whole name, or by a first name that one contact has."""
    types = [name for name in reader.counts() if name not in ("message", "conversation", "transaction")]
    folded = fold(text)
    found = [row for row in theme_tables.named_in(reader.db, folded, types) if len(row[2].strip()) > 1]
    first_names = Counter(name.split()[0] for _, entity_type, name in found if entity_type == "contact")
    patterns = []
    for entity_id, entity_type, name in found:
        parts = name.split()
        if fold(parts[0]) not in folded:
            continue
        # A name of one word must keep its capital, or `will` and `mark` would name people.
        whole = r"\s+".join(map(re.escape, parts))
        forms = [f"(?i:{whole})" if len(parts) > 1 or entity_type != "contact" else whole]
        if entity_type == "contact" and first_names[parts[0]] == 1 and len(parts[0]) >= _SHORTEST_NAME:
            forms.append(re.escape(parts[0]) + r"(?! [A-Z][a-z])")
        patterns.append((rf"(?<!\w)(?:{'|'.join(forms)})(?!\w)", Mention(id=entity_id, type=entity_type, name=name)))
    return patterns
