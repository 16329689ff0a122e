"""Makes each day's backup in the background, for as long as a store is served."""

import logging
import threading
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from neotoma_core.api.background import in_background
from neotoma_core.api.memory import Memory
from neotoma_core.errors import NeotomaError
from neotoma_core.store import backup_schedule

_TICK_SECONDS = 60

_log = logging.getLogger(__name__)


def backing_up(store: Path) -> AbstractContextManager[None]:
    """Back a store up whenever that is due during a block, and at its end, as a first session starts empty."""
    return in_background("backups", partial(_keep_up, store), wait=None)


def _keep_up(store: Path, stop: threading.Event) -> None:
    zone: ZoneInfo | None = None
    reported, is_last = "", False
    while True:
        try:
            # The first time, the backup itself is looked for. After that, a store with none due is not opened.
            if store.exists() and (zone is None or backup_schedule.is_due(store, zone)):
                with Memory(store) as memory:
                    zone = memory.timezone
                    memory.daily_backup()
        except Exception as error:  # Nothing else would start this thread again.
            if str(error) != reported:
                _log.warning("Daily backup: %s", error, exc_info=not isinstance(error, NeotomaError))
            reported = str(error)
        if is_last:
            return
        is_last = stop.wait(_TICK_SECONDS)
