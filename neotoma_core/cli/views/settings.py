"""The settings in force, and the models to choose from."""

from __future__ import annotations

from typing import TYPE_CHECKING

from neotoma_core.cli import terminal
from neotoma_core.wording import Wording, verbatim

if TYPE_CHECKING:
    from neotoma_core.results import ServedModels, Settings


def in_force(settings: Settings, wording: Wording) -> None:
    """Print each setting, with what decides it."""
    origins = dict.fromkeys(settings.model_dump(exclude_defaults=True), "saved") | wording.memory.settings.overridden()
    values = settings.model_dump() | {"excluded_folders": list(settings.excluded_folders) or None}
    rows = [(name, verbatim(value), origins.get(name, "default")) for name, value in values.items()]
    terminal.table(("setting", "value", "from"), rows)


def models(served: ServedModels, wording: Wording) -> None:
    """Print a server's models, and how to choose one."""
    if not served.items:
        terminal.line(f"{served.url} offers no model yet. Download or load one there.")
        return
    rows = [(one.name, "on this computer" if one.is_local else "elsewhere") for one in served.items]
    terminal.table(("model", "runs"), rows)
    terminal.note(f"Choose one with `neotoma settings set llm_url={served.url} llm_model=NAME`.")
