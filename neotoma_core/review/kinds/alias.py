"""Another name for an existing field or type. The rules for those two find it, in the same look at the values."""

from neotoma_core.errors import NeotomaError
from neotoma_core.model.requests import Edits, Proposal
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.schema.lens import Catalog
from neotoma_core.results import Suggestion
from neotoma_core.review.kinds.field import NewField
from neotoma_core.review.kinds.schema_change import SchemaChange
from neotoma_core.review.kinds.type import NewType
from neotoma_core.store import Reader


class Alias(SchemaChange):
    def subject(self, reader: Reader, proposal: Proposal) -> Suggestion:
        if proposal.onto is None and proposal.entity_type is not None:
            raise NeotomaError("The alias does not say what it stands for. Give an existing field or type in onto.")
        return (NewField() if proposal.field else NewType()).subject(reader, proposal)

    def changed(self, catalog: Catalog, card: Suggestion, edits: Edits, onto: str | None) -> Schema:
        return (NewField() if card.field else NewType()).changed(catalog, card, edits, onto)
