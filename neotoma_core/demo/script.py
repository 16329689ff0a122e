"""The demo's writes: gathered story by story, then played in order of time."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple, TypeAlias

from neotoma_core import clock
from neotoma_core.api.memory import Memory
from neotoma_core.model.history import OWNER
from neotoma_core.model.values.text import Json

ASSISTANT = "assistant"
MAIL_AGENT = "mail-agent"
ACTORS = (OWNER, ASSISTANT, MAIL_AGENT)
ROBIN = "Robin Hale"
_DELAY = timedelta(hours=3)

Record: TypeAlias = dict[str, Json]
Action: TypeAlias = Callable[[Memory], object]


def record(entity_type: str, **fields: Json) -> Record:
    """Return a record of a type."""
    return {"entity_type": entity_type, **fields}


class Line(NamedTuple):
    """A message, with the records that an agent takes from it."""

    speaker: str
    text: str
    facts: Sequence[Record] = ()


class Script:
    """Writes on days that count from today, so that -1 is yesterday."""

    def __init__(self, today: date) -> None:
        self.today = today
        self._steps: list[tuple[datetime, str, Action]] = []

    def date(self, day: int) -> date:
        """Return a day's date."""
        return self.today + timedelta(days=day)

    def on(self, day: int) -> str:
        """Return a day's date as a record gives it."""
        return self.date(day).isoformat()

    def at(self, day: int, hour: str) -> str:
        """Return a local time as a record gives it."""
        return f"{self.on(day)}T{hour}"

    def workday(self, day: int) -> int:
        """Return a day, or the Friday before it if it falls on a weekend."""
        return day - max(0, self.date(day).weekday() - 4)

    def spoken(self, day: int) -> str:
        """Return a day as a message would name it."""
        return f"{self.date(day).day} {self.date(day):%B}"

    def store(self, day: int, actor: str, *records: Record) -> None:
        """Have an actor store records as one change."""
        moment = self._moment(day, 18)
        self._steps.append((moment, actor, lambda memory: memory.store({**r, "observed_at": moment} for r in records)))

    def file(self, day: int, name: str, entity_type: str | None, content: str | bytes) -> None:
        """Have the owner import a file."""
        moment, data = self._moment(day, 8), content.encode() if isinstance(content, str) else content

        def bring(memory: Memory) -> None:
            memory.import_file(name, entity_type, content=data, as_of=moment, day_first=True)

        self._steps.append((moment, OWNER, bring))

    def decide(self, day: int, action: Action) -> None:
        """Have the owner change the schema or the filing rules, after that day's imports."""
        self._steps.append((self._moment(day, 9), OWNER, action))

    def rule(self, day: int, entity_type: str, where: str, **values: Json) -> None:
        """Have the owner add a filing rule."""
        self.decide(day, lambda memory: memory.filing_rules.add(entity_type, where, values))

    def approve_filing(self, day: int, categories: Mapping[str, str | None]) -> None:
        """Have the owner approve the filing cards of some people and firms, each with its category if it has one."""

        def approve(memory: Memory) -> None:
            for card in memory.review.pending(kind="filing", limit=None).items:
                if card.entities and (name := card.entities[0].name) in categories:
                    memory.review.approve(card.id, category=categories[name])

        self.decide(day, approve)

    def table(self, day: int, name: str, entity_type: str, header: str, rows: Iterable[Sequence[object]]) -> None:
        """Have the owner import a CSV file."""
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([header.split(","), *rows])
        self.file(day, name, entity_type, text.getvalue())

    def chat(self, day: int, title: str, *lines: Line, by: str = ASSISTANT) -> None:
        """Have an agent store a conversation's messages, and then the facts in them."""
        start = self._moment(day, 12)

        def tell(memory: Memory) -> None:
            times = [(start + timedelta(minutes=4 * n)).isoformat() for n in range(len(lines))]
            messages = [
                record("message", conversation=title, speaker=line.speaker, text=line.text, sent_at=at, observed_at=at)
                for line, at in zip(lines, times, strict=True)
            ]
            _, *stored = memory.store([record("conversation", title=title, observed_at=start), *messages]).entities
            facts = [
                {**fact, "observed_at": at, "source_message": message.id}
                for line, at, message in zip(lines, times, stored, strict=True)
                for fact in line.facts
            ]
            if facts:
                memory.store(facts)

        self._steps.append((start, by, tell))

    def now(self, actor: str, action: Action) -> None:
        """Have an actor do something today, as links and corrections always bear the time of the write."""
        self._steps.append((self._moment(0, 0), actor, action))

    def opening(self) -> datetime:
        """Return a moment before every write."""
        return min(moment for moment, _, _ in self._steps).replace(tzinfo=UTC) - timedelta(days=1)

    def play(self, memories: Mapping[str, Memory]) -> None:
        """Make every write, each through its actor's memory."""
        for moment, actor, action in sorted(self._steps, key=lambda step: step[0]):
            is_past = moment.date() < self.today
            learnt = moment.replace(tzinfo=memories[actor].timezone) + _DELAY
            with clock.turned_back(learnt) if is_past else nullcontext():
                action(memories[actor])

    def _moment(self, day: int, hour: int) -> datetime:
        return datetime.combine(self.date(day), time(hour))
