"""Limits the messages that follow an answer from structure to those about the same entities."""

from neotoma_core.model.values.text import word_set
from neotoma_core.model.values.times import DAY
from neotoma_core.recall import transcript
from neotoma_core.recall.asking import Focus
from neotoma_core.recall.structure.stories.matching import Match
from neotoma_core.recall.text.words import ASKING, PARTIES, telling, tokens
from neotoma_core.store import Reader, entity_queries

_GENERIC = word_set("trip holiday vacation project plan dr mr mrs ms ltd inc")
_MOST_READ = 50
_AFTERMATH = 30 * DAY
_MOST_EARLIER = 2_000


def focus(reader: Reader, subjects: list[Match], rivals: list[Match], words: list[str]) -> Focus:
    """Return the stems of messages about some entities, and the messages from the time of an earlier namesake."""
    asked = _terms(" ".join(word for word in words if word not in ASKING))
    own = asked.union(*(_terms(subject.name) for subject in subjects))
    linked, shared = set[str](), set[str]()
    for subject in subjects:
        for tie in entity_queries.ties(reader, subject.n)[-_MOST_READ:]:
            if tie.type in PARTIES:
                linked |= _terms(reader.entities.candidate(tie.n).name)
            elif tie.type != "transaction":
                # Of "Book the flat in Gràcia", only the place is particular to this trip.
                later = reader.entities.candidate(tie.n).name.split()[1:]
                linked |= _terms(" ".join(word for word in later if word.istitle()))
        for n in entity_queries.some(reader, subject.type, _MOST_READ) if subject.type == "project" else ():
            if all(n != one.n for one in (*subjects, *rivals)):
                shared |= _terms(reader.entities.candidate(n).name)
    particular = own - shared - _terms(" ".join(_GENERIC))
    stems = (particular or own) | (linked - shared - _terms(" ".join(_GENERIC)))
    return Focus(sorted(stems), _earlier(reader, subjects[0], rivals) if subjects else [])


def _terms(text: str) -> set[str]:
    return set(transcript.terms(" ".join(word for word in telling(tokens(text)) if len(word) > 1)))


def _earlier(reader: Reader, subject: Match, rivals: list[Match]) -> list[str]:
    """Return the messages from the time of namesakes that were over before the subject began."""
    if subject.type != "project":
        return []
    began = min(_times(reader, subject))
    ends = [end for rival in rivals if (end := max(_times(reader, rival))) < began]
    return entity_queries.sent_before(reader, min(max(ends) + _AFTERMATH, began), _MOST_EARLIER) if ends else []


def _times(reader: Reader, match: Match) -> list[int]:
    parts = (tie.n for tie in entity_queries.ties(reader, match.n) if tie.type not in PARTIES)
    return list(entity_queries.in_time_order(reader, [match.n, *parts]).values())
