"""Takes back one decision, also out of several that were made as one change."""

from typing import NoReturn

from neotoma_core.errors import NeotomaError
from neotoma_core.model import ids
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.schema.rebasing import rebased
from neotoma_core.model.values.text import quoted
from neotoma_core.results import Decision, Receipt
from neotoma_core.review.decisions import named
from neotoma_core.review.kinds.base import Verdicts
from neotoma_core.store import Session, Writer, catalog, decision_queries, held, schemas, undo


def undo_one(session: Session, text: str) -> Receipt:
    """Undo the standing decision that an id, a field or a type names, and leave those that were made with it."""
    session.author.must_own("undo a decision")
    with session.db.transaction(write=True):
        with session.reading() as reader:
            history = decision_queries.decisions(reader)
        one = named([one for one in history if one.standing and one.verdict != "reopened"], text, "decided")
        others = [other for other in history if other.change_id == one.change_id and other is not one]
        if not others:
            return session.write("undo", lambda writer: undo.undo(writer, one.change_id))
        return session.write("reopen", lambda writer: _take_out(writer, one, others))


def _take_out(writer: Writer, one: Decision, others: list[Decision]) -> None:
    """Reopen a card, and log the schema without what its approval brought. The shared change stands."""
    is_approved = one.verdict == "approved"
    schema = _without(writer, one, others) if is_approved and one.kind != "write" else None
    Verdicts(writer, "reopened", "").log(one)
    if is_approved and one.kind == "write" and (made := held.made_in(writer.db, one)):
        undo.undo(writer, made)
    if schema:
        schemas.apply(writer, [(schema, f"Undid: {one.title}")])


def _without(writer: Writer, one: Decision, others: list[Decision]) -> Schema:
    """Return today's schema with a card's field as it was before the approval."""
    lens, change = writer.catalog.lens(one.entity_type), ids.number_of(one.change_id, "chg")
    edit = next((edit for edit in catalog.edits(writer.db, lens.type) if edit.change == change), None)
    if not (one.kind in ("field", "alias", "retype") and one.field and edit and edit.before):
        _refuse(one)
    made = Lens(lens.type, edit.after)
    field, old = made.field(one.field), Lens(lens.type, edit.before).field(one.field)
    rivals = (made.field(other.field or "") for other in others if other.entity_type == one.entity_type)
    # A ref may have started entities, which no version of the schema takes away.
    if not field or field in rivals or (old and old.name != field.name) or field.type == "ref":
        _refuse(one)
    fields = {
        name: edit.before.fields[name] if name == field.name else definition
        for name, definition in edit.after.fields.items()
        if name != field.name or name in edit.before.fields
    }
    schema = rebased(edit.after, edit.after.model_copy(update={"fields": fields}), lens.schema)
    if not schema:
        cause = f"{quoted(one.title)} cannot be undone, because a later version of {lens.type} builds on it."
        raise NeotomaError(f"{cause} Undo that first.", code="field_changed_since", entity_type=lens.type)
    return schema


def _refuse(one: Decision) -> NoReturn:
    cause = f"{quoted(one.title)} cannot be parted from the suggestions that were approved with it."
    raise NeotomaError(f"{cause} Undo all of {one.change_id}.", code="decided_together", change_id=one.change_id)
