"""Neotoma: a local memory that a person and their AI agents share."""

from importlib import import_module
from typing import TYPE_CHECKING

from neotoma_core.errors import Busy, NeedsChoice, NeotomaError, NotFound

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory

__all__ = ["Busy", "Memory", "NeedsChoice", "NeotomaError", "NotFound"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `neotoma --help` does not wait for the store's libraries.
    if name != "Memory":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module("neotoma_core.api.memory").Memory
