"""The owner's own changes to schemas, as `memory.schemas`."""

import io
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TypeAlias, Unpack

from neotoma_core.api.arguments import with_checked_arguments
from neotoma_core.errors import NeotomaError, NotFound
from neotoma_core.model.entries.review import Decision
from neotoma_core.model.ids import suggestion_id
from neotoma_core.model.records import checked_text, type_name
from neotoma_core.model.requests import FieldArguments, FieldEdits, checked
from neotoma_core.model.schema import evolution, folding
from neotoma_core.model.schema.definition import Field, Schema, parse_schema, validated
from neotoma_core.model.schema.json_schema import json_schema
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import Json, label
from neotoma_core.progress import Progress, reporting_to
from neotoma_core.results import Page, Plan, Preview, Receipt, SchemaVersion, TypeSummary
from neotoma_core.store import Outcomes, Reader, Session, Writer, catalog, join_aliased, schemas, value_queries

MAX_FILE_BYTES = 1_000_000

Proposed: TypeAlias = Plan | Schema | Mapping[str, Json] | str | os.PathLike[str]


@with_checked_arguments
class Schemas:
    """The types that the store knows. The `plan_` methods change nothing: preview their plan, then apply it."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def list(self) -> Page[TypeSummary]:
        """List every type that has a schema or an entity."""
        with self._session.reading() as reader:
            counts, known = reader.counts(), reader.catalog.schemas
            items = [
                TypeSummary(
                    name=name,
                    description=known[name].description if name in known else "",
                    count=counts.get(name, 0),
                    version=_current(reader, name, shared=True).version if name in known else None,
                )
                for name in sorted({*known, *counts})
            ]
        return Page[TypeSummary](items=items, total=len(items))

    def show(self, entity_type: str) -> SchemaVersion:
        """Return a type's current schema."""
        with self._session.reading() as reader:
            return _current(reader, reader.lens(entity_type).type)

    def versions(self, entity_type: str) -> Page[SchemaVersion]:
        """List every version of a type's schema, oldest first, each with how it differs from its base."""
        with self._session.reading() as reader:
            items = catalog.versions(reader.db, reader.lens(entity_type).type)
        return Page[SchemaVersion](items=items, total=len(items))

    def json_schema(self, entity_type: str) -> dict[str, Json]:
        """Return a type's current schema as JSON Schema."""
        return json_schema(self.show(entity_type).definition)

    def preserved_fields(self, entity_type: str) -> dict[str, Field]:
        """Return the names that a type's entities preserve, each as `find(preserved=True)` would read it."""
        from neotoma_core.review.drafting.unpromoted import fields_of

        with self._session.reading() as reader:
            return {name: field for name, (field, _) in fields_of(reader, reader.lens(entity_type)).items()}

    def plan_add(self, entity_type: str, field: str, **definition: Unpack[FieldArguments]) -> Plan:
        """Plan a new field. It is text unless `field_type` says otherwise."""
        current = self.show(entity_type)
        name, edits = checked_text(field, "A field's name"), checked(FieldEdits, definition)
        return self._checked(current, evolution.with_field(current.definition, name, Field(), edits, [name]), edits)

    def plan_change(self, entity_type: str, field: str, **edits: Unpack[FieldArguments]) -> Plan:
        """Plan another `name`, `field_type` or other setting for a field."""
        from neotoma_core.review.kinds.schema_change import own_field

        current = self.show(entity_type)
        name, changes = own_field(Lens(current.type, current.definition), field).name, checked(FieldEdits, edits)
        return self._checked(current, evolution.with_changed_field(current.definition, name, changes), changes)

    def _checked(self, current: SchemaVersion, schema: Schema, edits: FieldEdits | None = None) -> Plan:
        from neotoma_core.review.completion import completed
        from neotoma_core.review.kinds.schema_change import check_targets

        with self._session.reading() as reader:
            check_targets(reader.catalog, schema, edits or FieldEdits())
            schema, _ = completed(reader, schema)
        return _plan(current, schema)

    def plan_retire(self, entity_type: str, field: str) -> Plan:
        """Plan to take a field out of a schema. Its values become preserved, and are not suggested again."""
        from neotoma_core.review.kinds.schema_change import own_field

        current = self.show(entity_type)
        name = own_field(Lens(current.type, current.definition), field).name
        plan = _plan(current, evolution.without_field(current.definition, name))
        return plan.model_copy(update={"retired": [name, *current.definition.fields[name].aliases]})

    def plan_fold(self, entity_type: str, field: str, onto: str) -> Plan:
        """Plan to make a field, or a name that entities preserve, an alias of the field `onto`."""
        from neotoma_core.review.evidence import unknown_keys
        from neotoma_core.review.kinds.schema_change import own_field

        current, name = self.show(entity_type), checked_text(field, "A field's name")
        schema, lens = current.definition, Lens(current.type, current.definition)
        kept = own_field(lens, onto).name
        with self._session.reading() as reader:
            held = unknown_keys(value_queries.preserved_names(reader, lens.type), lens).get(label(name))
        if held:
            return self._checked(current, evolution.with_changed_field(schema, kept, FieldEdits(aliases=held)))
        if (name := own_field(lens, name).name) == kept:
            raise NeotomaError(f"Both names mean the field {kept} already. Name two fields.", code="same_field")
        return self._checked(current, folding.with_field_folded(schema, name, kept))

    def plan_fold_type(self, entity_type: str, onto: str) -> Plan:
        """Plan to make a type an alias of the type `onto`, which gains its fields. Entities that are one are merged."""
        current = self.show(onto)
        with self._session.reading() as reader:
            if (lens := reader.lens(entity_type)).type == current.type:
                raise NeotomaError(f"Both names mean the type {lens.type} already. Name two types.", code="same_type")
            if any(version.built_in for version in catalog.versions(reader.db, lens.type)):
                cause = f"{lens.type} is built in, and imports write it. Fold the other type into it instead."
                raise NeotomaError(cause, code="built_in_type", type=lens.type)
        schema = folding.with_type_folded(lens.schema or Schema(name=lens.type), current.definition)
        reason = f"Folded the type {lens.type} into {current.type}"
        return self._checked(current, schema).model_copy(update={"folded": lens.type, "reason": reason})

    def plan_create(self, entity_type: str, description: str = "", name_field: str = "name") -> Plan:
        """Plan a new type whose entities are named, and matched, by one text field."""
        name, naming = type_name(entity_type), evolution.field_name(checked_text(name_field, "name_field"))
        with self._session.reading() as reader:
            if taken := reader.catalog.lens(name).schema:
                cause = f"There is a type {taken.name} already. Choose another name, or add fields to it."
                raise NeotomaError(cause, code="type_exists", type=taken.name)
        data = {"name": name, "description": checked_text(description, "A description"), "name_field": naming}
        schema = validated(data | {"fields": {naming: {}}}, f"The schema of {name}")
        return Plan(definition=schema, base=None, reason=f"Created the type {name}")

    def plan_rollback(self, entity_type: str, version: int) -> Plan:
        """Plan to make an earlier version the next one."""
        current, versions = self.show(entity_type), self.versions(entity_type).items
        if type(version) is not int or not 1 <= version <= len(versions):
            cause = f"{current.type} has no version {version!r}. Its versions are 1 to {len(versions)}."
            raise NotFound(cause, code="no_version")
        reason = f"Rolled back to version {version}"
        return Plan(definition=versions[version - 1].definition, base=current.version, reason=reason)

    def preview(self, schema: Proposed) -> Preview:
        """Show what `apply` would do."""
        from neotoma_core.review.preview import of_schema

        with self._session.reading() as reader:
            plan = _as_plan(reader, schema)
            return of_schema(reader, plan.reason, plan.definition, partial(_make, plan=plan, why=plan.reason))

    def apply(self, schema: Proposed, reason: str = "", *, progress: Progress | None = None) -> Receipt:
        """Make a plan, a schema, or the one in a TOML or JSON file, its type's next version. No value is lost."""
        self._session.author.must_own("change a schema")
        with reporting_to(progress), self._session.db.transaction(write=True), self._session.reading() as reader:
            plan = _as_plan(reader, schema)
            name, why = plan.definition.name, checked_text(reason, "A reason").strip() or plan.reason
            standing = _current(reader, name) if plan.base else None
            if standing and standing.definition.model_dump_json() == plan.definition.model_dump_json():
                return Receipt(change_id=standing.change_id, summary=f"Nothing changed: {name} already has this schema")
            return self._session.write("schema", partial(_make, plan=plan, why=why))


