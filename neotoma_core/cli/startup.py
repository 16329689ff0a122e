"""Loads the store's libraries quickly, and only for a command that opens a store."""

import gc
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory


def load_memory() -> "type[Memory]":
    """Import `Memory` without pandas and numpy, which can still be imported afterwards."""
    # sqlite-utils imports both wherever they are installed, which would double the time of a command.
    hidden = [name for name in ("pandas", "numpy") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    # Modules make many objects and no garbage, so collecting while they load is a tenth of a command's time wasted.
    gc.disable()
    try:
        from neotoma_core.api.memory import Memory
    finally:
        gc.freeze()
        gc.enable()
        for name in hidden:
            del sys.modules[name]
    return Memory
