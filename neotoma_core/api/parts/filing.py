"""The owner's filing rules, as `memory.filing_rules`."""

import builtins
from collections.abc import Mapping
from functools import partial

from neotoma_core.api.arguments import with_checked_arguments
from neotoma_core.model import ids
from neotoma_core.model.filters import Where
from neotoma_core.model.values.text import Json
from neotoma_core.results import FilingPreview, FilingReceipt, FilingRule, Page, Receipt
from neotoma_core.store import NewRule, Reader, Session, Writer, filing_queries, filing_writes


@with_checked_arguments
class FilingRules:
    """Rules that fill the fields which no observation gives, on old and new records. Of two rules the later wins.

    `where` takes the conditions of `find`. In `set`, a ref takes an id, a name, or a record to store as its target.
    """

    def __init__(self, session: Session) -> None:
        self._session = session

    def add(self, entity_type: str, where: Where, set: Mapping[str, Json]) -> FilingReceipt:
        """Add a rule, and any field that it sets and the schema lacks, as one change."""
        return self._write(NewRule(entity_type, where, set))

    def edit(self, rule_id: str, where: Where = None, set: Mapping[str, Json] | None = None) -> FilingReceipt:
        """Give a rule other conditions or other values. It keeps its id, and its place among the rules."""
        with self._session.db.transaction(write=True), self._session.reading() as reader:
            return self._write(filing_writes.edited(reader.catalog, rule_id, where, set))

    def _write(self, rule: NewRule) -> FilingReceipt:
        numbers: list[int] = []
        with self._session.db.transaction(write=True):
            receipt = self._session.write("filing", lambda writer: numbers.extend(filing_writes.add(writer, [rule])))
            made = self.get(ids.rule_id(numbers[0]))
        return FilingReceipt(**dict(receipt), rule_id=made.id, count=made.count)

    def preview(self, entity_type: str, where: Where, set: Mapping[str, Json]) -> FilingPreview:
        """Show what `add` would do."""
        with self._session.reading() as reader:
            return self._preview(reader, NewRule(entity_type, where, set))

    def preview_edit(self, rule_id: str, where: Where = None, set: Mapping[str, Json] | None = None) -> FilingPreview:
        """Show what `edit` would do."""
        with self._session.reading() as reader:
            return self._preview(reader, filing_writes.edited(reader.catalog, rule_id, where, set))

    def _preview(self, reader: Reader, rule: NewRule) -> FilingPreview:
        from neotoma_core.review.preview import rehearsed

        counts: dict[str, int] = {}

        def make(writer: Writer) -> None:
            [number] = filing_writes.add(writer, [rule])
            after = Reader(writer.db, reader.zone)
            made = filing_writes.standing(after.catalog, number)
            counts.update(
                fits=len(filing_queries.fitting(after, made)), count=filing_queries.described(after, made).count
            )

        preview = rehearsed(reader, "Change a filing rule" if rule.replaces else "Add a filing rule", make)
        return FilingPreview(**dict(preview), **counts)

    def conditions_like(self, entity_id: str) -> builtins.list[str]:
        """Propose the conditions of a rule for the records like one: its speaker, or the words that name its payee."""
        from neotoma_core.review.alike import conditions_like

        with self._session.reading() as reader:
            return conditions_like(reader, reader.live(entity_id))

    def remove(self, rule_id: str) -> Receipt:
        """Remove a rule. The values that it gave go with it."""
        return self._session.write("filing", partial(filing_writes.remove, given=rule_id))

    def get(self, rule_id: str) -> FilingRule:
        """Return one rule."""
        with self._session.reading() as reader:
            return filing_queries.described(reader, filing_writes.standing(reader.catalog, rule_id))

    def list(self, entity_type: str | None = None) -> Page[FilingRule]:
        """List the rules of a type, or of all types, oldest first."""
        with self._session.reading() as reader:
            items = filing_queries.every(reader, entity_type)
        return Page[FilingRule](items=items, total=len(items))
