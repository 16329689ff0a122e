"""The owner's own change to a schema: its form, its preview and its reason."""

from collections.abc import Callable

import streamlit as st

from neotoma_core import Memory, NeotomaError
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.values.text import quoted
from neotoma_core.results import Plan, Preview, Receipt, SchemaVersion
from neotoma_core.ui import actions, address, jobs
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.schemas import form
from neotoma_core.ui.schemas.preview import preview


def draw_change(memory: Memory, current: SchemaVersion, verb: str, display: Display) -> None:
    """Draw the change to a type that the address names."""
    if verb not in _PLANNERS:
        raise NeotomaError(f"{quoted(verb)} is not one of: create, {', '.join(_PLANNERS)}.")
    _draw_panel(memory, current.version, lambda: _PLANNERS[verb](memory, current), display)


def draw_creation(memory: Memory, display: Display) -> None:
    """Draw the form for a new type."""

    def plan() -> Plan | None:
        first, second = st.columns(2)
        name = first.text_input("Name", placeholder="recipe", key="new-type")
        naming = second.text_input("The field that names each one", "name")
        description = form.draw_description(f"new-type-{_turn()}", "")
        return memory.schemas.plan_create(name, description, naming) if name.strip() else None

    _draw_panel(memory, None, plan, display)


def draw_last_change(memory: Memory) -> None:
    """Draw the change that was just applied, with a button that takes it back."""
    applied = _applied(memory)
    if applied and actions.draw_undo(memory, applied[-1].change_id, applied[-1].summary):
        applied.clear()
        if address.get("type") not in [one.name for one in memory.schemas.list().items]:
            address.change(type=None)
        st.rerun()


def _turn() -> int:
    """Return how many forms were applied or cancelled, so that the next one starts afresh."""
    return int(st.session_state.get("schema-turn", 0))


def _applied(memory: Memory) -> list[Receipt]:
    receipts: list[Receipt] = st.session_state.setdefault(f"applied-to-{memory.path}", [])
    return receipts


def _draw_panel(memory: Memory, version: int | None, draw_form: Callable[[], Plan | None], display: Display) -> None:
    plan, applied, is_named = None, _applied(memory), True
    with st.container(border=True, key="card"):
        with st.container(), actions.attempt():
            planned = draw_form()
            is_named = planned is not None
            if planned and (effect := jobs.preview(memory, _preview, planned)).diff:
                draw(preview(effect, planned.definition.fields, display))
                plan = planned
            elif planned:
                draw(tag("p.muted", "This is the schema as it stands, so there is nothing to apply yet."))
        with st.container(horizontal=True, vertical_alignment="center", key="verdict"):
            # Never disabled: a box reports what was typed only as the click takes the focus from it.
            pressed = st.button("Apply", type="primary", key=f"apply-{version}")
            cancelled = st.button("Cancel")
            reason = form.draw_reason(actions.stamp(address.here()))
        with actions.attempt():
            if plan and pressed:
                title = f"Changing the schema of {plan.definition.name}"
                applied.append(jobs.write(memory, title, lambda own: own.schemas.apply(plan, reason)))
                address.change(type=plan.definition.name)
            if pressed and not is_named:
                lacking = "Choose what to fold it into" if "fold" in (address.get("do") or "") else "Give it a name"
                raise NeotomaError(f"Nothing was applied. {lacking} first.")
            if (plan and pressed) or cancelled:
                st.session_state["schema-turn"] = _turn() + 1
                address.change(do=None, field=None, version=None)
                st.rerun()


def _preview(memory: Memory, plan: Plan) -> Preview:
    return memory.schemas.preview(plan)


def _draw_field(memory: Memory, current: SchemaVersion, start: form.Values) -> form.Values:
    types = [one.name for one in memory.schemas.list().items]
    return form.draw_field(actions.stamp(current.type, start, _turn()), start, types)


def _add(memory: Memory, current: SchemaVersion) -> Plan | None:
    draw(tag("h3", "Add a field"))
    values = _draw_field(memory, current, form.values_of("", Field()))
    name = values.pop("name").strip()
    return memory.schemas.plan_add(current.type, name, **values) if name else None


def _change(memory: Memory, current: SchemaVersion) -> Plan:
    name = _field(current)
    draw(tag("h3", "Change ", text(name)), tag("p.muted", "A renamed field goes on answering to its old name."))
    start = form.values_of(name, current.definition.fields[name])
    return memory.schemas.plan_change(current.type, name, **form.differing(_draw_field(memory, current, start), start))


def _retire(memory: Memory, current: SchemaVersion) -> Plan:
    name = _field(current)
    draw(tag("h3", "Retire ", text(name)), tag("p.muted", "Its values stay, preserved and searchable."))
    return memory.schemas.plan_retire(current.type, name)


def _fold(memory: Memory, current: SchemaVersion) -> Plan | None:
    name = _field(current)
    draw(tag("h3", "Fold ", text(name)), tag("p.muted", "It becomes another name for the field that you choose."))
    others = [other for other in current.definition.fields if other != name]
    onto = st.selectbox("Into the field", others, index=None, key=actions.stamp("fold", current.type, name, _turn()))
    return memory.schemas.plan_fold(current.type, name, onto) if onto else None


def _fold_type(memory: Memory, current: SchemaVersion) -> Plan | None:
    about = "It becomes another name for the type that you choose. Entities that prove to be the same are merged."
    draw(tag("h3", "Fold ", text(current.type)), tag("p.muted", about))
    others = [one.name for one in memory.schemas.list().items if one.version and one.name != current.type]
    onto = st.selectbox("Into the type", others, index=None, key=actions.stamp("fold", current.type, _turn()))
    return memory.schemas.plan_fold_type(current.type, onto) if onto else None


def _rollback(memory: Memory, current: SchemaVersion) -> Plan:
    given = address.get("version") or ""
    if not (given.isdecimal() and len(given) < 10):
        raise NeotomaError(f"{quoted(given)} is not the number of a version. Choose one under Versions.")
    draw(tag("h3", f"Roll back to version {given}"), tag("p.muted", "It becomes a new version. The history stays."))
    return memory.schemas.plan_rollback(current.type, int(given))


def _field(current: SchemaVersion) -> str:
    if (name := address.get("field") or "") not in current.definition.fields:
        raise NeotomaError(f"{current.type} has no field {quoted(name)}. Choose one under Fields.")
    return name


_PLANNERS: dict[str, Callable[[Memory, SchemaVersion], Plan | None]] = {
    "add": _add,
    "change": _change,
    "retire": _retire,
    "fold": _fold,
    "fold-type": _fold_type,
    "rollback": _rollback,
}