def _make(writer: Writer, plan: Plan, why: str) -> Outcomes:
    before = writer.catalog
    schemas.apply(writer, [(plan.definition, why)], plan.folded)
    _keep_retired(writer, plan)
    return join_aliased(writer, before) if plan.folded else []


def _keep_retired(writer: Writer, plan: Plan) -> None:
    """Reject the suggestions that a retired field's values would raise at once."""
    name = plan.definition.name
    held = set(map(label, value_queries.preserved_names(Reader(writer.db, writer.author.zone), name)))
    for key in plan.retired:
        if key == plan.retired[0] or label(key) in held:
            rejection = Decision(
                suggestion=suggestion_id("field", name, label(key)),
                verdict="rejected",
                reason="The field was retired.",
                kind="field",
                entity_type=name,
                field=key,
                title=f"Add the field {key} to {name}",
            )
            writer.add(rejection)


def _plan(current: SchemaVersion, schema: Schema) -> Plan:
    reason = "; ".join(evolution.diff(current.definition, schema)) or "No change"
    return Plan(definition=schema, base=current.version, reason=reason)


def _as_plan(reader: Reader, given: Proposed) -> Plan:
    """Return what was given as a plan on the current version, or refuse a plan that was made on another."""
    reason = "Applied by the owner"
    if isinstance(given, str | os.PathLike):
        path = Path(given)
        given, reason = _read_file(path), f"Applied {path.name}"
    schema = validated(given.definition if isinstance(given, Plan) else given, "The schema")
    schemas.check_names(reader.catalog, schema, given.folded if isinstance(given, Plan) else None)
    base = _current(reader, schema.name).version if schema.name in reader.catalog.schemas else None
    if not isinstance(given, Plan):
        return Plan(definition=schema, base=base, reason=reason)
    if given.base != base:
        cause = f"The schema of {schema.name} has changed since this was planned. Look at it, and plan again."
        raise NeotomaError(cause, code="stale_plan")
    return given


def _current(reader: Reader, entity_type: str, *, shared: bool = False) -> SchemaVersion:
    standing = [version for version in catalog.versions(reader.db, entity_type, shared=shared) if not version.undone]
    if not standing:
        fix = "Approve its suggestion in the review queue."
        raise NotFound(f"The type {entity_type} has no schema yet.", code="no_schema", fix=fix, type=entity_type)
    return standing[-1]


def _read_file(path: Path) -> Schema:
    from neotoma_core.importers import decoding

    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise NeotomaError(f"{path} cannot be read: {getattr(error, 'strerror', error)}. Check the path.") from None
    if len(data) > MAX_FILE_BYTES:
        raise NeotomaError(f"{path.name} is larger than a schema file may be (1 MB). Check that you meant this file.")
    stream = io.BytesIO(data)
    return parse_schema("".join(decoding.Text(stream, path.name, decoding.detect(stream)).pieces()), path.name)
