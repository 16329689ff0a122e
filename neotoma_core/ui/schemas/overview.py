"""A type's current schema, and its earlier versions."""

import json

import streamlit as st

from neotoma_core import Memory, wording
from neotoma_core.model.schema.definition import Field, Schema
from neotoma_core.results import SchemaVersion
from neotoma_core.ui import address
from neotoma_core.ui.display import Display, actor
from neotoma_core.ui.markup import Content, Html, joined, tag, text
from neotoma_core.ui.schemas.preview import diff
from neotoma_core.ui.widgets import heading, table


def draw_downloads(memory: Memory, schema: Schema) -> None:
    """Draw the buttons that save a schema as its file and as JSON Schema."""
    standard = json.dumps(memory.schemas.json_schema(schema.name), indent=2, ensure_ascii=False)
    with st.container(horizontal=True, horizontal_alignment="right"):
        for label, data, ending in (
            ("Schema file", schema.as_toml(), "toml"),
            ("JSON Schema", standard, "schema.json"),
        ):
            st.download_button(label, data, f"{schema.name}.{ending}", on_click="ignore", icon=":material/download:")


def fields(schema: Schema) -> Content:
    """Return a type's fields, each with links that change it."""

    def row(name: str, field: Field) -> list[Content]:
        links = (
            tag("a", verb, href=_doing(schema.name, verb.lower(), field=name), aria_label=f"{verb} {name}")
            for verb in ("Change", "Fold", "Retire")
        )
        also = tag("div.small.muted", "Also read from ", _names(field.aliases)) if field.aliases else None
        within = tag("div.small.muted", _names(field.choices or field.targets))
        return [
            tag("strong", text(name)),
            (wording.kind_of(field), within),
            tag("span.muted", wording.POLICIES[field.merge]),
            (text(field.description), also),
            tag("span.small.links", links),
        ]

    add = tag("a.button", "Add a field", href=_doing(schema.name, "add"))
    rows = (row(*pair) for pair in schema.fields.items())
    return heading("Fields", add), tag("div.fields", table(["Name", "Type", "Policy", "Meaning", ""], rows, [4]))


def identity(schema: Schema, *, is_built_in: bool) -> Content:
    """Return how a type's entities are named, and how a record finds its entity."""
    rules, again = schema.identity, schema.identity.recurrence
    by_name = [schema.name_field] if rules.by_name and schema.name_field else []
    rows: dict[str, Content] = {
        "Named by": _names([schema.name_field]) if schema.name_field else None,
        "Matched by, in order": _names(["external_id", *rules.keys, *by_name]),
        "Told apart by": _names(rules.distinguishing) if rules.distinguishing else None,
        "Starts anew with": ("another ", text(again.field), ", once it is ", _names(again.closed)) if again else None,
        "Also written as": _names(schema.aliases) if schema.aliases else None,
    }
    shown = ((tag("span.muted", what), how) for what, how in rows.items() if how)
    fold = None if is_built_in else tag("a.button", "Fold into another type", href=_doing(schema.name, "fold-type"))
    return heading("Identity", fold), tag("div.pairs", table([], shown))


def versions(memory: Memory, current: SchemaVersion, display: Display) -> Content:
    """Return every version, the latest first, with its differences, who decided and why."""

    def step(one: SchemaVersion) -> Html:
        is_current = one.version == current.version
        back = tag("a.small", "Roll back to this", href=_doing(one.type, "rollback", version=one.version))
        mark = tag("span.pill", "current") if is_current else tag("span.mark", "undone") if one.undone else None
        who = ("By ", actor(one.actor), f" on {display.moment(one.recorded_at)} · ")
        return tag(
            "li",
            tag("div.links", tag("strong", f"Version {one.version}"), " ", mark, " ", None if is_current else back),
            tag("div.small.muted", None if one.built_in else who, text(one.reason)),
            diff(one.diff),
        )

    return heading("Versions"), tag(
        "ol.chain.versions", map(step, reversed(memory.schemas.versions(current.type).items))
    )


def _doing(entity_type: str, verb: str, **what: address.Value) -> str:
    return address.to("schemas", type=entity_type, do=verb, **what)


def _names(names: list[str]) -> Html:
    return joined(", ", map(text, names))
