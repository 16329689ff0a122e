"""The methods of `Memory` that read one entity."""

from neotoma_core import clock, results
from neotoma_core.api.arguments import with_checked_arguments
from neotoma_core.api.memory import versions
from neotoma_core.api.memory.opened import Opened
from neotoma_core.model.values.times import Moment
from neotoma_core.recall import story
from neotoma_core.results import Page
from neotoma_core.store import mention_queries, neighbours, provenance, queries, window


@with_checked_arguments
class Entities(Opened):
    """An entity's values, their sources and its connections."""

    def get(
        self, entity_id: str, at: Moment | None = None, known_at: Moment | None = None, *, include_deleted: bool = False
    ) -> results.Entity:
        """Return an entity as it is, as it was `at` a time, or as the store knew it at `known_at`."""
        times = self._session.micros(at, "at"), self._session.micros(known_at, "known_at")
        with self._session.reading() as reader:
            return provenance.get(reader, entity_id, *times, include_deleted)

    def versions(self, entity_id: str, on: Moment | None = None) -> Page[results.EntityVersion]:
        """List the periods for which an entity's values hold, and say which is in force on a day, by default today."""
        with self._session.reading() as reader:
            return versions.listing(reader, reader.live(entity_id), self._today(on, "on"))

    def why(self, entity_id: str, field: str, *, limit: int | None = None, offset: int = 0) -> results.Provenance:
        """Explain a field or a preserved value by its observations, the winner first."""
        with self._session.reading() as reader:
            return provenance.why(reader, reader.live(entity_id), field, window(limit, offset))

    def history(
        self, entity_id: str, field: str | None = None, *, limit: int | None = 50, offset: int = 0
    ) -> results.History:
        """List each field's values over time, oldest first. Repeats fold."""
        with self._session.reading() as reader:
            return provenance.history(reader, reader.live(entity_id), field, window(limit, offset))

    def observations(self, entity_id: str, *, limit: int | None = 50, offset: int = 0) -> Page[results.Observation]:
        """List what was said about an entity, as it was given, oldest first."""
        with self._session.reading() as reader:
            return provenance.observations(reader, reader.live(entity_id), window(limit, offset))

    def excerpt(self, observation_id: str, *, context: int = 2) -> results.Excerpt:
        """Return an observation's lines in the file that it came from, or the record that was written."""
        from neotoma_core.importing import excerpts

        with self._db.transaction():
            return excerpts.excerpt(self._db, observation_id, window(context, 0).limit)

    def related(
        self,
        entity_id: str,
        hops: int = 1,
        *,
        relation: str | None = None,
        entity_type: str | None = None,
        limit: int | None = 50,
        offset: int = 0,
    ) -> Page[results.Relative]:
        """List the entities that links and refs, in either direction, join to one. The nearest come first."""
        with self._session.reading() as reader:
            return queries.related(reader, reader.live(entity_id), hops, relation, entity_type, window(limit, offset))

    def mentions(
        self,
        entity_id: str,
        limit: int | None = 50,
        offset: int = 0,
        *,
        entity_type: str | None = None,
        at: Moment | None = None,
    ) -> Page[results.Mentioning]:
        """List the records whose text names an entity that they are not linked to, each with its quote, newest first.

        With `at`, leave out those that are dated later.
        """
        until = self._session.micros(at, "at")
        with self._session.reading() as reader:
            return mention_queries.listing(reader, reader.live(entity_id), entity_type, until, window(limit, offset))

    def neighbours(
        self,
        entity_id: str,
        entity_type: str | None = None,
        *,
        at: Moment | None = None,
        known_at: Moment | None = None,
        limit: int | None = 50,
        offset: int = 0,
    ) -> results.Neighbours:
        """List the entities that are linked to one, or were at a time, as a page for each of their types."""
        with self._as_of(at, known_at) as then:
            return neighbours.neighbours(then, then.reader.live(entity_id), entity_type, window(limit, offset))

    def story(
        self,
        entity_id: str,
        entity_type: str | None = None,
        *,
        only_mentions: bool = False,
        at: Moment | None = None,
        known_at: Moment | None = None,
        limit: int | None = 50,
        offset: int = 0,
    ) -> results.Story:
        """List all that is linked to an entity or mentions it, newest first, with contact, money and what is open.

        `entity_type` and `only_mentions` narrow the list and nothing else. Contact counts from the time asked for.
        """
        owner_id = self.settings.get().owner_id
        with self._as_of(at, known_at) as then:
            now = next(moment for moment in (then.at, then.known_at, clock.now()) if moment is not None)
            asked = story.Asked(entity_type, only_mentions, window(limit, offset), now, owner_id)
            return story.story(then, then.reader.live(entity_id), asked)
