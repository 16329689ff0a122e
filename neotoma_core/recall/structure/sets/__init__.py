"""Answers a set question with a real query: the figure asked for, what it could not see, and its members."""

import re
from collections.abc import Iterator
from dataclasses import replace

from neotoma_core.errors import NeotomaError
from neotoma_core.model.filters import Condition
from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.values.text import quoted, word_set
from neotoma_core.recall.asking import Section
from neotoma_core.recall.structure import grammar, lines, referents, vocabulary
from neotoma_core.recall.structure.grammar import EARNING, SPENDING
from neotoma_core.recall.structure.question import Question
from neotoma_core.recall.structure.sets.listing import listing
from neotoma_core.recall.structure.sets.parsing import Parser
from neotoma_core.recall.structure.sets.query import SetQuery
from neotoma_core.recall.text.words import CHAT, OPEN, PARTIES, singular, stem, stems
from neotoma_core.results import Notice
from neotoma_core.store import entity_queries

_CUES = word_set("which list all every any many") | {word for phrase in grammar.ORDERS for word in phrase.split()}
_COLLECTIVE = word_set("people spending income calendar schedule agenda")
_PAYING = "|".join(sorted(SPENDING | EARNING))
_IMPLIED = (
    ("invoice", r"\b(what|how much|who) .*\bowe[sd]?\b|^(who|what) (has|have|is) not (yet |been )*paid\b"),
    (PAYMENT, rf"\b(how (much|many|often)|total|average|most|last|first|^did (i|we)) (.* )?({_PAYING})\b"),
    (PAYMENT, r"^(what|who|where) (did|have|has) .*\b(pay|paid|spend|spent|earn|earned|cost|buy|bought)\b"),
    (PAYMENT, r"\boutgoings\b|^money (sent|paid|given|received|spent)\b"),
    ("task", r"^(what|anything|is anything) (\w+ ){0,5}(due|overdue|to do|pending|outstanding|blocked|doing)\b"),
    ("task", r"^what (\w+ ){0,3}(not (\w+ )?done|left|still open)\b"),
    ("contact", r"^who (else )?(has|have|works?|lives?|do (i|we) know)\b|^whose\b|\bbirthdays\b"),
)
_MOVED = re.compile(r"\b(came|come|went|gone|go) (in|out|on)\b")
_MOST_WORDS = 40
_MOST_TRIED, _MOST_NAMESAKES = 4, 4


def evidence(question: Question, budget: int) -> Section | None:
    """Return a set, or only a notice if part of the question cannot be read, or nothing if it asks for no set."""
    if len(question.words) > _MOST_WORDS:
        return None
    read, asked_as = list[SetQuery](), dict[str, list[str]]()
    try:
        for name, words, is_sure in _subjects(question):
            query = Parser(question, question.reader.catalog.lens(name), words).parse()
            if name == "message" and question.has({"email", "emails", "mail", "mails"}):
                query.where.append(Condition("subject", "!=", ""))
            # A type that was only guessed is a wrong guess if the name has nothing of it.
            is_named = any(question.type_words.get(singular(word)) == name for word in question.words)
            # The power "bill" may be no invoice, but a line of a statement.
            is_named &= name != "invoice" or question.has(("invoice", "invoices", *OPEN))
            if not is_named and name != PAYMENT and "" in words and not all(one.numbers for one in query.narrowings):
                continue
            if is_sure or query.names or (query.measure and query.measure.name in query.mentioned):
                query.doubted = [] if is_sure or query.names else _foreign_verbs(question, query)
                read.append(query)
                asked_as[name] = words
            if read and not read[-1].unread and not read[-1].passed_over:
                break
        if not read:
            return None
        query = min(read, key=lambda one: (len(one.unread), len(one.passed_over)))
        if query.lens.type == "event" and query.limit == 1 and not query.where[1:]:
            return None  # One visit is picked among the occurrences.
        if not query.unread:
            return _with_kindred(question, query, asked_as[query.lens.type], budget)
        cause = _unread(question, query)
    except NeotomaError as error:
        cause = error.cause
    note = f"No query was run: {cause} The evidence falls back to ranking, and may not be a whole set."
    # Whoever reads only the text must not take what follows for the set.
    short = "No query was run; this is ranking, not a whole set."
    details = {"words": [word for one in read[:1] for word in one.unread]}
    return Section(
        note if len(note) * 4 <= budget else short if len(short) <= budget else "",
        notes=[Notice(code="no_query", cause=note, details=details)],
    )


