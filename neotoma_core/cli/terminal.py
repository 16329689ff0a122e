"""Everything that the command prints goes through here, so that stored text stays text."""

import errno
import os
import re
import shutil
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from io import TextIOWrapper
from json import dumps
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from neotoma_core.errors import NeotomaError

GAP = 2
_NARROWEST = 12
_BROKEN_PIPE = 141

# Controls, and the marks that break a line or turn the rest of it around.
_HIDDEN = r"\x7f-\x9f\u2028-\u202e\u2066-\u2069"
_CONTROL = re.compile(rf"[\x00-\x1f{_HIDDEN}]")
_UNBROKEN = re.compile(r"\S*\b(?:ent|sug|obs|chg)_[0-9a-f]+\S*|^\d{4}-\d\d-\d\d(?: \d\d:\d\d)?$|^-?[\d,.]{1,30}$")


def _encoding(stream: TextIO) -> str:
    return getattr(stream, "encoding", None) or "utf-8"


def visible(text: str, stream: TextIO | None = None) -> str:
    """Return text on one line, with escapes for control characters and for what the console cannot show."""
    text = _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    encoding = _encoding(stream or sys.stdout)
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        return text.replace("…", "...").encode(encoding, "backslashreplace").decode(encoding)
    return text


def _write(text: str) -> None:
    try:
        print(text, flush=True)
    except OSError as error:
        # Python flushes once more as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe as EINVAL.
            raise SystemExit(_BROKEN_PIPE) from None
        raise NeotomaError(f"The command ran, but its answer could not be written: {error.strerror}.") from None


def line(text: str = "") -> None:
    """Print one line of an answer, unwrapped."""
    _write(visible(text))


def prose(text: str) -> None:
    """Print an answer of several lines. A file or a pipe gets it as UTF-8, whatever the console's encoding."""
    if not is_screen() and isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    _write("\n".join("\t".join(map(visible, one.split("\t"))) for one in lines))


def note(text: str) -> None:
    """Print one line on standard error."""
    try:
        print(visible(text, sys.stderr), file=sys.stderr, flush=True)
    except OSError:
        # A note that nobody reads must not make a stored change end as a refusal.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def _document(text: str, escape: Callable[[str], str]) -> None:
    # Such characters stand only inside strings, where an escape means the same.
    unsafe = rf"[{_HIDDEN}]" if _encoding(sys.stdout).lower().startswith("utf") else r"[^\x00-\x7e]"
    _write(re.sub(unsafe, lambda found: escape(found[0]), text))


def json(text: str) -> None:
    """Print JSON that reads back the same from any console."""
    _document(text, lambda character: dumps(character)[1:-1])


def toml(text: str) -> None:
    """Print TOML that reads back the same from any console."""
    _document(text.removesuffix("\n"), lambda character: f"\\U{ord(character):08x}")


def is_screen() -> bool:
    """Tell whether the answer goes to a terminal."""
    return sys.stdout is not None and sys.stdout.isatty()


def can_ask() -> bool:
    """Tell whether a person could see a question on standard error, and type an answer."""
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stderr))


def agrees(question: str) -> bool:
    """Ask a person at a terminal. Where there is none, the answer is no."""
    if not can_ask():
        return False
    note(f"{question} Type yes or no.")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def width() -> int:
    """Return the columns that a table may take; a pipe has no limit, so that a row stays one line."""
    if not is_screen() and not os.environ.get("COLUMNS"):
        return sys.maxsize
    return shutil.get_terminal_size().columns


def table(headers: Sequence[str], rows: Sequence[Sequence[str]], *, right: Collection[str] = ()) -> None:
    """Print rows under their headers, if these have text, without the columns that are empty throughout."""
    used = [n for n in range(len(headers)) if any(row[n] for row in rows)]
    if not used:
        return
    has_header = any(headers)
    cells = [[[visible(part) for part in row[n].split("\n")] for n in used] for row in (headers, *rows)]
    widths = _fitted([[part for cell in column for part in cell] for column in zip(*cells, strict=True)])
    grid = Table(box=None, padding=0, show_header=has_header, header_style="bold")
    for n, header, size in zip(used, cells[0], widths, strict=True):
        if grid.columns:
            grid.add_column(width=GAP)
        justify: JustifyMethod = "right" if headers[n] in right else "left"
        grid.add_column(Text("\n".join(header)), width=size, overflow="fold", justify=justify)
    for row in cells[1:]:
        grid.add_row(*[text for cell in row for text in (Text(), Text("\n".join(cell)))][1:])
    # The console is as wide as the table, since Rich would otherwise cut ids to fit a narrow screen.
    console = Console(width=sum(widths) + GAP * len(widths), height=25, emoji=False, markup=False, highlight=False)
    if console.legacy_windows:
        grid.header_style = "none"
    with console.capture() as captured:
        console.print(grid)
    _write("\n".join(text.rstrip() for text in captured.get().splitlines()))


def _fitted(columns: list[list[str]]) -> list[int]:
    """Narrow the widest columns until the table fits, but none below its ids, times and numbers."""
    widths = [max(1, *map(cell_len, column)) for column in columns]
    excess = sum(widths) + GAP * (len(widths) - 1) - width()
    if excess <= 0:
        return widths
    floors = [
        max([_NARROWEST, *(cell_len(w) for text in column for w in _UNBROKEN.findall(text))]) for column in columns
    ]
    for _ in range(excess):
        loose = [n for n in range(len(widths)) if widths[n] > floors[n]]
        if not loose:
            break
        widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """Show a bar on standard error, if that is a terminal, and yield the function that moves it."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield None
        return
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(visible(label, sys.stderr), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def logged_progress(label: str) -> Callable[[int, int], None]:
    """Return a function that prints a line on standard error for each tenth of some work."""
    reached = -1

    def report(done: int, total: int) -> None:
        nonlocal reached
        if (tenth := done * 10 // total) > reached:
            reached = tenth
            note(f"{label}: {done:,} of {total:,}")

    return report
