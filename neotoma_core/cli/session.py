"""Opens the store for a command, and prints the command's result as JSON or as text."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

import typer

from neotoma_core.cli import terminal
from neotoma_core.cli.options import shared
from neotoma_core.wording import Wording

if TYPE_CHECKING:
    from pydantic import BaseModel

    from neotoma_core.api.memory import Memory

Result = TypeVar("Result", bound="BaseModel")


def load_memory(*, may_make_tables: bool = True) -> type[Memory]:
    """Import `Memory` and what makes its tables, without pandas and numpy, which can still be imported afterwards."""
    # sqlite-utils imports both wherever they are installed, which would double the time of a command.
    hidden = [name for name in ("pandas", "numpy") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    # Modules make many objects and no garbage, so collecting while they load is a tenth of a command's time wasted.
    gc.disable()
    try:
        from neotoma_core.api.memory import Memory

        if may_make_tables:
            import sqlite_utils  # noqa: F401
    finally:
        gc.freeze()
        gc.enable()
        for name in hidden:
            del sys.modules[name]
    return Memory


@contextmanager
def opened(ctx: typer.Context) -> Iterator[Memory]:
    """Open the store that the shared options name, as their actor."""
    options = shared(ctx)
    load_memory(may_make_tables=False)
    from neotoma_core.api.backups import synced_warning
    from neotoma_core.config import store_path

    is_new = not os.path.exists(store_path(options.db))  # noqa: PTH110 - Path.exists raises for some paths
    with load_memory(may_make_tables=is_new)(options.db, options.actor) as memory:
        yield memory
        for notice in filter(None, (memory.agents.notice(), synced_warning(memory.path))):
            terminal.note(f"Warning: {notice}")
    # Otherwise a misspelt path would look like a store that has lost everything.
    if is_new and not options.json:
        terminal.note(f"Started a new store at {memory.path}")


def print_json(result: BaseModel) -> None:
    """Print a result as JSON."""
    terminal.json(result.model_dump_json(indent=2 if terminal.is_screen() else None))


def answer(ctx: typer.Context, ask: Callable[[Memory], Result], view: Callable[[Result, Wording], None]) -> Result:
    """Put a request to the store, and print its result."""
    with opened(ctx) as memory:
        result = ask(memory)
        if shared(ctx).json:
            print_json(result)
        else:
            view(result, Wording(memory))
    return result
