"""The kinds of log entry. Every module here is loaded, so a new kind needs only its class."""

import pkgutil
from importlib import import_module

from neotoma_core.model.entries.kind import KINDS, Kind, read

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