def _foreign_verbs(question: Question, query: SetQuery) -> list[str]:
    """Return the `walk` of `how many km did I walk`, if all that the type has of the question is a unit."""
    if not query.measure or grammar.UNITS.isdisjoint(vocabulary.name_words(query.measure.name)):
        return []
    lens = query.lens
    known = [word for name in (lens.type, *lens.fields) for word in vocabulary.name_words(name)]
    return [
        verb
        for verb in sorted(question.verbs - grammar.WORDS)
        if not any(vocabulary.means(verb, word) for word in known) and lens.type not in question.holders(verb)
    ]


def _unread(question: Question, query: SetQuery) -> str:
    words, kind = quoted(" ".join(query.unread)), query.lens.type
    if not query.lens.schema:
        return f"The type {kind} has no schema yet, so {words} could not be read as a condition."
    preserved = entity_queries.preserved_names(question.reader, kind)
    for name in preserved:
        if name not in query.lens.fields and not set(query.unread).isdisjoint(vocabulary.name_words(name)):
            return f"{name} is preserved on {kind}, but is not in its schema."
    if all(word.isalpha() and word not in grammar.WORDS and not question.holders(word) for word in query.unread):
        return f"No {kind} has {words}, and nothing is called that."
    return f"{words} could not be read as a condition on {kind}."


def _with_kindred(question: Question, query: SetQuery, words: list[str], budget: int) -> Section:
    """Run a query, and the same on the types of a like name, since an agent may write both `knit` and `knitting`.

    What is overdue may be of any type.
    """
    section, own = _each(question, query, budget), _type_stems(query.lens.type)
    is_overdue = "overdue" in words and "" not in words
    for name in question.records:
        theirs = _type_stems(name)
        is_kindred = own[0] == theirs[0] and 1 in (len(own), len(theirs))
        is_kindred |= is_overdue and "due_date" in question.reader.catalog.lens(name).fields
        if name != query.lens.type and is_kindred:
            other = Parser(question, question.reader.catalog.lens(name), words).parse()
            more = Section() if other.unread else _each(question, other, max(0, budget - len(section.text) - 2))
            if more.pieces:
                whole = lines.joined([section, more])
                section = replace(
                    section, text=whole.text, pieces=whole.pieces, notes=whole.notes, of_parts=whole.of_parts
                )
    return section


def _type_stems(name: str) -> list[str]:
    return list(map(stem, name.split("_")))


