"""Writes schema versions."""

from collections.abc import Callable, Iterable
from functools import partial

from neotoma_core.errors import NeotomaError
from neotoma_core.model.entries.review import SchemaChange
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.schema.lens import Catalog, Lens, LensField
from neotoma_core.store.log import catalog
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.write import edits
from neotoma_core.store.write.recorder import Recorder
from neotoma_core.store.write.writer import Writer


def check_names(schemas: Catalog, schema: Schema, folded: str | None = None) -> None:
    """Refuse a schema that claims the name or alias of another type than the one that is `folded` into it."""
    for name in (schema.name, *schema.aliases):
        other = schemas.lens(name).schema
        if other and other.name not in (schema.name, folded):
            raise NeotomaError(f"{name} already stands for the type {other.name}. Choose another name.")


def refs_to_resolve(before: Schema | None, lens: Lens) -> list[LensField]:
    """Return the ref fields that a new version may give texts which have not been resolved yet."""
    if not (before and lens.schema and before.aliases == lens.schema.aliases):
        return lens.refs
    return [field for field in lens.refs if before.fields.get(field.name) != field.definition]


def resolver(writer: Writer) -> Callable[..., str | None]:
    """Return what gives the target of a `field`'s `text`, first said `at` some time. It resolves each text once."""
    recorder, targets = Recorder(writer), dict[tuple[LensField, str], str | None]()

    def resolve(field: LensField, text: str, at: int) -> str | None:
        if (field, text) not in targets:
            targets[field, text] = recorder.resolve_ref(text, field, at, {})
        return targets[field, text]

    return resolve


def apply(writer: Writer, schemas: Iterable[tuple[Schema, str]], folded: str | None = None) -> None:
    """Log new versions with their reasons, and read the store through them. A field that became a ref is resolved."""
    writer.author.must_own("change a schema")
    old, changed = writer.catalog, dict[str, Schema]()
    for schema, reason in schemas:
        check_names(Catalog({**old.schemas, **changed}.values()), schema, folded)
        base = catalog.in_force(writer.db, schema.name)
        writer.add(SchemaChange(schema=schema.as_data(), base=base, reason=reason))
        changed[schema.name] = schema
    writer.adopt_schemas()
    resolve = resolver(writer)
    for name in changed:
        for field in refs_to_resolve(old.schemas.get(name), writer.catalog.lens(name)):
            slots = [writer.entities.slots.find(name, role, field.name) for role in (Role.PRESERVED, Role.ANSWERED)]
            numbers = writer.db.column("select distinct entity from vals where slot in (?, ?) order by 1", slots)
            edits.bind(writer, numbers, writer.catalog.lens(name), field, partial(resolve, field))
