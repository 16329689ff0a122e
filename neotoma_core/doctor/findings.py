"""What the checks find."""

import shlex
import subprocess
import sys
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from neotoma_core import config
from neotoma_core.results import Result

Level: TypeAlias = Literal["ok", "note", "warning", "problem"]


class Finding(Result):
    """One thing that was checked. With a `problem` something does not work; with a `warning` it may come to harm."""

    area: str
    level: Level
    code: str
    cause: str
    fix: str = ""


class Checkup(Result):
    """All the findings. It is `ok` if none is a problem."""

    ok: bool
    store: str
    findings: list[Finding]


class Said(NamedTuple):
    """A finding within an area."""

    level: Level
    code: str
    cause: str
    fix: str = ""


def command_on(store: Path, *words: object) -> str:
    """Return one of our commands on a store, as it can be pasted into a shell."""
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    where = () if store == config.store_path() else ("--db", store)
    return f"`{join(map(str, ('neotoma', *words, *where)))}`"
