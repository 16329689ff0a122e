"""Matches headers to fields where no name or alias fits, and applies the `columns` option."""

import re
from collections.abc import Sequence

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.reading import Options
from neotoma_core.importers.tables.words import role_of, word, words
from neotoma_core.model.schema.definition import RESERVED_KEYS
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.text import label, nearest, quoted, slug

SIDES = ("money_out", "money_in")
"""What a statement's column can be mapped to if its amounts do not carry their direction as a sign."""

# An assistant's phone and a fax are left out: neither reaches the person.
_QUALIFIERS = words("""home, business, work, office, mobile, cell, car, main, primary, secondary, other, personal,
    private, alternate, alternative, additional, second, third, privat, geschäftlich, dienstlich, weiteres, primäre,
    sekundäre, domicile, bureau, autre, principal, principale, secondaire, professionnel, personnel, particular,
    trabajo, casa, otro, secundaria, de, del, pro, perso, port, priv, gesch, geschäftl, dienstl, optional""")
_FILLERS = words("value, address, addr, adresse, adr, number, no, nr, num, n, nummer, numéro, número, dirección")
_LISTS = dict.fromkeys(
    words("mail, courriel, messagerie, électronique, correo, correo electrónico, correo-e, mél"), "email"
)
_LISTS |= dict.fromkeys(
    words("""telefon, telefonnummer, handy, mobil, mobiltelefon, téléphone, tél, portable, téléphone portable,
        teléfono, móvil, teléfono móvil, celular, mobil-tel.-nr., handynummer, mobilnummer, cell, cellphone, mobile,
        landline, festnetz, rufnummer, tél fixe, fixe, gsm, teléfono fijo, fijo, tfno, tlf, tlfno, telf, ph, mob,
        cel, mobilfunk, phone, telephone"""),
    "phone",
)


def reserved_key(header: str) -> str | None:
    """Return the reserved key that a header spells; a register's `Entity Type` (LLC, Ltd) is an ordinary column."""
    return header.lower() if header.lower() in RESERVED_KEYS else None


def distinct_keys(headers: Sequence[str]) -> list[str]:
    """Return a key for each header, with `column 4` for a blank one and `Notes (2)` for a repeat."""
    names = [reserved_key(header) or header for header in headers]
    given, used, keys = set(names), set[str](), []
    repeats: dict[str, int] = {}
    for position, name in enumerate(names, 1):
        key = base = name or f"column {position}"
        while key in used or (key != name and key in given):
            repeats[base] = repeats.get(base, 1) + 1
            key = f"{base} ({repeats[base]})"
        used.add(key)
        keys.append(key)
    return keys


def listed_field(header: str, lens: Lens) -> LensField | None:
    """Return the list field of which a column such as `E-mail 2 Address` or `Home Phone` holds a part."""
    parts = [part for part in re.sub(r"\d+", "_", slug(header)).split("_") if part]
    while len(parts) > 1 and word(parts[-1]) in _FILLERS:
        parts.pop()
    if (field := lens.field(" ".join(parts))) and field.list:
        return field
    core = " ".join(part for part in parts if word(part) not in _QUALIFIERS + _FILLERS)
    # `Cell` only qualifies a phone unless it stands alone, and `Telefon (Festnetz)` says the same twice.
    each = {_LISTS.get(word(part), "") for part in core.split() or parts[-1:]}
    field = lens.field(core) or lens.fields.get(_LISTS.get(word(core), each.pop() if len(each) == 1 else ""))
    return field if field and field.list and field.type in ("email", "phone", "url") else None


def name_parts(headers: Sequence[str], lens: Lens) -> list[str]:
    """Return the columns of a contact's first, middle and last name, in that order."""
    roles = {role[0]: header for header in reversed(headers) if (role := role_of(header, lens.type))}
    if "first" in roles and "last" not in roles and word(roles.get("name", "")) == "name":
        # In German, `Name` beside `Vorname` is the last name.
        roles |= {"last": roles["name"]} if word(roles["first"]) == "vorname" else {}
    return [roles[part] for part in ("first", "middle", "last", "second_last") if part in roles]


def is_telling(header: str, lens: Lens) -> bool:
    """Tell whether a header matches a field, or the name, of a type."""
    if not lens.schema:
        return label(header) in ("name", "title", "externalid")
    return bool(lens.field(header) or role_of(header, lens.type) or listed_field(header, lens))


def _spelt(header: str, keys: Sequence[str]) -> str | None:
    return header if header in keys else next((key for key in keys if label(key) == label(header)), None)


def check_headers(keys: Sequence[str], name: str, options: Options) -> None:
    """Refuse a mapping that names a column which the file lacks."""
    for header in options.columns:
        if not _spelt(header, keys):
            by_slug = {slug(key): key for key in keys}
            near = nearest(header, by_slug)
            listed = ", ".join(map(quoted, keys[:20]))
            hint = f"Did you mean {quoted(by_slug[near])}?" if near else f"Its columns are: {listed}."
            raise NeotomaError(f"{name} has no column {quoted(header)}. {hint}")


def chosen_fields(keys: Sequence[str], lens: Lens, options: Options) -> dict[str, str | None]:
    """Return the field that the owner chose for a column, or None if it is to be preserved."""
    special = ("observed_at", *(SIDES if lens.type == "transaction" else ()))
    if not lens.schema and list(options.columns.values()).count("name") == 1:
        special += ("name",)  # Such a type has no fields yet, but its records go by this key.
    return {
        key: field if field is None or field in special or field == key in RESERVED_KEYS else lens.require(field).name
        for header, field in options.columns.items()
        if (key := _spelt(header, keys))
    }


def preserved_key(key: str, lens: Lens) -> str:
    """Return a key under which a column's values feed no field."""
    return f"{key} (preserved)" if lens.field(key) or key in RESERVED_KEYS else key
