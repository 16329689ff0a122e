"""Answers when something was last mentioned, and what was decided."""

import re

from neotoma_core.model.values.statuses import is_closed
from neotoma_core.model.values.text import counted, word_set
from neotoma_core.recall.asking import Asked, Section
from neotoma_core.recall.structure import lines
from neotoma_core.recall.structure.question import Question
from neotoma_core.recall.structure.stories import matching, relevance
from neotoma_core.recall.text.words import owner_speakers, stem, stems, telling, tokens
from neotoma_core.results import Notice
from neotoma_core.store import Reader, entity_queries

_SAYING = re.compile(
    r"\b(mention\w*|sa(?:y|id)|talk\w*|spoke|speak|(?:bring|brought)|discuss\w*|wr[io]te|ask\w*|raised?|message)\b"
)
_SPEECH = word_set("mention mentions mentioning mentioned thing date day word topic anyone someone")
_ASSISTANT = re.compile(r"\b(assistant|ai|bot|agent|system|tool|model|claude|chatgpt|gpt|gemini|copilot)\b")
_DECIDING = {
    **dict.fromkeys(("decide", "decided", "decision", "decisions", "choose", "chose", "chosen"), "decision"),
    **dict.fromkeys(("agree", "agreed", "agreement", "agreements"), "agreement"),
}


def mention(question: Question, budget: int) -> Section | None:
    """Return the latest, or first, message of the owner or of a named speaker with the words asked about."""
    reader, asked, text = question.reader, question.asked, question.text
    verb, order = _SAYING.search(text), re.search(r"\b(last|latest|recent|recently|first)\b", text)
    if not verb or not (order or text.startswith("when did i mention")) or "message" not in question.types:
        return None
    if question.span and question.words[question.span.start] != "recently":
        return None
    before, after = text[: verb.start()].split(), text[verb.end() :].split()
    who, topic = ([word for word in telling(part) if word not in _SPEECH] for part in (before, after))
    is_mine = not {"i", "my"}.isdisjoint(before)
    if not topic and not is_mine and not {"did", "has"} & set(before):  # "When was the budget last mentioned?"
        who, topic = [], who
    is_to_someone = after[:1] in (["to"], ["with"], ["from"], ["me"]) or not question.capitals.isdisjoint(after[:1])
    if not topic or (is_to_someone and not verb[1].startswith("mention")) or (is_mine and who):
        return None
    speakers, owner = _owner(reader, asked)
    is_anyone = not is_mine or not speakers

    def is_meant(speaker: str, sender: str | None) -> bool:
        if who:
            return set(who) <= set(tokens(speaker))
        return speaker in speakers or bool(owner and sender == owner) or (is_anyone and not _ASSISTANT.search(speaker))

    own = [n for n, speaker, sender in entity_queries.said(reader, topic) if is_meant(speaker, sender)]
    which, wanted = "first" if order and order[1] == "first" else "latest", set(map(stem, topic))
    for n in reversed(own) if which == "first" else own:
        message = reader.entities.candidate(n)
        # The index also holds a message's subject and speaker.
        if wanted <= stems(message.snapshot.fields.get("text", "")):
            head = lines.Heading(f"{'The' if is_anyone else 'Your'} {which} message that mentions {' '.join(topic)}")
            row = lines.entity_line(reader, message, f"the {which} of {counted(len(own), 'message')} with these words")
            section = lines.fitted(head, [row], budget, ["get", message.id])
            section.is_answer = bool(section.pieces and order and is_mine)
            section.is_settled = True
            return section
    return None


def _owner(reader: Reader, asked: Asked) -> tuple[set[str], str | None]:
    """Return the speakers who are the owner, which are none if there is no sign of who that is, and their id."""
    if owner := reader.entities.surviving(asked.settings.owner_id or ""):
        return owner_speakers(owner.name, owner.snapshot.fields), owner.id
    speakers = owner_speakers()
    return speakers if entity_queries.has_value(reader, "message", "speaker", speakers) else set(), None


def decided(question: Question, budget: int) -> Section | None:
    """Return the decisions and agreements about what a question names."""
    reader, words, types = question.reader, question.words, question.types
    kinds = [name for name in ("decision", "agreement") if name in types]
    topic = [word for word in telling(words) if word not in _DECIDING and word not in ("made", "make", "reached")]
    if not kinds or _DECIDING.keys().isdisjoint(words) or not topic or question.span:
        return None
    found = matching.matches(reader, topic, question.records)
    found = [match for match in found if match.coverage >= max(0.5, *(one.coverage for one in found))]
    numbers, rivals, subject = set[int](), set[int](), None
    named = [match for match in found if match.type not in kinds and match.named_by]
    # Where nothing is decided about this year's trip, last year's decisions are no answer.
    over = [one for one in named[1:] if one.type == named[0].type == "project" and _is_over(reader, one.n)]
    over = [one for one in over if one.named_by <= named[0].named_by and not _is_over(reader, named[0].n)]
    for match in named:
        ties = entity_queries.ties(reader, match.n)
        parts = [tie.n for tie in ties if match.type == "project" and tie.type in ("task", "event")][:50]
        about = {
            tie.n for tie in (*ties, *(t for n in parts for t in entity_queries.ties(reader, n))) if tie.type in kinds
        }
        if match in over:
            rivals |= about
        elif about and not subject:
            numbers, subject = about, match
        elif subject and match.type == subject.type:
            rivals |= about
    numbers |= {hit.n for hit in entity_queries.holding(reader, topic, kinds)} - rivals
    numbers = numbers or {match.n for match in found if match.type in kinds} - rivals
    if not numbers:
        return None
    about_what = subject.name if subject else " ".join(topic)
    order = list(entity_queries.in_time_order(reader, numbers))
    read = order[-(budget // lines.SHORTEST + 1) :]
    rows = [
        lines.entity_line(reader, reader.entities.candidate(n), f"about {about_what}")._replace(rank=-place)
        for place, n in enumerate(read)
    ]
    head = lines.Heading(f"Decided about {about_what}")
    section = lines.fitted(head, rows, budget, ["find", "decision"], len(order) - len(read))
    if others := len(rivals - numbers):
        cause = f"Left out: {counted(others, 'decision')} about others of a like name. Name one in full."
        section.notes.append(Notice(code="namesakes", cause=cause))
    namesakes = [one for one in named if subject and one is not subject and one.named_by == subject.named_by]
    section.focus = relevance.focus(reader, [subject] if subject else [], namesakes, topic)
    section.is_settled = True
    return section


def _is_over(reader: Reader, n: int) -> bool:
    return is_closed(reader.entities.candidate(n).snapshot.fields.get("status"))
