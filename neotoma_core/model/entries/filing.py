"""Entries about filing rules."""

import re
from collections.abc import Mapping, Sequence

from neotoma_core.model import filters, ids
from neotoma_core.model.entries.kind import Context, Kind, Payload, Rows
from neotoma_core.model.history import EMPTY
from neotoma_core.model.redaction import Redactor
from neotoma_core.model.values.text import Json, counted, quoted
from neotoma_core.model.values.types import elements


class FilingRule(Kind, name="filing_rule"):
    """A rule, or a new version of the `rule` at an earlier position. A version without `values` removes it.

    `refs` gives the entity that a condition was resolved to. A rule from a model or an agent has, in `advised`, the
    position of the decision that approved it.
    """

    type: str
    rule: int | None = None
    where: Sequence[str] = ()
    values: Mapping[str, Json] = EMPTY
    refs: Mapping[str, str] = EMPTY
    advised: int | None = None
    redacted: bool = False

    def project(self) -> Rows:
        return {"filing_rules": (self.seq, self.in_change, self.rule or self.seq)}

    def describe(self, context: Context) -> str:
        if self.redacted:
            return "Made a filing rule that has been erased"
        if self.rule:
            return f"{'Changed' if self.values else 'Removed'} the filing rule {ids.rule_id(self.rule)}"
        if (count := context.how_many(FilingRule)) > 1:
            return f"Added {counted(count, 'filing rule')}"
        given = (one for value in self.values.values() for one in elements(value))
        under = (context.name(one) if ids.is_entity_id(str(one)) else quoted(one) for one in given)
        return f"Added a rule that files a {self.type.replace('_', ' ')} under {' and '.join(under)}"

    def redact(self, redactor: Redactor) -> Payload:
        conditions = filters.parse(self.where)
        texts = [re.split(r"[|*\"']", condition.text) for condition in conditions]
        said = [[one.strip() for text in texts for one in text], dict(self.values), list(self.refs.values())]
        has_speaker = any(one.field == "speaker" and redactor.is_speaker(one.text) for one in conditions)
        if not (has_speaker or redactor.mentions(said) or redactor.spells(said[0])):
            return self.payload
        # As a removal, so that no earlier version comes back into force.
        return {"type": self.type, "redacted": True} | ({"rule": self.rule} if self.rule else {})
