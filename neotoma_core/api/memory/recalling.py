"""The methods of `Memory` that recall."""

from neotoma_core import results
from neotoma_core.api.arguments import with_checked_arguments
from neotoma_core.api.memory.opened import Opened
from neotoma_core.model.values.times import Moment
from neotoma_core.progress import Progress
from neotoma_core.recall import agenda, answer
from neotoma_core.recall.asking import Asked
from neotoma_core.results import Brief, Consolidated, Page, Recollection, Strategy, Theme, ThemeSummary
from neotoma_core.store import days, window


@with_checked_arguments
class Recalling(Opened):
    """Evidence for a question, the brief, the agenda and themes."""

    def recall(
        self, question: str, budget: int = 4000, *, strategy: Strategy = "structured", now: Moment | None = None
    ) -> Recollection:
        """Return the evidence for a question in at most `budget` characters. Words such as Friday count from `now`."""
        asked = Asked(question, self._today(now), self.settings.get())
        with self._session.reading_in_order() as reader:
            return answer.recall(reader, asked, budget, strategy)

    def consolidate(self, *, progress: Progress | None = None) -> Consolidated:
        """Bring themes and vectors up to date, calling `progress(done, total)`. If stopped, it keeps what is done."""
        # Loaded here, since it needs numpy, which the other commands should not wait for.
        from neotoma_core.recall.themes import consolidation

        self._session.must_see_all("consolidate")
        return consolidation.consolidate(self._session, self.settings.get(), progress)

    def brief(self, budget: int = 4000, *, now: Moment | None = None) -> Brief:
        """Return a MEMORY.md of at most `budget` characters, in three tiers: recent, active and lasting."""
        from neotoma_core.recall import brief

        today, owner_id = self._today(now), self.settings.get().owner_id
        with self._session.reading_in_order() as reader:
            return brief.brief(reader, today, answer.checked_budget(budget), owner_id)

    def agenda(
        self, since: Moment | None = None, until: Moment | None = None, *, limit: int | None = 50, offset: int = 0
    ) -> results.Agenda:
        """List open tasks, events and birthdays from the day `since` to just before `until`: by default, 30 days."""
        first, after = self._today(since, "since"), None if until is None else self._today(until, "until")
        with self._session.reading_in_order() as reader:
            return agenda.agenda(reader, first, after, window(limit, offset))

    def day(self, day: Moment | None = None, *, limit: int | None = 50, offset: int = 0) -> results.Day:
        """List what falls on a day, by default today, across all types. Messages are folded by conversation."""
        chosen = self._today(day, "day")
        with self._session.reading_in_order() as reader:
            return days.day(reader, chosen, window(limit, offset))

    def themes(self, *, limit: int | None = 50, offset: int = 0) -> Page[ThemeSummary]:
        """List the themes that `consolidate` found in what was said, largest first."""
        from neotoma_core.recall.themes import browsing

        with self._session.reading() as reader:
            return browsing.themes(reader, window(limit, offset))

    def theme(self, theme_id: str) -> Theme:
        """Return a theme's facts, each with its messages, their episodes, the entities it names and related facts."""
        from neotoma_core.recall.themes import browsing

        with self._session.reading() as reader:
            return browsing.theme(reader, theme_id)
