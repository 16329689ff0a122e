"""The methods of `Memory` that read many entities."""

from collections.abc import Iterable
from typing import Literal, Unpack

from neotoma_core import results
from neotoma_core.api.arguments import with_checked_arguments
from neotoma_core.api.memory.opened import Opened
from neotoma_core.model.filters import Where
from neotoma_core.model.values.times import Moment
from neotoma_core.results import Page
from neotoma_core.store import Period, TimelineFilters, queries, search, timeline, timeline_scans, totals, window

Clock = Literal["observed", "recorded"]


@with_checked_arguments
class Querying(Opened):
    """Finding, totals, search and the timeline."""

    def find(
        self,
        entity_type: str,
        where: Where = None,
        linked_to: str | None = None,
        sort: Iterable[str] | str | None = None,
        limit: int | None = 50,
        offset: int = 0,
        *,
        hops: int = 1,
        unreadable: bool = False,
        preserved: bool = False,
        at: Moment | None = None,
        known_at: Moment | None = None,
    ) -> results.Found:
        """List the entities of a type that fit `["amount>200"]` or `{"status": "open"}`. `sort="-date"` descends.

        With `unreadable`, list instead those that the conditions could not judge. `at` and `known_at` are as in `get`.
        With `preserved`, the conditions and the order may also name values that are not promoted yet.
        """
        from neotoma_core.review.drafting import unpromoted

        with self._as_of(at, known_at) as then:
            reader, (where, sort) = then.reader, unpromoted.read_once(where, sort)
            more = unpromoted.for_query(reader, entity_type, where, sort) if preserved else None
            selection = queries.select(reader, entity_type, where, linked_to, hops, then, more)
            selection = queries.not_compared(reader, selection) if unreadable else selection
            return queries.find(reader, selection, sort, window(limit, offset))

    def totals(
        self,
        entity_type: str,
        where: Where = None,
        linked_to: str | None = None,
        *,
        by: str | None = None,
        sum: str | None = None,
        hops: int = 1,
        limit: int | None = 50,
        offset: int = 0,
        preserved: bool = False,
        at: Moment | None = None,
        known_at: Moment | None = None,
    ) -> results.Totals:
        """Count entities, and sum a field, for each value of `by` (`date:month` bins a date) and each currency."""
        from neotoma_core.review.drafting import unpromoted

        with self._as_of(at, known_at) as then:
            [where] = unpromoted.read_once(where)
            more = unpromoted.for_query(then.reader, entity_type, where, by, sum) if preserved else None
            selection = queries.select(then.reader, entity_type, where, linked_to, hops, then, more)
            return totals.totals(then.reader, selection, by, sum, window(limit, offset))

    def search(
        self, query: str, limit: int | None = 20, offset: int = 0, *, entity_type: str | None = None
    ) -> Page[results.Entity]:
        """List the entities whose values, preserved ones too, hold every word of a query. The best come first.

        With embeddings on, those that are close in meaning follow, and the page has `by_meaning` and `notes`.
        """
        with self._session.reading() as reader:
            if not (chosen := self.settings.get()).embeddings:
                return search.search(reader, query, entity_type, window(limit, offset))
            from neotoma_core.recall import similar

            return similar.search(reader, chosen, query, entity_type, window(limit, offset))

    def deleted(self, *, limit: int | None = 50, offset: int = 0) -> Page[results.Entity]:
        """List the entities that `restore` can bring back."""
        with self._session.reading() as reader:
            return queries.deleted(reader, window(limit, offset))

    def timeline(
        self,
        entity: str | None = None,
        since: Moment | None = None,
        until: Moment | None = None,
        clock: Clock = "observed",
        limit: int | None = 50,
        offset: int = 0,
        *,
        newest_first: bool = False,
        **filters: Unpack[TimelineFilters],
    ) -> results.Timeline:
        """List dated fields and changes from `since` to just before `until`."""
        with self._session.reading_in_order() as reader:
            scope = timeline_scans.scope_of(reader, entity, since, until, clock, filters)
            return timeline.timeline(reader, scope, newest_first, window(limit, offset))

    def activity(
        self,
        entity: str | None = None,
        since: Moment | None = None,
        until: Moment | None = None,
        clock: Clock = "observed",
        *,
        period: Period = "day",
        **filters: Unpack[TimelineFilters],
    ) -> Page[results.Activity]:
        """Count the timeline's items by period and type."""
        with self._session.reading_in_order() as reader:
            return timeline.activity(
                reader, timeline_scans.scope_of(reader, entity, since, until, clock, filters), period
            )
