"""What the owner can say about a file: its type, its conventions and where its columns go."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from neotoma_core import Memory, NeotomaError, wording
from neotoma_core.results import ImportReport, Notice
from neotoma_core.ui.actions import stamp
from neotoma_core.ui.display import Display
from neotoma_core.ui.widgets.inputs import example

# By the argument that a refusal asks for: the question, and its answers.
_QUESTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "day_first": ("How does the file write dates?", {"Day first": True, "Month first": False}),
    "decimal_mark": ("How does the file write numbers?", {"1,234.56": ".", "1.234,56": ","}),
}
_CONVENTIONS = {"dates": "day_first", "day_first": "day_first", "numbers": "decimal_mark"}
_NEW_TYPE = "a new type…"
_SIGNS = {"Money out": "money_out", "Money in": "amount"}


@dataclass
class Chosen:
    """The questions that a file has raised, and the columns that the owner has moved."""

    asked: set[str] = field(default_factory=set)
    columns: dict[str, str | None] = field(default_factory=dict)
    unsigned: str = ""
    """The column of amounts whose direction is in question."""

    def add_questions(self, found: ImportReport | NeotomaError) -> bool:
        """Note the questions in a refusal or in a report's warnings, and tell whether any is new."""
        before = (len(self.asked), self.unsigned)
        for one in found.notices if isinstance(found, ImportReport) else [found]:
            self.asked |= _QUESTIONS.keys() & {one.details.get("argument")}
            if one.code == "amount_sign":
                self.unsigned = one.details["column"]
        for kept in found.remembered if isinstance(found, ImportReport) else ():
            self.asked |= _QUESTIONS.keys() & kept.options.keys()
        if isinstance(found, ImportReport) and found.repeated:  # An earlier answer can be changed.
            self.asked |= {question for part, question in _CONVENTIONS.items() if part in found.choices}
        return before != (len(self.asked), self.unsigned)


def draw_options(memory: Memory, chosen: Chosen, key: str, *, with_time: bool = True) -> dict[str, Any]:
    """Draw the choices, and return them as arguments of `import_file`."""
    types, clear = [*(one.name for one in memory.schemas.list().items), _NEW_TYPE], chosen.columns.clear
    hint = "Found from the file; or choose a type"
    kind, more = st.columns(2, vertical_alignment="top")
    entity_type = kind.selectbox(
        "What does it hold?", types, None, placeholder=hint, filter_mode=None, key=f"type-{key}", on_change=clear
    )
    with st.container():
        if entity_type == _NEW_TYPE:
            entity_type = st.text_input("Its name", placeholder="e.g. recipe", key=f"new-{key}", on_change=clear)
    options: dict[str, Any] = {"entity_type": entity_type or None}
    for name, (question, answers) in _QUESTIONS.items():
        if name in chosen.asked:
            options[name] = answers.get(st.radio(question, list(answers), None, horizontal=True, key=name + key) or "")
    signs = {}
    if chosen.unsigned and (
        answer := st.radio("What is a positive amount?", list(_SIGNS), None, horizontal=True, key=f"sign-{key}")
    ):
        signs[chosen.unsigned] = _SIGNS[answer]
    with more.container(key=f"more-{key}"), st.expander("More about the file"):
        options |= {"as_of": draw_as_of(key)} if with_time else {}
        options["account"] = st.text_input("Account, for a statement", key=f"account-{key}") or None
        options["encoding"] = st.text_input("Encoding", placeholder="cp1252", key=f"encoding-{key}") or None
    return options | {"columns": signs | chosen.columns}


def answers_to(question: Notice) -> dict[str, dict[str, Any]]:
    """Return the answers to a file's question, each by its words and as arguments of `import_file`."""
    argument = question.details["argument"]
    if question.code == "amount_sign":
        return {words: {"columns": {question.details["column"]: name}} for words, name in _SIGNS.items()}
    offered = _QUESTIONS[argument][1] if argument in _QUESTIONS else {one: one for one in question.details["choices"]}
    return {words: {argument: value} for words, value in offered.items()}


def draw_as_of(key: str) -> str | None:
    """Draw the box for the time at which the records were true, and return what it holds."""
    return st.text_input("True as of", placeholder=example("date"), key=f"as-of-{key}").strip() or None


def type_of(found: ImportReport) -> str | None:
    """Return the one type that a file's records have, or were given when it was imported before."""
    types = [found.choices.get("type")] if found.repeated else list(found.types)
    return types[0] if len(types) == 1 else None


def draw_remapping(found: ImportReport, entity_type: str, chosen: Chosen, display: Display, key: str) -> None:
    """Draw the controls that send one column to another field."""
    if not (fields := display.fields(entity_type)):
        return
    left, right = st.columns(2)
    header = left.selectbox("Change a column", list(found.columns), None, placeholder="Choose one", key=f"column-{key}")
    if header is not None:
        sides = ("money_out", "money_in") if entity_type == "transaction" else ()
        targets = list(dict.fromkeys(["", *fields, *sides, "observed_at", found.columns[header] or ""]))
        widget = f"target-{stamp(key, header, found.columns[header])}"
        right.selectbox(
            "Read it as",
            targets,
            targets.index(found.columns[header] or ""),
            format_func=lambda name: wording.label(name) if name else "Keep as given",
            key=widget,
            on_change=lambda: chosen.columns.update({header: st.session_state[widget] or None}),
        )
