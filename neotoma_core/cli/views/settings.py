"""The settings in force."""

from __future__ import annotations

from typing import TYPE_CHECKING

from neotoma_core.cli import terminal
from neotoma_core.wording import Wording, verbatim

if TYPE_CHECKING:
    from neotoma_core.results import Settings


def in_force(settings: Settings, wording: Wording) -> None:
    """Print each setting, with what decides it."""
    origins = dict.fromkeys(settings.model_dump(exclude_defaults=True), "saved") | wording.memory.settings.overridden()
    rows = [(name, verbatim(value), origins.get(name, "default")) for name, value in settings.model_dump().items()]
    terminal.table(("setting", "value", "from"), rows)
