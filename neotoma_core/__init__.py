"""Neotoma: a local memory that a person and their AI agents share."""

from importlib import import_module
from typing import TYPE_CHECKING

from neotoma_core.errors import Busy as Busy
from neotoma_core.errors import NeedsChoice as NeedsChoice
from neotoma_core.errors import NeotomaError as NeotomaError
from neotoma_core.errors import NotFound as NotFound

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory as Memory
    from neotoma_core.results import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that `neotoma --help` does not wait for pydantic and the store's libraries.
        if name == "Memory":
            return import_module("neotoma_core.api.memory").Memory
        if name == "__all__" or name[:1].isupper():
            results = import_module("neotoma_core.results")
            models = {one: model for one, model in vars(results).items() if isinstance(model, type)}
            if name == "__all__":
                return ["Busy", "Memory", "NeedsChoice", "NeotomaError", "NotFound", *models]
            if name in models:
                return models[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __getattr__("__all__")
