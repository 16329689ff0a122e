"""Makes each write once, and then shows its receipt with an Undo."""

from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st

from neotoma_core import Memory
from neotoma_core.results import Entity, Receipt
from neotoma_core.ui import address
from neotoma_core.ui.actions import attempt, stamp
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import Content, Html, draw, joined, tag
from neotoma_core.ui.widgets import notice, remarks


@dataclass
class _Last:
    """The last write. It is a plain object, since Streamlit may interrupt a run at any access to session state."""

    round: int = 0
    about: set[str] = field(default_factory=set)
    changes: list[str] = field(default_factory=list)
    words: Html | None = None


class Desk:
    """The writes that the page makes to one entity."""

    def __init__(self, memory: Memory, entity: Entity) -> None:
        self.memory, self.entity = memory, entity
        self._last: _Last = st.session_state.setdefault(f"entity-receipt-{memory.path}", _Last())

    def key(self, *shown: object) -> str:
        """Return a widget's key, which no longer exists after a write, so that a second click reaches nothing."""
        return "entity-" + stamp(self.entity.id, self._last.round, *shown)

    def write(self, words: "Content | Callable[[], Content]", *writes: Callable[[], Receipt]) -> None:
        """Make some writes, which one Undo takes back, and close the panel. A refusal leaves it open, as typed.

        `words` is the receipt, or a function that words it once the writes are made.
        """
        last, done = self._last, list[Receipt]()
        with attempt():
            for write in writes:
                done.append(write())
                self._note("Saved a part of your changes.", done)
            last.round += 1
            self._note(words() if callable(words) else words, done)
            # The address may hold a name, which the write may have changed.
            address.change(id=self.entity.id, do=None, observation=None, said=None, observations=None)
            st.rerun()

    def _note(self, words: Content, done: list[Receipt]) -> None:
        last, outcomes = self._last, [one for receipt in done for one in receipt.entities]
        created = [remarks.created(one) for one in outcomes if one.created]
        last.words = joined(" ", [words, *created, *remarks.not_taken(outcomes, Display(self.memory))])
        last.changes = [receipt.change_id for receipt in done]
        last.about = {self.entity.id, *(one.id for one in outcomes)}

    def draw_receipt(self) -> None:
        """Draw what the last write to this entity did."""
        last = self._last
        is_spent = not last.changes and address.get("do")
        if self.entity.id not in last.about or not last.words or is_spent:
            last.words = None
            return
        with st.container(horizontal=True, vertical_alignment="center", key="receipt"):
            draw(notice(last.words, tone="good"))
            pressed = last.changes and st.button("Undo", key=f"undo-{last.changes[-1]}")
        if pressed:
            with attempt():
                self.memory.undo(last.changes)
                last.changes, last.words = [], tag("span", "Undone: ", tag("del", last.words))
                last.round += 1
                st.rerun()