def _each(question: Question, query: SetQuery, budget: int) -> Section:
    """Run a query, or one for each of the things that a name in it may mean."""
    place = next((at for at, meanings in enumerate(query.names) if len(meanings) > 1), None)
    if place is None:
        return listing(question, query, budget)
    meanings = query.names[place]
    cause = f"The name fits {len(meanings)}: {', '.join(one.label for one in meanings[:8])}. Each is given apart."
    notice = Section(cause if len(cause) * 3 <= budget else "", notes=[Notice(code="namesakes", cause=cause)])
    parts = [] if question.is_comparing else [notice]
    for at, one in enumerate(meanings := meanings[:_MOST_NAMESAKES]):
        left = budget - sum(len(part.text) + 2 for part in parts)
        names = [*query.names[:place], [one], *query.names[place + 1 :]]
        parts.append(_each(question, replace(query, names=names), max(0, left // (len(meanings) - at))))
    return replace(lines.joined(parts), is_answer=True)


def _subjects(question: Question) -> Iterator[tuple[str, list[str], bool]]:
    """Yield the types that may be asked for, each with the question less its own words, and whether it surely is."""
    words, named = question.words, []
    is_figure = grammar.operation(question.text) != "list"
    for at in range(len(words)):
        if (found := vocabulary.type_at(words[at:], question.type_words)) and words[at] not in question.capitals:
            last = words[at + found[1] - 1]
            is_plural = singular(last) != last or last in _COLLECTIVE
            is_cued = not _CUES.isdisjoint(words[max(0, at - 2) : at]) or words[at + 1 :] in (["list"], ["last"])
            is_cued |= at == 1 and question.asked.text.lower().split()[0] == "what"
            if is_plural or (found[0] not in CHAT and (is_cued or is_figure)):
                named.append((not is_plural, not is_cued, at, *found))
    named = named or [(False, True, at, name, 1) for at, name in _by_their_names(question)]
    implied = [name for name, form in _IMPLIED if name in question.types and re.search(form, question.text)][:1]
    # In "how much did I spend on books" the books are no subject, unless they have a price.
    for is_singular, is_uncued, at, name, length in sorted(named)[:1]:
        is_aside = implied and implied != [name] and is_uncued and (is_singular or grammar.is_object(words, at))
        if is_aside:
            yield implied.pop(), words, True
        yield name, [*words[:at], "", *words[at + length :]], not (is_aside or (is_singular and is_uncued))
    for name in implied:
        yield name, words, True
    if not named and (work := re.search(r"(?<=^what )work\b|\bjobs\b", question.text)):
        yield from _for_clients(question, ["" if word == work[0] else word for word in words])
    holding = [question.holders(word).keys() for word in question.topic] if question.span and not implied else []
    if holding and all(PAYMENT in types and types <= {PAYMENT, "company"} for types in holding):
        yield PAYMENT, words, False  # "Aldi in March?"
    is_figure |= bool(re.search(r"\b(over|above|under|below|than) (\w{1,3} |[$€£] )?\d", question.text))
    if is_figure or re.search(r"\b(everything|what) (have |did )?(i|we) \w+", question.text):
        yield from _by_their_words(question, implied, is_figure=is_figure)


def _for_clients(question: Question, words: list[str]) -> Iterator[tuple[str, list[str], bool]]:
    """Yield the types of work that is done for a client, whatever the owner's trade calls it."""
    for name in referents.things(question):
        if name not in ("invoice", *PARTIES) and any(map(question.reader.catalog.lens(name).field, grammar.CLIENTS)):
            yield name, words, True


def _by_their_names(question: Question) -> Iterator[tuple[int, str]]:
    """Yield the place of a plural with the type whose members are all called so, as `Bill 17` and `Bill 18` are."""
    for at, word in enumerate(question.words):
        if singular(word) != word and word in question.topic and word not in question.capitals:
            for name, numbers in sorted(question.holders(word).items()):
                members = entity_queries.some(question.reader, name, _MOST_WORDS)
                is_held = len(members) > 1 and name in referents.things(question) and numbers.issuperset(members)
                names = [question.reader.entities.candidate(n).name for n in members] if is_held else []
                if len(set(names)) > 1 and all(stem(word) in stems(one) for one in names):
                    yield at, name


def _by_their_words(question: Question, tried: list[str], *, is_figure: bool) -> Iterator[tuple[str, list[str], bool]]:
    """Yield the types that a figure may be about, where none is named: by a verb, a field or a word that they hold."""
    scored = []
    for name in question.records:
        lens = question.reader.catalog.lens(name)
        own = [word for word in question.topic if _type_stems(name)[0] in vocabulary.roots(word)]
        own = own if name not in PARTIES else []  # To work is not to count companies.
        own = own if is_figure else [word for word in own if not question.verbs.isdisjoint(own)]
        numeric = [one for one in lens.fields.values() if one.type in ("integer", "decimal")]
        own = own if numeric or not question.has(SPENDING) else []
        fields = [word for word in question.topic if set(numeric) & set(vocabulary.fields_like(word, lens))]
        held = [word for word in question.topic if name in question.holders(word)]
        is_money = name == PAYMENT and question.has({"much", "come", "came", "total", *grammar.CURRENCIES})
        is_money &= not re.search(r"\bhow much (?!money )\w+ (did|do|have) (i|we) ", question.text) or bool(held)
        is_counted = name == "event" and held and question.text.startswith("how many")
        if name not in tried and (own or is_counted or (is_figure and numeric and (fields or held or is_money))):
            blanked = ["" if word in own else word for word in question.words]
            is_sure = bool(own or (is_money and _MOVED.search(question.text)))
            scored.append((-2 * len(own) - len(fields) - len(held) - is_money, name, blanked, is_sure))
    # Hours that were run are no hours of overtime, even if the runs have no hours.
    scored = [one for one in scored if question.verbs.difference(one[2])] or scored
    yield from ((name, words, is_sure) for _, name, words, is_sure in sorted(scored)[:_MOST_TRIED])
